"""The words of a line that match a query, for an editor to mark."""

from collections.abc import Iterator, Sequence

from fc_lsp.index import terms
from fc_lsp.syntax import semble_parts
from fc_lsp.types import PREVIEW_CHARACTERS

Span = tuple[int, int]

_word_at = semble_parts.word_pattern().match


def marks(line: str, stems: Sequence[str], exact: Span | None) -> tuple[Span, ...]:
    """In order, with those that touch joined. `exact` is text that matched as it stands."""
    joined: list[Span] = []
    for start, end in sorted([*_words(line[:PREVIEW_CHARACTERS], stems), *([exact] if exact else [])]):
        if joined and start <= joined[-1][1]:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        elif end > start:
            joined.append((start, end))
    return tuple(joined)


def _words(line: str, stems: Sequence[str]) -> Iterator[Span]:
    """Looks for each stem rather than stemming each word, which would be slower."""
    lowered = line.lower()
    for stem in stems if len(lowered) == len(line) else ():
        # A stem's last letter need not be in its word: "retry" has the stem "retri".
        head = stem[:-1] if len(stem) > 2 and stem.isascii() else stem
        start = lowered.find(head)
        while start >= 0:
            if not stem.isascii():
                yield start, start + len(stem)
            elif _starts_word(line, start):
                word = _word_at(line, start)
                if word and terms.stems_of([word[0].lower()]) == [stem]:
                    yield word.span()
            start = lowered.find(head, start + len(head))


def _starts_word(line: str, at: int) -> bool:
    before = line[at - 1 : at]
    return not before.isalpha() or line[at].isdigit() or (line[at].isupper() and not line[at - 1 : at + 2].isupper())
