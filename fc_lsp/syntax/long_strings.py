"""Finds the strings in triple quotes, and tells docstrings from values. This needs no grammar."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from fc_lsp.syntax.rules import Quoting

# A string below a line that ends in one of these is part of an expression.
_CONTINUES = (b"(", b"[", b"{", b",", b"=", b"+", b"%", b"\\")


class LongString(NamedTuple):
    start: int
    end: int
    is_docstring: bool


@cache
def _pattern(quoting: Quoting) -> re.Pattern[bytes]:
    """One match runs up to the next long string, past any quotes in comments and in other strings."""
    passed = rb"""(?:[^"'#/@\\]++|%b|(?!%b)["']++|\\.?|[#/@])*+""" % (quoting.others, quoting.long)
    return re.compile(rb"%b(?:(%b)|\Z)" % (passed, quoting.long), re.DOTALL)


def long_strings(text: bytes, quoting: Quoting | None) -> Iterator[LongString]:
    if quoting is None or (b'"""' not in text and b"'''" not in text):
        return
    for match in _pattern(quoting).finditer(text):
        start, end = match.span(1)
        if start >= 0:
            yield LongString(start, end, _is_docstring(text, start, quoting))


def _is_docstring(text: bytes, start: int, quoting: Quoting) -> bool:
    window = text[max(0, start - 200) : start]
    above, _, lead = window.rpartition(b"\n")
    return (
        quoting.docstring_lead is not None
        and re.fullmatch(quoting.docstring_lead, lead.strip()) is not None
        and not above.rstrip().endswith(_CONTINUES)
    )
