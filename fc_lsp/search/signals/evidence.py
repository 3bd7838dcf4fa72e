"""The candidates of one search, and what is known for and against each. No fitted weight is used here."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fc_lsp.embedding.model import rough_cosines
from fc_lsp.index.packed import in_defined_name, lines_of
from fc_lsp.search.context import Context
from fc_lsp.search.exact.match import Exact
from fc_lsp.search.hits import Spot
from fc_lsp.search.places import Shortlist
from fc_lsp.search.postings import sums
from fc_lsp.search.signals.coverage import Coverage

# Arrays of numbers or flags, with a row for each candidate. Several columns measure one thing in several ways.
Signals = dict[str, Any]

_SHORTLIST = 60
_MEANING_WORTH = 0.5
# By the number of lines that hold a term.
_SATURATED = np.arange(33) / (np.arange(33) + 1.0)


class Evidence:
    def __init__(self, context: Context, exact: list[Exact], files: NDArray[np.intp]) -> None:
        self.context, self.terms, self.exact, self.files = context, context.terms, exact, files
        self.is_certain = not all(each.is_topic for each in exact)
        self.candidates = candidates = context.terms.postings.of(files)
        self.word_postings = candidates.postings.take(self.terms.words, axis=1)
        self.coverage = Coverage(self.terms, candidates)
        self.word_scores = context.word_scores.take(files)
        self.rough_scores = self._rough_scores()
        file_bonus = 0.5 * self.word_scores + context.corpus.tie_breakers.take(files)
        self.shortlist = Shortlist(candidates, self.rough_scores, file_bonus, _SHORTLIST + context.limit)
        self.place_signals: Signals = {}
        self.file_signals: Signals = {}
        self.query_signals: dict[str, float] = {}

    @cached_property
    def topics(self) -> dict[int, Exact]:
        """By place of the candidates, the definitions that a query only may mean."""
        topics = sorted((each for each in self.exact if each.is_topic), key=lambda each: each.precedence)
        return {self.candidates.place_at(each.file, each.line): each for each in topics}

    @cached_property
    def site_places(self) -> list[int]:
        """For each of the context's sites, its place among the candidates, or -1."""
        files = set(self.files.tolist())
        return [
            self.candidates.place_at(site.file, site.line) if site.line is not None and site.file in files else -1
            for site in self.context.sites
        ]

    def spots(self, places: NDArray[np.intp]) -> list[Spot]:
        """The line to show for each of those places of the shortlist."""
        shortlist = self.shortlist
        files, lines = self.files.take(shortlist.slots.take(places)), shortlist.best_lines(places, self.terms.weights)
        topics = map(self.topics.get, shortlist.places.take(places).tolist())
        return [
            Spot(file, topic.line, topic.focus, None, topic.definition) if topic else Spot(file, line)
            for file, line, topic in zip(files.tolist(), lines, topics, strict=True)
        ]

    def _rough_scores(self) -> NDArray[np.float64]:
        """For every place of the candidates. This only has to get the right one on the shortlist."""
        candidates, masks = self.candidates, self.candidates.occurrence_lines
        worth = _SATURATED.take(np.bitwise_count(lines_of(masks))) + 0.5 * in_defined_name(masks)
        worth *= self.terms.weights.take(candidates.occurrence_terms)
        scores = sums(candidates.occurrence_places, worth, len(candidates.place_slots))
        if (vectors := self.context.vectors) is not None and not self.is_certain:
            cosines = rough_cosines(candidates.place_rows("place_vectors", np.arange(len(scores))), vectors[0])
            # Meaning alone can make a place the best of its file, but stays below 0 and so gives no further hit there.
            scores += _MEANING_WORTH * np.maximum(cosines, 0) - (scores == 0)
        scores[[*self.topics, *(place for place in self.site_places if place >= 0)]] += 2
        return scores


def side_by_side(*arrays: NDArray[Any]) -> NDArray[Any]:
    """As `np.column_stack`, whose checks would take a tenth of an instant search."""
    return np.concatenate([each if each.ndim > 1 else each[:, None] for each in arrays], axis=1)


def standardised(values: NDArray[np.floating]) -> NDArray[np.float64]:
    """Free of the embedding model's scale."""
    centred = values.astype(np.float64)
    centred -= centred.sum() / len(centred)
    return centred / (np.sqrt(centred @ centred / len(centred)) + 1.0)
