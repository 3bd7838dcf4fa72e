"""The files that hold most of the query's terms."""

import numpy as np
from numpy.typing import NDArray

from fc_lsp.search.context import Context
from fc_lsp.search.postings import best

_FILES_TO_REFINE = 60


def retrieve(context: Context) -> NDArray[np.intp]:
    return best(context.word_scores, context.file_count, 0)


def retrieve_to_refine(context: Context) -> NDArray[np.intp]:
    return best(context.word_scores, _FILES_TO_REFINE, 0) if context.refines else np.zeros(0, np.intp)
