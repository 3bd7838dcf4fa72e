"""The files that hold most of the query's terms."""

import numpy as np
from numpy.typing import NDArray

from fc_lsp.search.context import Context
from fc_lsp.search.postings import best


def retrieve(context: Context) -> NDArray[np.intp]:
    return best(context.word_scores, context.file_count, 0)
