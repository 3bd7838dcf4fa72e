"""Named readers for the fields that a segment packs into one number."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from fc_lsp.index.segment import IN_DEFINED_NAME, PLACE_LINES, PostingField, Seen
from fc_lsp.types import Kind

Packed = NDArray[np.uint32]


def is_seen(postings: Packed, where: Seen) -> NDArray[np.bool_]:
    """Whether each posting's term occurs in any of those ways."""
    return postings & (int(where) << 8 * PostingField.SEEN_LOW) > 0


def seen_in_each(postings: Packed, ways: Sequence[Seen]) -> NDArray[np.bool_]:
    """`is_seen` for several ways at once, along a new first axis."""
    flags = np.array(ways, np.uint32) << 8 * PostingField.SEEN_LOW
    found: NDArray[np.bool_] = np.bitwise_and.outer(flags, postings) > 0
    return found


def is_among(kinds: NDArray[np.integer], wanted: frozenset[Kind]) -> NDArray[np.bool_]:
    """As `np.isin`, which takes ten times as long on few definitions."""
    return sum(1 << kind for kind in wanted) >> kinds & 1 > 0


def line_counts(postings: Packed) -> NDArray[np.integer]:
    """How many of the file's lines hold the term, up to 255."""
    return postings >> 8 * PostingField.LINES


def first_pass_codes(postings: Packed) -> NDArray[np.uint16]:
    """The low byte of `Seen` times 256, plus the density. A view, since the first pass reads every posting."""
    return postings.view(np.uint16)[::2]


def lines_of(occurrences: Packed) -> NDArray[np.integer]:
    """A bit for each line of the place that holds the term."""
    return occurrences & (IN_DEFINED_NAME - 1)


def in_defined_name(occurrences: Packed) -> NDArray[np.integer]:
    """1 where the term is in the name that the place defines."""
    return occurrences >> PLACE_LINES


def line_flags(masks: Packed) -> NDArray[np.uint8]:
    """A last axis with one entry for each line of the place."""
    bits = np.unpackbits(np.ascontiguousarray(masks).view(np.uint8), bitorder="little")
    return bits.reshape(*masks.shape, 32)[..., :PLACE_LINES]
