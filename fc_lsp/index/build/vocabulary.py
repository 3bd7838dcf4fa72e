"""Splits and stems each distinct identifier of a batch once, however often it occurs."""

import copy
import itertools
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from fc_lsp.index import terms
from fc_lsp.index.segment import spans, starts_of

# Longer identifiers are data, such as base64, and only their start is indexed.
_MAX_IDENTIFIER = 120
_PIECE = 2000

Key = TypeVar("Key")


def _number(items: Iterable[Key], count: int) -> tuple[NDArray[np.int32], list[Key]]:
    """Each item's number, and the distinct items in the order of their numbers."""
    numbers: defaultdict[Key, int] = defaultdict(itertools.count().__next__)
    return np.fromiter(map(numbers.__getitem__, items), np.int32, count), list(numbers)


def _split_in_pieces(spaced: bytes, offsets: NDArray[np.intp]) -> Iterable[bytes]:
    """A list of all the identifiers would take five times the memory of their text."""
    cuts = itertools.pairwise([*offsets[::_PIECE].tolist(), len(spaced)])
    return itertools.chain.from_iterable(spaced[start:end].split() for start, end in cuts)


def _cut(identifier: bytes) -> str:
    """Punctuation outside ASCII does not end an identifier, so a whole sentence of Chinese comes as one."""
    return " ".join(piece[:_MAX_IDENTIFIER] for piece in re.findall(r"\w+", identifier.decode(errors="ignore")))


class Vocabulary:
    """A text as two streams of numbers, its identifiers and their words, each cut by line."""

    def __init__(self, text: bytes, line_starts: NDArray[np.integer]) -> None:
        spaced = text.translate(terms.IDENTIFIER_BYTES)
        solid = np.frombuffer(b" " + spaced, np.uint8) != ord(" ")
        offsets = np.flatnonzero(solid[1:] > solid[:-1])
        self.identifiers, distinct = _number(_split_in_pieces(spaced, offsets), len(offsets))
        self.identifier_starts = offsets.searchsorted(line_starts)

        split = [
            terms.words_of(each.decode(errors="ignore") if len(each) <= _MAX_IDENTIFIER else _cut(each))
            for each in distinct
        ]
        counts = np.fromiter(map(len, split), np.int64, len(split))
        starts = starts_of(counts)
        lowered = " ".join(itertools.chain.from_iterable(split)).lower().split()
        word_numbers, self.word_list = _number(lowered, len(lowered))
        repeats = counts.take(self.identifiers)
        self.words = word_numbers.take(spans(starts.take(self.identifiers), repeats))
        self.word_starts = starts_of(repeats).take(self.identifier_starts)

        compounds = np.flatnonzero(counts > 1)
        wholes = ["".join(split[index]).lower() for index in compounds.tolist()]
        self.terms, numbers = np.unique(terms.term_keys(terms.stems_of(self.word_list + wholes)), return_inverse=True)
        self.word_terms = numbers[: len(self.word_list)]
        # An identifier without words, such as `_`, gets a number past the last term.
        self.whole_terms = np.full(len(split), len(self.terms))
        self.whole_terms[counts == 1] = self.word_terms[word_numbers[starts[:-1][counts == 1]]]
        self.whole_terms[compounds] = numbers[len(self.word_list) :]
        self.is_compound = repeats > 1
        self.compound_words = self.is_compound.repeat(repeats)

    def with_line(self, line: int, text: bytes) -> "Vocabulary":
        """With that text in place of one line, at a fraction of the cost of a new one. Unused terms may stay."""
        new, result = Vocabulary(text, np.array([0, len(text)])), copy.copy(self)
        at = self.terms.searchsorted(new.terms)
        is_missing = np.append(self.terms, b"")[at] != new.terms
        result.terms = np.insert(self.terms, at[is_missing], new.terms[is_missing])
        old_terms, new_terms = (
            np.append(result.terms.searchsorted(each.terms), len(result.terms)) for each in (self, new)
        )
        result.word_list = self.word_list + new.word_list
        result.word_terms = np.append(old_terms[self.word_terms], new_terms[new.word_terms])
        result.whole_terms = np.append(old_terms[self.whole_terms], new_terms[new.whole_terms])

        def spliced(stream: NDArray[Any], starts: NDArray[np.integer], part: NDArray[Any]) -> NDArray[Any]:
            return np.concatenate([stream[: starts[line]], part, stream[starts[line + 1] :]])

        def moved(starts: NDArray[np.integer], length: int) -> NDArray[Any]:
            return np.append(starts[: line + 1], starts[line + 1 :] - starts[line + 1] + starts[line] + length)

        result.identifiers = spliced(self.identifiers, self.identifier_starts, new.identifiers + len(self.whole_terms))
        result.is_compound = spliced(self.is_compound, self.identifier_starts, new.is_compound)
        result.identifier_starts = moved(self.identifier_starts, len(new.identifiers))
        result.words = spliced(self.words, self.word_starts, new.words + len(self.word_list))
        result.compound_words = spliced(self.compound_words, self.word_starts, new.compound_words)
        result.word_starts = moved(self.word_starts, len(new.words))
        return result

    def whole_hashes(self, lines: NDArray[np.integer]) -> tuple[NDArray[np.uint32], NDArray[np.intp]]:
        """The hash of each identifier on those lines, and how many each line has."""
        first = self.identifier_starts[lines]
        counts = self.identifier_starts[lines + 1] - first
        hashes = np.append(terms.key_hashes(self.terms), np.uint32(0))
        return hashes[self.whole_terms[self.identifiers[spans(first, counts)]]], counts
