"""Merging and saving, done one at a time beside the writer so that neither holds up an edit."""

import math
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from functools import partial
from typing import TypeVar

from fc_lsp.files.tree import Listing
from fc_lsp.index.cache.manifest import IndexCache, Saved
from fc_lsp.index.segment import Segment
from fc_lsp.index.segment_set import merge
from fc_lsp.workspace.memory import return_freed_memory
from fc_lsp.workspace.tiers import Tiers

# How long edits must have paused.
_MERGE_PAUSE_SECONDS = 0.2
_SAVE_PAUSE_SECONDS = 1.5
# Each segment slows a query, so this many are merged without waiting for a pause.
_MAX_SEGMENTS = 6
_BIG_BYTES = 5_000_000

Result = TypeVar("Result")


class Upkeep:
    def __init__(self, cache: IndexCache, tiers: Tiers, post: Callable[[Callable[[], object]], None]) -> None:
        """`post` runs a function on the writer's thread, which is the only one to call this class."""
        self.cache_problem = ""
        self._cache, self._tiers, self._post = cache, tiers, post
        self._thread: threading.Thread | None = None
        self._unsaved = False
        self._last_change = 0.0
        self._big_merge_unsaved = False

    @property
    def is_done(self) -> bool:
        return self._thread is None and not self._unsaved

    def note_change(self) -> None:
        self._unsaved, self._last_change = True, time.monotonic()

    def run(self, listings: Mapping[str, Listing], is_first_build: bool) -> float:
        """Start what is due. Returns when something else will be."""
        if self._thread is not None:
            return math.inf
        if self._big_merge_unsaved:
            # Saving moves the merged segment out of memory, and keeps that much if the build is cut short.
            self._save(listings)
            return math.inf
        quiet_since, now = -math.inf if is_first_build else self._last_change, time.monotonic()
        disk = self._tiers.disk.values()
        for indexer in (*disk, *self._tiers.unsaved.values()):
            building = bool(indexer.pending) and (is_first_build or not indexer.has_quick_work)
            if plan := indexer.files.merge_plan(building):
                if now < quiet_since + _MERGE_PAUSE_SECONDS and len(indexer.files.segments) <= _MAX_SEGMENTS:
                    return quiet_since + _MERGE_PAUSE_SECONDS
                self._big_merge_unsaved = indexer in disk and sum(each.live_bytes for each in plan) > _BIG_BYTES
                self._in_background(partial(merge, plan), partial(indexer.files.replace_merged, plan))
                return math.inf
        if self._unsaved and not any(indexer.pending for indexer in disk):
            if now < quiet_since + _SAVE_PAUSE_SECONDS:
                return quiet_since + _SAVE_PAUSE_SECONDS
            self._save(listings)
        return math.inf

    def finish(self, listings: Mapping[str, Listing]) -> None:
        if self._thread is not None:
            self._thread.join()
        if self._unsaved:
            self._save(listings).join()

    def _save(self, listings: Mapping[str, Listing]) -> threading.Thread:
        self._unsaved = self._big_merge_unsaved = False
        disk = self._tiers.disk
        saved = {tier: Saved(list(each.files.segments), dict(each.files.refused)) for tier, each in disk.items()}

        def save() -> tuple[dict[Segment, Segment], str]:
            try:
                return self._cache.save(listings, saved), ""
            except OSError as error:
                return {}, error.strerror or str(error)

        def conclude(result: tuple[dict[Segment, Segment], str]) -> None:
            twins, self.cache_problem = result
            for indexer in disk.values():
                indexer.files.replace_segments(twins)

        return self._in_background(save, conclude)

    def _in_background(self, work: Callable[[], Result], use: Callable[[Result], None]) -> threading.Thread:
        """The writer is given the result to `use`, or fails with what `work` raised."""
        result: Future[Result] = Future()

        def conclude() -> None:
            self._thread = None
            use(result.result())
            if self.is_done:
                self._post(return_freed_memory)

        def run() -> None:
            try:
                result.set_result(work())
            except Exception as error:
                result.set_exception(error)
            self._post(conclude)

        self._thread = threading.Thread(target=run, name="upkeep", daemon=True)
        self._thread.start()
        return self._thread
