"""Schemas and prose."""

from fc_lsp.syntax.languages.common import (
    CLASS,
    FUNCTION,
    HASH_COMMENT,
    INTERFACE,
    SHORT_DOUBLE,
    STRUCT,
    TRIPLE_DOUBLE,
    quoting,
    table,
)
from fc_lsp.syntax.readers import binding, named
from fc_lsp.syntax.rules import Passage
from fc_lsp.types import Kind

TABLES = {
    "graphql": table(
        {binding: "field_definition"}, quoting=quoting((TRIPLE_DOUBLE,), (HASH_COMMENT, SHORT_DOUBLE), b"")
    ),
    "markdown": table({named(Kind.STRING): "section", Passage.OPAQUE: "fenced_code_block"}),
    "proto": table({FUNCTION: "rpc", STRUCT: "message", INTERFACE: "service"}),
    "sql": table({FUNCTION: "create_function", CLASS: "create_table"}),
    "toml": table(quoting=quoting((TRIPLE_DOUBLE, rb"'''.*?'''"), (HASH_COMMENT, SHORT_DOUBLE, rb"'(?!'')[^'\n]*+'?"))),
    "text": table(is_prose=True),
}
