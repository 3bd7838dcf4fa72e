"""Prose, and the documents that mix it with code."""

import re
from collections.abc import Iterator

from fc_lsp.syntax.languages.common import table
from fc_lsp.syntax.readers import named
from fc_lsp.syntax.rules import Embedded, Passage
from fc_lsp.types import Kind


def _code_chunks(text: bytes) -> Iterator[Embedded]:
    for match in re.finditer(rb"(?ms)^```+ *\{(\w++)[^\n]*+\n(.*?)(?:^```|\Z)", text):
        yield Embedded(match[1].decode().lower(), *match.span(2))


TABLES = {
    "markdown": table({named(Kind.STRING): "section", Passage.OPAQUE: "fenced_code_block"}),
    "rmarkdown": table(has_keywords=False, embedded=_code_chunks),
    "text": table(has_keywords=False),
}
