"""The sources of candidate files. A new retriever is a module here and a line in `RETRIEVERS`."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from fc_lsp.search.context import Context
from fc_lsp.search.exact.match import Exact
from fc_lsp.search.retrieve import words

RETRIEVERS: tuple[Callable[[Context], NDArray[np.intp]], ...] = (words.retrieve,)


def candidate_files(context: Context, exact: list[Exact]) -> NDArray[np.intp]:
    """In ascending order."""
    files = {file for retrieve in RETRIEVERS for file in retrieve(context).tolist()}
    return np.array(sorted(files.union(each.file for each in exact)), np.intp)
