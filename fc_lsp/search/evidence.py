"""Gathers what is known for and against each likely file and place. No fitted weight is used here."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from fc_lsp.index.segment import Seen
from fc_lsp.search import exact
from fc_lsp.search.corpus import Corpus
from fc_lsp.search.file_signals import file_signals
from fc_lsp.search.messages import message_sources
from fc_lsp.search.place_signals import Shortlist, Signals
from fc_lsp.search.postings import Postings, best, sums
from fc_lsp.search.query import Query
from fc_lsp.search.wording import Wording

_CANDIDATE_FILES = 40
_JOINED_WEIGHT = 0.5
# The first pass only has to get the right file among the candidates, so round figures serve.
_FIRST_PASS = {
    Seen.FILE_NAME: 0.7,
    Seen.WHOLE_FILE_NAME: 0.5,
    Seen.FOLDER: 0.3,
    Seen.WHOLE_DEFINED_NAME: 0.3,
    Seen.TYPE_NAME: 0.3,
    Seen.WHOLE_TYPE_NAME: 0.2,
    Seen.DEFINED_NAME: 0.2,
    Seen.LEADING_COMMENT: 0.15,
}
_PRESENCE = 0.3
_DEFINES = Seen.WHOLE_DEFINED_NAME.value << 8


@dataclass(frozen=True)
class Evidence:
    files: NDArray[np.intp]
    file_signals: Signals
    shortlist: Shortlist
    exact: list[exact.Exact]
    coverage: float  # The share of the query that the best-covering file holds.

    @property
    def is_certain(self) -> bool:
        return not all(each.is_topic for each in self.exact)


@cache
def _impacts() -> NDArray[np.float32]:
    """What a posting is worth, by its first two bytes."""
    seen = sum((np.arange(256) & flag > 0) * worth for flag, worth in _FIRST_PASS.items())
    density = np.arange(256) / 255 + _PRESENCE * (np.arange(256) > 0)
    return np.add.outer(seen, density).astype(np.float32).ravel()


def first_pass(postings: Postings, weights: NDArray[np.float64]) -> NDArray[np.float64]:
    worth = _impacts().take(postings.fields.view(np.uint16)[::2]) * weights.take(postings.terms)
    return sums(postings.files, worth, postings.corpus.size)


def gather(corpus: Corpus, allowed: NDArray[np.bool_], query: Query, wording: Wording, limit: int) -> Evidence | None:
    postings, count = wording.postings, max(_CANDIDATE_FILES, limit)
    weights = wording.weights.copy()
    weights[wording.typed_count :] *= _JOINED_WEIGHT
    scores = first_pass(postings, weights) * allowed
    scores *= (
        np.where(corpus.roles & query.roles, 1 + corpus.tie_breakers, corpus.priors) if query.roles else corpus.priors
    )

    found = exact.named_files(corpus, allowed, query, limit) if query.file_name else []
    # Quotes in a pasted message are around its values.
    found = found or list(message_sources(query, wording, allowed))
    for literal in () if found else query.literals[:3]:
        found += exact.literals(corpus, allowed, literal, scores, limit)
    for term in () if found else wording.name_terms:
        defining = postings.files[(postings.terms == term) & (postings.fields & _DEFINES > 0)]
        found += exact.definitions(
            corpus, query, wording.stems[term], defining[best(scores[defining], count, 0)].tolist()
        )
    if not found and query.symbol and not query.text.isascii():
        found = exact.literals(corpus, allowed, query.text, scores, limit)

    files = best(scores, count, 0)
    if found:
        files = np.array(sorted({*files.tolist(), *(each.file for each in found)}))
    if not len(files):
        return None
    candidates = postings.of(files)
    vectors = corpus.model.embed(wording.words) if corpus.model else None
    shortlist = Shortlist(candidates, wording, scores.take(files), None if vectors is None else vectors[0], limit)
    signals = file_signals(candidates, query, wording, shortlist, found, vectors)
    coverage = (candidates.fields[:, : wording.word_count] > 0) @ wording.weights[: wording.word_count]
    return Evidence(files, signals, shortlist, found, float(coverage.max()))
