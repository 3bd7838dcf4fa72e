"""The sources of candidate files. A new retriever is a module here and a line in `RETRIEVERS`."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from fc_lsp.search.context import Context
from fc_lsp.search.exact.match import Exact
from fc_lsp.search.retrieve import meaning, sites, words

Retriever = Callable[[Context], NDArray[np.intp]]
RETRIEVERS: tuple[Retriever, ...] = (words.retrieve, words.retrieve_to_refine, meaning.retrieve, sites.retrieve)


def candidate_files(context: Context, exact: list[Exact]) -> NDArray[np.intp]:
    """In ascending order. Below an exact answer, only files that share its words are worth showing."""
    retrievers = RETRIEVERS if all(each.is_topic for each in exact) else (words.retrieve,)
    files = {file for retrieve in retrievers for file in retrieve(context).tolist()}
    return np.array(sorted(files.union(each.file for each in exact)), np.intp)
