"""Saves a workspace's listings and segments in its cache folder, and loads them again.

Each tier has a manifest, which names its segments and says which of their rows count.
"""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Literal, NamedTuple
from weakref import WeakKeyDictionary, WeakValueDictionary

import numpy as np
from msgspec import Struct

from fc_lsp.files.tree import Listing
from fc_lsp.index.cache.folder import CacheFolder
from fc_lsp.index.cache.lease import Lease
from fc_lsp.index.live_segment import LiveSegment
from fc_lsp.index.segment import Segment
from fc_lsp.index.segment_set import SegmentSet
from fc_lsp.index.workers.jobs import Record
from fc_lsp.types import TIERS, Tier

_LISTINGS = "listings"
_RETRY_SECONDS = (0.02, 0.1)
# Checkouts of one repository are told by their files, which also serves for shallow clones and copies.
_SAMPLE_FILES = 32
_MIN_MATCHING_SHARE = 0.2
_MAX_SIBLINGS = 100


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
    """A `SegmentSet` at one moment, which another thread may write."""

    segments: Sequence[LiveSegment]
    refused: Mapping[str, Record]


class IndexCache:
    def __init__(self, folder: CacheFolder) -> None:
        self._folder = folder
        self._names: WeakKeyDictionary[Segment, str] = WeakKeyDictionary()
        self._mapped: WeakValueDictionary[str, Segment] = WeakValueDictionary()
        # Each manifest as this process last read or wrote it, and its checksum then.
        self._seen: dict[Tier, tuple[_Manifest, bytes]] = {}
        with suppress(OSError):  # The first save will tell the user.
            folder.open()

    def close(self) -> None:
        self._folder.close()

    def lease(self, work: Tier | Literal["scan"]) -> Lease:
        return Lease(self._folder.path, work)

    def load_listings(self) -> dict[str, Listing]:
        return self._folder.read(_LISTINGS, dict[str, Listing]) or {}

    def has_news(self, tier: Tier) -> bool:
        """Whether another process has saved the tier since this one loaded or saved it."""
        return self._folder.checksum(tier) != self._seen[tier][1]

    def load(self, tier: Tier) -> SegmentSet:
        """Files whose segment is lost are left out, and so are indexed again."""
        checksum = self._folder.checksum(tier)
        manifest = _manifest(self._folder, tier)
        files = self._open(manifest, self._folder)
        # A manifest that names a lost segment must be written again, even as it stands.
        self._seen[tier] = (manifest if len(files.segments) == len(manifest.segments) else _Manifest(), checksum)
        return files

    def load_similar(self, tier: Tier, count_matching: Callable[[Mapping[str, int]], int]) -> SegmentSet | None:
        """The tier of the checkout that is most like this one. `count_matching` is given paths and their digests."""
        best, best_share = None, _MIN_MATCHING_SHARE
        for sibling in self._folder.siblings()[:_MAX_SIBLINGS]:
            sample = sibling.read(f"{tier}.sample", dict[str, int])
            if sample and (share := count_matching(sample) / len(sample)) > best_share:
                best, best_share = sibling, share
                if share == 1:
                    break
        return self._open(_manifest(best, tier), best) if best else None

    def save(self, listings: Mapping[str, Listing], tiers: Mapping[Tier, Saved]) -> dict[Segment, Segment]:
        """Returns a mapped twin for each segment that was only in memory."""
        twins: dict[Segment, Segment] = {}
        for pause in _RETRY_SECONDS:
            try:
                return self._save(listings, tiers, twins)
            except (FileNotFoundError, FileExistsError, PermissionError):
                # `cache clear` took the folder away, or on Windows a reader holds a file that is to be replaced.
                time.sleep(pause)
        return self._save(listings, tiers, twins)

    def _open(self, manifest: _Manifest, folder: CacheFolder) -> SegmentSet:
        segments = []
        for entry in manifest.segments:
            segment = self._mapped.get(entry.name) or folder.read_segment(entry.name)
            if segment and len(segment.paths) == len(entry.live) == len(entry.verbatim) == len(entry.stamps) / 8:
                if folder is not self._folder:
                    self._folder.link_segment(entry.name, folder)
                self._names[segment], self._mapped[entry.name] = entry.name, segment
                live, verbatim = np.frombuffer(entry.live, bool), np.frombuffer(entry.verbatim, bool)
                segments.append(
                    LiveSegment(self._folder.root, segment, live, np.frombuffer(entry.stamps, np.int64), verbatim)
                )
        files = SegmentSet(self._folder.root)
        files.restore(segments, manifest.refused)
        return files

    def _save(
        self, listings: Mapping[str, Listing], tiers: Mapping[Tier, Saved], twins: dict[Segment, Segment]
    ) -> dict[Segment, Segment]:
        folder = self._folder
        with folder.writing() as may_sweep:
            folder.write(_LISTINGS, listings)
            for tier, saved in tiers.items():
                # What has not changed here is left alone, since another process may have saved something newer.
                if not folder.holds(tier) or self._describe(saved) != self._seen[tier][0]:
                    twins |= {each.segment: twin for each in saved.segments if (twin := self._write(each.segment))}
                    folder.write(f"{tier}.sample", _sample(saved.segments))
                    folder.write(tier, manifest := self._describe(saved))
                    self._seen[tier] = (manifest, folder.checksum(tier))
            if may_sweep:
                folder.sweep(entry.name for tier in TIERS for entry in _manifest(folder, tier).segments)
        return twins

    def _describe(self, saved: Saved) -> _Manifest:
        return _Manifest(list(map(self._entry, saved.segments)), dict(saved.refused))

    def _entry(self, saved: LiveSegment) -> _Entry:
        return _Entry(
            self._names.get(saved.segment, ""), *(each.tobytes() for each in (saved.live, saved.stamps, saved.verbatim))
        )

    def _write(self, segment: Segment) -> Segment | None:
        name = self._names.get(segment)
        if name is not None and self._folder.holds(name):
            return None
        name = self._folder.write_segment(segment)
        twin = self._folder.map_segment(name)
        self._names[segment] = self._names[twin] = name
        self._mapped[name] = twin
        return twin


def _manifest(folder: CacheFolder, tier: Tier) -> _Manifest:
    return folder.read(tier, _Manifest) or _Manifest()


def _sample(segments: Sequence[LiveSegment]) -> dict[str, int]:
    """Some of the files, evenly spread, with their digests."""
    step = 1 + sum(each.live_count for each in segments) // _SAMPLE_FILES
    return {
        each.segment.paths[row]: each.segment.digests.item(row)
        for each in segments
        for row in np.flatnonzero(each.live)[::step].tolist()
    }
