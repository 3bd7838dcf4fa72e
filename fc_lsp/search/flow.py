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
from fc_lsp.search.query.terms import Origin
from fc_lsp.search.rank.order import ranked_spots
from fc_lsp.search.rank.weights import shipped
from fc_lsp.search.retrieve import candidate_files
from fc_lsp.search.retrieve.meaning import nearest_in_meaning
from fc_lsp.search.signals import MEASURES
from fc_lsp.search.signals.evidence import Evidence
from fc_lsp.types import Options, SearchResult

_WEAK_COVERAGE = 0.4
_WEAK = notice(Code.FC_WEAK_MATCH, "Nothing matches well, so these hits are guesses. Try other words.")
_NO_WORDS = notice(Code.FC_WEAK_MATCH, "Punctuation alone is not indexed. Add a word from the same line.")
_NO_LITERAL = notice(Code.FC_LITERAL_NOT_FOUND, "No line holds the quoted text, so these hits only share its words.")


def search(
    corpus: Corpus, allowed: NDArray[np.bool_], text: str, options: Options, is_auto: bool, compare: Compare | None
) -> SearchResult:
    query = parse(text)
    if not query.words:
        return SearchResult(notices=(_NO_WORDS,))
    context = Context(corpus, allowed, query, options.limit, is_auto)
    allowed = context.allowed
    evidence = gather(context)
    if evidence is None:
        guesses = () if query.literals else nearest_in_meaning(corpus, allowed, context.terms.spellings, options.limit)
        hits = hits_at(corpus, guesses, (), options.limit)
        return SearchResult(hits=tuple(hits), notices=(_WEAK,) if hits else ())
    spots = ranked_spots(evidence, shipped(corpus.model is not None), options.explain)
    hits = hits_at(corpus, spots, [term.stem for term in context.terms.of(Origin.WORD, Origin.COMPOUND)], options.limit)
    coverage = ((evidence.word_postings > 0) @ evidence.word_shares).max()
    is_weak = coverage * (1 - context.terms.unknown_share) < _WEAK_COVERAGE
    notices = () if evidence.is_certain else (_NO_LITERAL,) if query.literals else (_WEAK,) if is_weak else ()
    return SearchResult(hits=tuple(hits), notices=notices, follow_up=follow_up(hits, text))


def gather(context: Context) -> Evidence | None:
    """The candidates with their signals, or None if there are none."""
    exact = exact_matches(context)
    checkpoint()
    files = candidate_files(context, exact)
    if not len(files):
        return None
    evidence = Evidence(context, exact, files)
    for measure in MEASURES:
        checkpoint()
        measure(evidence)
    return evidence
