"""A cheap score for every file that holds a term."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from fc_lsp.index.packed import first_pass_codes
from fc_lsp.index.segment import Seen
from fc_lsp.search.postings import Postings, sums

# This only has to get the right file among the candidates, so round figures serve.
_WORTH = {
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


def first_pass(postings: Postings, weights: NDArray[np.float64]) -> NDArray[np.float64]:
    worth = _worth_by_code().take(first_pass_codes(postings.packed)) * weights.take(postings.terms)
    return sums(postings.files, worth, postings.corpus.size)


@cache
def _worth_by_code() -> NDArray[np.float32]:
    seen = sum((np.arange(256) & flag > 0) * worth for flag, worth in _WORTH.items())
    density = np.arange(256) / 255 + _PRESENCE * (np.arange(256) > 0)
    return np.add.outer(seen, density).astype(np.float32).ravel()
