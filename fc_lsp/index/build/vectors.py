"""Embeds a batch's places, files and file names. Each distinct word is tokenized once."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fc_lsp.embedding.model import Model, pack, quantize
from fc_lsp.index.build.vocabulary import Vocabulary
from fc_lsp.index.segment import starts_of

_BLOCK = 32


class Embedder(NamedTuple):
    """A model, in this process or in another."""

    digest: str
    word_vectors: Callable[[list[str]], NDArray[np.float32]]


def word_vectors(model: Model, words: list[str]) -> NDArray[np.float32]:
    tokens = model.tokens(words)
    used, numbers = np.unique(np.array([token for word in tokens for token in word], np.intp), return_inverse=True)
    return _sum_runs(model.vectors(used), numbers, starts_of([len(word) for word in tokens]))


def embed_batch(
    embedder: Embedder | None,
    vocabulary: Vocabulary,
    place_lines: NDArray[np.integer],
    name_lines: NDArray[np.integer],
    place_starts: NDArray[np.integer],
) -> dict[str, Any]:
    """The lines are bounds: each is where a place or name starts, and the last is where they end."""
    if embedder is None:
        rows = {"place_vectors": place_lines, "file_vectors": name_lines, "name_vectors": name_lines}
        return {name: np.zeros((len(bounds) - 1, 0), np.int8) for name, bounds in rows.items()}
    words = embedder.word_vectors(vocabulary.word_list)
    places = quantize(_sum_runs(words, vocabulary.words, vocabulary.word_starts[place_lines]))
    return {
        "place_vectors": pack(places),
        "file_vectors": quantize(_sum_runs(places, np.arange(len(places)), place_starts)).astype(np.int8),
        "name_vectors": quantize(_sum_runs(words, vocabulary.words, vocabulary.word_starts[name_lines])).astype(
            np.int8
        ),
    }


def _sum_runs(
    vectors: NDArray[np.float32], items: NDArray[np.integer], bounds: NDArray[np.integer]
) -> NDArray[np.float32]:
    """The sum of the vectors of each run of items.

    Neighbouring runs share most of their items, so a block of them is one small dense product. That is as fast as a
    sparse product, and spares each worker the time and memory of importing SciPy.
    """
    sums = np.empty((len(bounds) - 1, vectors.shape[1]), np.float32)
    rows = (np.arange(len(sums)) % _BLOCK).repeat(np.diff(bounds))
    items, bounds = items[bounds[0] : bounds[-1]].astype(np.intp), bounds - bounds[0]
    present, column = np.zeros(len(vectors), bool), np.zeros(len(vectors), np.intp)
    for first in range(0, len(sums), _BLOCK):
        block = sums[first : first + _BLOCK]
        span = slice(bounds[first], bounds[first + len(block)])
        present[items[span]] = True
        used = present.nonzero()[0]
        present[used], column[used] = False, np.arange(len(used))
        counts = np.bincount(rows[span] * len(used) + column.take(items[span]), minlength=len(block) * len(used))
        np.matmul(counts.astype(np.float32).reshape(len(block), len(used)), vectors.take(used, axis=0), out=block)
    return sums
