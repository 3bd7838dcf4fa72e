"""A segment with the files in it that still count, and the way to the text that they were indexed from."""

import os
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from fc_lsp.cancellation import checkpoint
from fc_lsp.files.reading import digest_of, read_source, read_span
from fc_lsp.index.segment import Segment
from fc_lsp.syntax.notebooks import NOTEBOOK, without_outputs


class StaleError(Exception):
    """A file no longer holds the text that was indexed."""

    def __init__(self, root: str, path: str) -> None:
        super().__init__(path)
        self.root, self.path = root, path


@dataclass(frozen=True, eq=False)
class LiveSegment:
    """Never changed: an edit makes a new one that shares the segment. The arrays have an entry for each row."""

    root: str
    segment: Segment
    live: NDArray[np.bool_]
    stamps: NDArray[np.int64]  # Of each file when it last held the indexed text.
    verbatim: NDArray[np.bool_]  # Whether offsets into the indexed text hold on disk too.
    buffers: Mapping[str, bytes] | None = None  # Set if the segment holds unsaved text.

    @cached_property
    def live_count(self) -> int:
        return int(np.count_nonzero(self.live))

    @cached_property
    def live_bytes(self) -> int:
        return int(self.segment.sizes[self.live].sum())

    def paths(self) -> Iterable[str]:
        return compress(self.segment.paths, self.live.tolist())

    def row_of(self, path: str) -> int | None:
        row = self.segment.rows.get(path)
        return row if row is not None and self.live.item(row) else None

    def rows_of(self, paths: Collection[str]) -> list[int]:
        rows = self.segment.rows
        return [row for path in rows.keys() & paths if self.live.item(row := rows[path])]

    def without(self, paths: Collection[str]) -> "LiveSegment":
        if not paths or not (rows := self.rows_of(paths)):
            return self
        live = self.live.copy()
        live[rows] = False
        return replace(self, live=live)

    def read(self, row: int, start: int, end: int) -> bytes:
        """Those bytes of a file's indexed text, provided that the file still holds it."""
        checkpoint()
        language, stamp = self.segment.languages[row], self.stamps.item(row)
        if stamp and self.buffers is None and self.verbatim.item(row) and language != NOTEBOOK:
            span = read_span(self.root + os.sep + self.segment.paths[row], stamp, start, end)
            if span is not None:
                return span
        return without_outputs(self.file_text(row), language)[start:end]

    def file_text(self, row: int) -> bytes:
        """The whole file as it was when it was indexed, with a notebook's outputs."""
        path = self.segment.paths[row]
        if self.buffers is not None:
            return self.buffers[path]
        # Two bytes on disk may stand for one here, and a mark may precede them.
        text = read_source(self.root + os.sep + path, 4 * self.segment.sizes.item(row) + 4).text
        if digest_of(text) != self.segment.digests.item(row):
            raise StaleError(self.root, path)
        return text


def without(segments: Iterable[LiveSegment], paths: Collection[str]) -> list[LiveSegment]:
    """The segments with those files dead, less the ones that are then empty."""
    return [rest for each in segments if (rest := each.without(paths)).live_count]
