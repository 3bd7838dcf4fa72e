"""Which lines of a file import something. This needs no grammar."""

import re
from functools import cache

from fc_lsp.syntax.languages import rules_of


@cache
def _pattern(language: str) -> re.Pattern[bytes]:
    return re.compile(rb"\n[ \t]*+(?:" + rules_of(language).imports + rb")")


def import_lines(text: bytes, language: str = "") -> set[int]:
    """The 0-based lines of each import statement. Without a language, the usual forms of all languages count."""
    text = b"\n" + text
    lines: set[int] = set()
    line, counted = -1, 0
    for statement in _pattern(language).finditer(text):
        first = line + 1 + text.count(b"\n", counted, statement.start())
        line, counted = line + text.count(b"\n", counted, statement.end()), statement.end()
        lines.update(range(first, line + 1))
    return lines
