"""Prose, and the documents that mix it with code."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from fc_lsp.syntax.languages.common import table
from fc_lsp.syntax.readers import child_of_type, name_node
from fc_lsp.syntax.rules import Embedded, Passage, Reading, Scope
from fc_lsp.types import Kind

if TYPE_CHECKING:
    from tree_sitter import Node


def _section(node: "Node", scope: Scope) -> Reading:
    """The text before the first heading is a section too, but has no name."""
    heading = child_of_type(node, "atx_heading", "setext_heading")
    return Reading(heading and name_node(heading), Kind.STRING, node)


def _code_chunks(text: bytes) -> Iterator[Embedded]:
    for match in re.finditer(rb"(?ms)^```+ *\{(\w++)[^\n]*+\n(.*?)(?:^```|\Z)", text):
        yield Embedded(match[1].decode().lower(), *match.span(2))


TABLES = {
    "markdown": table({_section: "section", Passage.OPAQUE: "fenced_code_block"}),
    "rmarkdown": table(has_keywords=False, embedded=_code_chunks),
    "text": table(has_keywords=False),
}
