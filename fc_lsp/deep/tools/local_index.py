"""What the engine lends to deep search."""

from collections.abc import Callable
from typing import NamedTuple

from fc_lsp.index.workers.pool import Pool
from fc_lsp.search.corpus import Corpus
from fc_lsp.types import SearchResult


class LocalIndex(NamedTuple):
    corpus: Corpus | None  # The one that the local hits came from. No model may see it as it is.
    pool: Pool
    search: Callable[[Corpus, str, int], SearchResult]  # With the request's options, but that text and limit.
