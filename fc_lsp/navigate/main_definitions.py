"""Which definitions stand for a file in its folder's outline."""

import numpy as np
from numpy.typing import NDArray

from fc_lsp.index.packed import is_among
from fc_lsp.index.segment import DefinitionField, Segment, spans, starts_of
from fc_lsp.types import TYPE_KINDS, Kind


def chief_first(segment: Segment, rows: NDArray[np.intp]) -> list[NDArray[np.int64]]:
    """Each file's namesake, then public before private, types before the rest, and long before short."""
    counts = segment.definition_starts[rows + 1] - segment.definition_starts[rows]
    numbers = spans(segment.definition_starts[rows], counts)
    files, starts = np.arange(len(rows)).repeat(counts), starts_of(counts)
    columns = segment.definitions.take(numbers, axis=0).T
    kinds, parents = columns[DefinitionField.KIND], columns[DefinitionField.PARENT]
    is_type = is_among(kinds, TYPE_KINDS)
    length = columns[DefinitionField.LAST_LINE] - columns[DefinitionField.FIRST_LINE]
    owner_bytes = columns[DefinitionField.TITLE_BYTES] - columns[DefinitionField.NAME_BYTES]
    is_namesake = segment.name_hashes[numbers] == segment.file_name_hashes[rows][files]
    name_starts = segment.title_starts[rows][files] + segment.title_offsets[numbers] + owner_bytes
    is_private = segment.titles.take(name_starts) == ord("_")
    order = np.lexsort((-length, ~is_type, is_private, ~is_namesake, files))
    order = order[_outermost(kinds, np.where(parents < 0, -1, parents + starts[files]), is_type, is_namesake)[order]]
    return np.split(numbers[order], files[order].searchsorted(np.arange(1, len(rows))))


def _outermost(
    kinds: NDArray[np.int32], parents: NDArray[np.int64], is_type: NDArray[np.bool_], is_kept: NDArray[np.bool_]
) -> NDArray[np.bool_]:
    """A module that holds a type gives way to what it holds, and so does anything that holds a type alone."""
    children, types = (np.bincount(parents + 1, each, len(parents) + 1)[1:] for each in (None, is_type))
    is_wrapper = ((kinds == Kind.MODULE.value) | (children == 1)) & (types > 0) & ~is_kept
    shown: NDArray[np.bool_] = parents < 0
    while (opened := shown & is_wrapper).any():
        shown = shown & ~opened | opened.take(parents) & (parents >= 0)
    return shown
