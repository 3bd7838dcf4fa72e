"""What a search sees: segments and masks that never change, and the text that they were built from."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from fc_lsp.files.reading import digest_of, read_source, read_span
from fc_lsp.index.segment import Segment
from fc_lsp.index.workers.jobs import Record


class StaleError(Exception):
    """A file no longer holds the text that was indexed."""

    def __init__(self, root: str, path: str) -> None:
        super().__init__(path)
        self.root, self.path = root, path


@dataclass(frozen=True, eq=False)
class Part:
    """A segment and which of its files count. The mappings are the writer's, and are checked against the segment."""

    root: str
    segment: Segment
    live: NDArray[np.bool_]
    records: Mapping[str, Record]
    buffers: Mapping[str, bytes] | None = None  # Set if the segment holds unsaved text.

    @cached_property
    def live_count(self) -> int:
        return int(np.count_nonzero(self.live))

    @cached_property
    def live_bytes(self) -> int:
        return int(self.segment.sizes[self.live].sum())

    def read(self, row: int, start: int, end: int) -> bytes:
        """Those bytes of a file's indexed text, provided that the editor would still show that text."""
        path = self.segment.paths[row]
        digest = self.segment.digests.item(row)
        if self.buffers is not None:
            text = self.buffers.get(path, b"")
        else:
            location = self.root + os.sep + path
            record = self.records.get(path)
            if record and record.stamp and record.verbatim and record.digest == digest:
                span = read_span(location, record.stamp, start, end)
                if span is not None:
                    return span
            # Two bytes on disk may stand for one here, and a mark may precede them.
            text = read_source(location, 4 * self.segment.sizes.item(row) + 4).text
        if digest_of(text) != digest:
            raise StaleError(self.root, path)
        return text[start:end]
