"""Schemas and prose."""

from fc_lsp.syntax.languages.common import CLASS, FUNCTION, INTERFACE, STRUCT, table
from fc_lsp.syntax.readers import binding, named
from fc_lsp.syntax.rules import Passage
from fc_lsp.types import Kind

TABLES = {
    "graphql": table({binding: "field_definition"}),
    "markdown": table({named(Kind.STRING): "section", Passage.OPAQUE: "fenced_code_block"}),
    "proto": table({FUNCTION: "rpc", STRUCT: "message", INTERFACE: "service"}),
    "sql": table({FUNCTION: "create_function", CLASS: "create_table"}),
    "text": table(is_prose=True),
}
