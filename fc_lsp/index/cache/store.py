"""Saves a workspace's listings and indexes to its shelf, and loads them again."""

import time
from collections.abc import Mapping, Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from msgspec import Struct

from fc_lsp.files.tree import Listing
from fc_lsp.index.cache.shelf import Shelf
from fc_lsp.index.live import LiveIndex, live_paths
from fc_lsp.index.segment import Segment
from fc_lsp.index.snapshot import Part
from fc_lsp.index.workers.jobs import Record
from fc_lsp.types import CONTENTS, Content

_LISTINGS = "listings"
_RETRY_SECONDS = (0.02, 0.1)


class _Segments(Struct):
    segments: list[tuple[str, bytes]]  # File name, and a byte for each row that says whether it is live.


class _Manifest(_Segments):
    records: dict[str, Record]


class Saved(NamedTuple):
    parts: Sequence[Part]
    records: dict[str, Record]


class Store:
    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf
        self._names: WeakKeyDictionary[Segment, str] = WeakKeyDictionary()

    def load_listings(self) -> dict[str, Listing]:
        return self._shelf.read(_LISTINGS, dict[str, Listing]) or {}

    def load(self, content: Content, index: LiveIndex) -> None:
        """Fill an empty index. Files whose segment is lost are left out, and so are indexed again."""
        manifest = self._shelf.read(content, _Manifest)
        if manifest is None:
            return
        whole = True
        for name, live in manifest.segments:
            if (segment := self._shelf.read_segment(name)) and len(segment.paths) == len(live):
                self._names[segment] = name
                index.add(segment, np.frombuffer(live, bool).tolist())
            else:
                whole = False
        index.record(manifest.records)
        if not whole:
            indexed = live_paths(index.parts)
            index.remove([path for path, record in index.records.items() if not record.refusal and path not in indexed])

    def save(self, listings: dict[str, Listing], indexes: Mapping[Content, Saved]) -> dict[Segment, Segment]:
        """Returns a mapped twin for each segment that was only in memory."""
        twins: dict[Segment, Segment] = {}
        for pause in _RETRY_SECONDS:
            try:
                return self._save(listings, indexes, twins)
            except (FileNotFoundError, FileExistsError, PermissionError):
                # `cache clear` took the folder away, or on Windows a reader holds a file that is to be replaced.
                time.sleep(pause)
        return self._save(listings, indexes, twins)

    def _save(
        self, listings: dict[str, Listing], indexes: Mapping[Content, Saved], twins: dict[Segment, Segment]
    ) -> dict[Segment, Segment]:
        shelf = self._shelf
        with shelf.writing():
            shelf.write(_LISTINGS, listings)
            in_use = []
            for content in CONTENTS:
                if content in indexes:
                    parts, records = indexes[content]
                    twins |= {part.segment: twin for part in parts if (twin := self._write(part.segment))}
                    segments = [(self._names[part.segment], part.live.tobytes()) for part in parts]
                    shelf.write(content, _Manifest(segments, records))
                else:
                    segments = (shelf.read(content, _Segments) or _Segments([])).segments
                in_use += [name for name, _ in segments]
            shelf.sweep(in_use)
        return twins

    def _write(self, segment: Segment) -> Segment | None:
        name = self._names.get(segment)
        if name is not None and self._shelf.holds(name):
            return None
        name = self._shelf.write_segment(segment)
        twin = self._shelf.map_segment(name)
        self._names[segment] = self._names[twin] = name
        return twin
