"""Shortening a long query, such as a bug report, to the lines that tell most about where the code is."""

import heapq
import re
import textwrap
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

from fc_lsp.index import terms
from fc_lsp.search.terms.common_words import STOP_WORDS

_GAP = "..."
_PIECE_LENGTH = 240
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z])")
_FAILURE = re.compile(r"Error\b|Exception\b|(?i:\b(?:error|panic|fatal|expected|instead|should|fails?|crash)\b)")
# In the units of a word's rarity, which is about 5 for one that few files hold.
_FAILURE_WORTH = 8.0
_FOREIGN_WORD_WORTH = 0.1
# A whole identifier of this code says more than its words do.
_COMPOUND_FACTOR = 3.0
# Keeps a short line from winning by its shortness alone.
_LINE_COST = 60

Rarity = Callable[[Sequence[str]], Mapping[str, float]]


class Trimmer:
    def __init__(self, query: str, rarity: Rarity) -> None:
        """`rarity` is asked only if the query must be cut. It leaves out the stems that the workspace lacks."""
        self._query = query
        self._rarity = rarity

    def within(self, limit: int, size: Callable[[str], int] = len) -> str:
        """The first line, and the best of the others in their own order."""
        if size(self._query) <= limit:
            return self._query
        kept, room = [], limit
        for number in self._best_first:
            if (cost := size(f"{self._pieces[number]}\n{_GAP}\n") + 1) <= room:
                kept.append(number)
                room -= cost
        lines: list[str] = []
        for number in sorted(kept):
            lines += [self._pieces[number], *[_GAP] * (number + 1 not in kept and number + 1 < len(self._pieces))]
        return "\n".join(lines) or self._query[:limit]

    @cached_property
    def _pieces(self) -> list[str]:
        """Lines, or the sentences of long ones, each once."""
        lines = (line.strip() for line in self._query.split("\n"))
        sentences = (
            part for line in lines for part in (_SENTENCE_END.split(line) if len(line) > _PIECE_LENGTH else [line])
        )
        wrapped = (textwrap.wrap(each, _PIECE_LENGTH, break_on_hyphens=False) for each in sentences)
        return list(dict.fromkeys(piece for pieces in wrapped for piece in pieces))

    @cached_property
    def _best_first(self) -> list[int]:
        """A word counts only in the first line that is taken with it, so a long log cannot fill the room."""
        stems = [_stems(piece) for piece in self._pieces]
        rarity = self._rarity(list({stem for each in stems for stem in each}))
        told: set[str] = set()

        def entry(number: int) -> tuple[float, int]:
            piece, new = self._pieces[number], [pair for pair in stems[number].items() if pair[0] not in told]
            worth = sum(factor * rarity[stem] if stem in rarity else _FOREIGN_WORD_WORTH for stem, factor in new)
            worth += _FAILURE_WORTH * (_FAILURE.search(piece) is not None) * len(new) / max(len(stems[number]), 1)
            return -worth / (len(piece) + _LINE_COST), number

        order = [0][: len(stems)]
        told.update(*stems[:1])
        heap = sorted(map(entry, range(1, len(stems))))
        while heap:
            # A line's worth only falls, so one that is still best after a new look is the best.
            best = entry(heapq.heappop(heap)[1])
            if heap and best > heap[0]:
                heapq.heappush(heap, best)
            else:
                order.append(best[1])
                told.update(stems[best[1]])
        return order


def _stems(piece: str) -> dict[str, float]:
    """Each with its factor."""
    identifiers = [terms.lower_words(identifier) for identifier in terms.identifiers_of(piece)]
    words = (word for each in identifiers for word in each if word not in STOP_WORDS and not word.isdigit())
    compounds = ("".join(each) for each in identifiers if len(each) > 1)
    return dict.fromkeys(terms.stems_of(words), 1.0) | dict.fromkeys(terms.stems_of(compounds), _COMPOUND_FACTOR)
