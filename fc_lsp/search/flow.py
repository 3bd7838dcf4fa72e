"""A search from end to end: understand the query, retrieve candidates, measure them, rank them, make the hits."""

import numpy as np
from numpy.typing import NDArray

from fc_lsp.cancellation import checkpoint
from fc_lsp.embedding.transformer import Compare
from fc_lsp.notices import Code, notice
from fc_lsp.search.context import Context
from fc_lsp.search.corpus import Corpus
from fc_lsp.search.exact import exact_matches
from fc_lsp.search.follow_up import follow_up
from fc_lsp.search.hits import hits_at
from fc_lsp.search.query.parsing import parse
from fc_lsp.search.rank.network import Inputs, inputs_of
from fc_lsp.search.rank.ranking import Ranking
from fc_lsp.search.retrieve import candidate_files
from fc_lsp.search.signals import MEASURES
from fc_lsp.search.signals.evidence import Evidence
from fc_lsp.types import Options, SearchResult

_WEAK = notice(Code.FC_WEAK_MATCH, "No hit stands out, so the answer may not be among them. Try other words.")
_NO_WORDS = notice(Code.FC_WEAK_MATCH, "Punctuation alone is not indexed. Add a word from the same line.")
_NO_LITERAL = notice(
    Code.FC_LITERAL_NOT_FOUND, "No searched line holds the quoted text, so these hits only share its words."
)


def search(
    corpus: Corpus, allowed: NDArray[np.bool_], text: str, options: Options, is_auto: bool, compare: Compare | None
) -> SearchResult:
    query = parse(text)
    if not query.words:
        return SearchResult(notices=(_NO_WORDS,))
    context = Context(corpus, allowed, query, options.limit, is_auto, refines=compare is not None)
    evidence = gather(context)
    if evidence is None:
        return SearchResult()
    ranking = Ranking(evidence, measured(evidence), compare)
    if compare and not evidence.is_certain and not ranking.is_refined:
        # Some of these candidates were meant for the refiner alone.
        return search(corpus, allowed, text, options, is_auto, None)
    hits = hits_at(corpus, ranking.spots(options.explain), context.terms.shown_stems, options.limit)
    is_doubtful = bool(hits) and not evidence.is_certain
    notices = () if not is_doubtful else (_NO_LITERAL,) if query.literals else (_WEAK,) if ranking.is_weak else ()
    return SearchResult(hits=tuple(hits), notices=notices, follow_up=follow_up(hits, text), refined=ranking.is_refined)


def gather(context: Context) -> Evidence | None:
    """None if there is no candidate."""
    exact = exact_matches(context)
    checkpoint()
    files = candidate_files(context, exact)
    return Evidence(context, exact, files) if len(files) else None


def measured(evidence: Evidence) -> Inputs:
    for measure in MEASURES:
        measure(evidence)
    checkpoint()
    slots = evidence.shortlist.slots
    tie_breakers = evidence.context.corpus.tie_breakers.take(evidence.files.take(slots))
    return inputs_of(slots, tie_breakers, evidence.file_signals, evidence.place_signals, evidence.query_signals)
