"""The words of a line that match a query, for an editor to mark."""

import re
from collections.abc import Collection

from fc_lsp.index.terms import stem_of
from fc_lsp.syntax import semble_parts
from fc_lsp.types import PREVIEW_CHARACTERS

Span = tuple[int, int]

_ascii_words = semble_parts.word_pattern().finditer


def marks(line: str, stems: Collection[str], exact: Span | None) -> tuple[Span, ...]:
    """In order, with those that touch joined. `exact` is text that matched as it stands."""
    spans = [word.span() for word in _ascii_words(line, 0, PREVIEW_CHARACTERS) if stem_of(word[0]) in stems]
    if not line.isascii() and (others := [re.escape(stem) for stem in stems if not stem.isascii()]):
        found = re.finditer(f"(?=({'|'.join(others)}))", line[:PREVIEW_CHARACTERS], re.IGNORECASE)
        spans += (each.span(1) for each in found)
    joined: list[Span] = []
    for start, end in sorted([*spans, exact] if exact else spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        elif end > start:
            joined.append((start, end))
    return tuple(joined)
