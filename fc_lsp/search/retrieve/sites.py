"""The files that a report's frames and paths name."""

import numpy as np
from numpy.typing import NDArray

from fc_lsp.search.context import Context

_FILES = 12


def retrieve(context: Context) -> NDArray[np.intp]:
    return np.array(list(dict.fromkeys(site.file for site in context.sites))[:_FILES], np.intp)
