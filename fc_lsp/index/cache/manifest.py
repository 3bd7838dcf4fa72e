"""Saves a workspace's listings and segments in its cache folder, and loads them again.

Each tier has a manifest, which names its segments and says which of their rows count.
"""

import time
from collections.abc import Mapping, Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from msgspec import Struct

from fc_lsp.files.tree import Listing
from fc_lsp.index.cache.folder import CacheFolder
from fc_lsp.index.live_segment import LiveSegment
from fc_lsp.index.segment import Segment
from fc_lsp.index.workers.jobs import Record
from fc_lsp.types import TIERS, Tier

_LISTINGS = "listings"
_RETRY_SECONDS = (0.02, 0.1)


class _Entry(Struct, array_like=True):
    """A segment's file, and the bytes of the arrays of its `LiveSegment`."""

    name: str
    live: bytes
    stamps: bytes
    verbatim: bytes


class _Manifest(Struct):
    segments: list[_Entry] = []
    refused: dict[str, Record] = {}


class Saved(NamedTuple):
    segments: Sequence[LiveSegment]
    refused: Mapping[str, Record]


class IndexCache:
    def __init__(self, folder: CacheFolder) -> None:
        self._folder = folder
        self._names: WeakKeyDictionary[Segment, str] = WeakKeyDictionary()

    def load_listings(self) -> dict[str, Listing]:
        return self._folder.read(_LISTINGS, dict[str, Listing]) or {}

    def load(self, tier: Tier) -> Saved:
        """Files whose segment is lost are left out, and so are indexed again."""
        manifest = self._manifest(tier)
        segments = []
        for entry in manifest.segments:
            segment = self._folder.read_segment(entry.name)
            if segment and len(segment.paths) == len(entry.live) == len(entry.verbatim) == len(entry.stamps) / 8:
                self._names[segment] = entry.name
                live, verbatim = np.frombuffer(entry.live, bool), np.frombuffer(entry.verbatim, bool)
                segments.append(
                    LiveSegment(self._folder.root, segment, live, np.frombuffer(entry.stamps, np.int64), verbatim)
                )
        return Saved(segments, manifest.refused)

    def save(self, listings: Mapping[str, Listing], indexes: Mapping[Tier, Saved]) -> dict[Segment, Segment]:
        """Returns a mapped twin for each segment that was only in memory."""
        twins: dict[Segment, Segment] = {}
        for pause in _RETRY_SECONDS:
            try:
                return self._save(listings, indexes, twins)
            except (FileNotFoundError, FileExistsError, PermissionError):
                # `cache clear` took the folder away, or on Windows a reader holds a file that is to be replaced.
                time.sleep(pause)
        return self._save(listings, indexes, twins)

    def _manifest(self, tier: Tier) -> _Manifest:
        return self._folder.read(tier, _Manifest) or _Manifest()

    def _save(
        self, listings: Mapping[str, Listing], indexes: Mapping[Tier, Saved], twins: dict[Segment, Segment]
    ) -> dict[Segment, Segment]:
        folder = self._folder
        with folder.writing():
            folder.write(_LISTINGS, listings)
            for tier, (segments, refused) in indexes.items():
                twins |= {each.segment: twin for each in segments if (twin := self._write(each.segment))}
                folder.write(tier, _Manifest(list(map(self._entry, segments)), dict(refused)))
            folder.sweep(entry.name for tier in TIERS for entry in self._manifest(tier).segments)
        return twins

    def _entry(self, saved: LiveSegment) -> _Entry:
        return _Entry(
            self._names[saved.segment], *(each.tobytes() for each in (saved.live, saved.stamps, saved.verbatim))
        )

    def _write(self, segment: Segment) -> Segment | None:
        name = self._names.get(segment)
        if name is not None and self._folder.holds(name):
            return None
        name = self._folder.write_segment(segment)
        twin = self._folder.map_segment(name)
        self._names[segment] = self._names[twin] = name
        return twin
