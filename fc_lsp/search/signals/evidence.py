"""The candidates of one search, and what is known for and against each. No fitted weight is used here."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fc_lsp.index.packed import in_defined_name, lines_of
from fc_lsp.search.context import Context
from fc_lsp.search.exact.match import Exact
from fc_lsp.search.places import Shortlist
from fc_lsp.search.postings import sums

Signals = dict[str, Any]  # Arrays of numbers or flags, one entry for each candidate.

_SHORTLIST = 40
# By the number of lines that hold a term.
_SATURATED = np.arange(33) / (np.arange(33) + 1.0)


class Evidence:
    def __init__(self, context: Context, exact: list[Exact], files: NDArray[np.intp]) -> None:
        self.context, self.terms, self.exact, self.files = context, context.terms, exact, files
        self.candidates = candidates = context.terms.postings.of(files)
        masks = candidates.occurrence_lines
        worth = _SATURATED.take(np.bitwise_count(lines_of(masks))) + 0.5 * in_defined_name(masks)
        worth *= self.terms.shares.take(candidates.occurrence_terms)
        rough = sums(candidates.occurrence_places, worth, len(candidates.place_slots))
        self.shortlist = Shortlist(candidates, rough, 0.5 * context.word_scores.take(files), _SHORTLIST + context.limit)
        self.word_postings = candidates.postings.take(self.terms.words, axis=1)
        self.word_shares = self.terms.shares.take(self.terms.words)
        self.place_signals: Signals = {}
        self.file_signals: Signals = {}

    @property
    def is_certain(self) -> bool:
        return not all(each.is_topic for each in self.exact)

    @cached_property
    def early_shares(self) -> NDArray[np.float64]:
        """A share for each word. People name their subject first, and qualify it afterwards."""
        return shares_of(np.sqrt(self.word_shares) / np.arange(2, len(self.word_shares) + 2))


def shares_of(values: NDArray[np.float64]) -> NDArray[np.float64]:
    return values / (values.sum() or 1.0)


def standardised(values: NDArray[np.floating]) -> NDArray[np.float64]:
    """Free of the embedding model's scale."""
    centred = values.astype(np.float64)
    centred -= centred.sum() / len(centred)
    return centred / (np.sqrt(centred @ centred / len(centred)) + 1.0)
