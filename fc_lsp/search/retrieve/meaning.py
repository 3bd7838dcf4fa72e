"""The files nearest to the query in meaning, for one whose own words find little."""

import numpy as np
from numpy.typing import NDArray

from fc_lsp.embedding.model import VECTOR_NORM, packed_cosines
from fc_lsp.search.context import Context
from fc_lsp.search.postings import best

# Well above the cosine of unrelated texts, in any model of useful width.
_MIN_COSINE = 0.4
_MAX_TOKENS_OF_A_WORD = 3
_FILES = 10


def retrieve(context: Context) -> NDArray[np.intp]:
    corpus, vectors = context.corpus, context.vectors
    # A pass over every file's vector takes as long as the rest of an instant search.
    is_needed = context.refines or not context.terms.known[context.terms.words].all()
    if vectors is None or not is_needed or context.query.literals or not _has_real_word(context):
        return np.zeros(0, np.intp)
    closeness = np.concatenate(
        [np.einsum("ij,j->i", each.segment.file_vectors, vectors[0]) for each in corpus.segments]
    )
    files = best((closeness + corpus.tie_breakers) * corpus.priors * context.allowed, _FILES, 0)
    # The refiner judges the doubtful ones itself.
    return files if context.refines else files[[is_plausible(context, file) for file in files.tolist()]]


def is_plausible(context: Context, file: int) -> bool:
    """Whether a file holds a term of the query, or a place that is clearly close to it."""
    if context.word_scores[file] or context.vectors is None:
        return True
    live_segment, row = context.corpus.locate(file)
    first, end = live_segment.segment.place_starts[row : row + 2]
    return bool(
        packed_cosines(live_segment.segment.place_vectors[first:end], context.vectors[0]).max()
        >= _MIN_COSINE * VECTOR_NORM**2
    )


def _has_real_word(context: Context) -> bool:
    """A model gives any string a vector, but one pieced together from scraps means nothing."""
    model = context.corpus.model
    tokens = model.tokens(context.terms.spellings) if model else ()
    return any(0 < len(each) <= _MAX_TOKENS_OF_A_WORD for each in tokens)
