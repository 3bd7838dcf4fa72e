"""Splits and stems each distinct identifier of a batch once, however often it occurs."""

import itertools
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from fc_lsp.index import terms
from fc_lsp.index.segment import starts_of

# The weight of an identifier's whole term. Its words weigh 1, so a sum of weights tells whether a whole is in it.
WHOLE = 1 << 16
# Longer identifiers are data, such as base64, and only their start is indexed.
_MAX_IDENTIFIER = 120

Key = TypeVar("Key")


def number(items: Iterable[Key]) -> tuple[NDArray[np.int32], list[Key]]:
    """Each item's number, and the distinct items in the order of their numbers."""
    numbers: defaultdict[Key, int] = defaultdict(itertools.count().__next__)
    return np.fromiter(map(numbers.__getitem__, items), np.int32), list(numbers)


def counts_matrix(columns: NDArray[np.integer], row_starts: NDArray[np.integer], width: int, dtype: Any) -> csr_array:
    """Row `i` counts the entries of `columns` from `row_starts[i]` to the next start."""
    index = (columns.astype(np.int32, copy=False), row_starts.astype(np.int32))
    return csr_array((np.ones(len(columns), dtype), *index), shape=(len(row_starts) - 1, width))


class Vocabulary:
    def __init__(self, text: bytes) -> None:
        spaced = text.translate(terms.IDENTIFIER_BYTES)
        solid = np.frombuffer(b" " + spaced, np.uint8) != ord(" ")
        self.offsets = np.flatnonzero(solid[1:] & ~solid[:-1])
        self.occurrences, distinct = number(spaced.split())
        identifiers = [identifier[:_MAX_IDENTIFIER].decode(errors="ignore") for identifier in distinct]
        split = list(map(terms.words_of, identifiers))
        word_numbers, self.words = number(" ".join(itertools.chain.from_iterable(split)).lower().split())
        word_counts = np.fromiter(map(len, split), np.int64)
        word_starts = starts_of(word_counts)
        self.word_matrix = counts_matrix(word_numbers, word_starts, len(self.words), np.float32)

        compounds = np.flatnonzero(word_counts > 1)
        wholes = ["".join(split[index]).lower() for index in compounds.tolist()]
        self.terms, term_numbers = np.unique(terms.term_keys(terms.stems_of(self.words + wholes)), return_inverse=True)
        words = counts_matrix(term_numbers[word_numbers], word_starts, len(self.terms), np.int64)
        words.data[word_starts[:-1][word_counts == 1]] = WHOLE
        whole = counts_matrix(term_numbers[len(self.words) :], starts_of(word_counts > 1), len(self.terms), np.int64)
        self.term_matrix = words + whole * WHOLE
        self.word_counts = word_counts
        hashes = terms.key_hashes(self.terms)[term_numbers]
        self.whole_hashes = np.zeros(len(split), np.uint32)
        self.whole_hashes[word_counts == 1] = hashes[word_numbers[word_starts[:-1][word_counts == 1]]]
        self.whole_hashes[compounds] = hashes[len(self.words) :]

    def name_hashes(self, bounds: NDArray[np.integer]) -> NDArray[np.uint32]:
        """The hash of each line that holds one identifier at most. `bounds` cuts the occurrences by line."""
        found = np.zeros(len(bounds) - 1, np.uint32)
        filled = np.diff(bounds) > 0
        found[filled] = self.whole_hashes[self.occurrences[bounds[:-1][filled]]]
        return found
