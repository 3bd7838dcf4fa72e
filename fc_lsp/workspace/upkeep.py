"""Merging and saving, done one at a time beside the writer so that neither holds up an edit."""

import math
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from functools import partial
from typing import TypeVar

from fc_lsp.files.tree import Listing
from fc_lsp.index.cache import cleanup
from fc_lsp.index.cache.manifest import IndexCache, Saved
from fc_lsp.index.memory import return_freed_memory
from fc_lsp.index.segment import Segment
from fc_lsp.index.segment_set import merge
from fc_lsp.workspace.tiers import Tiers

# How long edits must have paused.
_MERGE_PAUSE_SECONDS = 0.2
_SAVE_PAUSE_SECONDS = 1.5
# Each segment slows a query, so this many are merged without waiting for a pause.
_MAX_SEGMENTS = 6
_BIG_BYTES = 5_000_000
# How long an exit waits for evictions. The next process finishes them.
_TIDY_SECONDS = 1

Result = TypeVar("Result")


class Upkeep:
    def __init__(
        self, cache: IndexCache, max_cache_bytes: int, tiers: Tiers, post: Callable[[Callable[[], object]], None]
    ) -> None:
        """`post` runs a function on the writer's thread, which is the only one to call this class."""
        self.cache_problem = ""
        self._cache, self._tiers, self._post = cache, tiers, post
        self._thread: threading.Thread | None = None
        self._unsaved = False
        self._last_change = 0.0
        self._big_merge_unsaved = False
        self._after_save: list[Callable[[], None]] = []
        self._max_cache_bytes = max_cache_bytes
        self._tidying: threading.Thread | None = None
        self._is_tidy = False

    @property
    def is_done(self) -> bool:
        return self._thread is None and not self._unsaved

    def note_change(self) -> None:
        self._unsaved, self._last_change = True, time.monotonic()

    def save_soon(self, then: Callable[[], None]) -> None:
        """Wait for no pause and no job, since another process needs the result."""
        self.note_change()
        self._after_save.append(then)

    def tidy(self) -> None:
        """Evict from the cache, once and then after each save. Nothing waits for this."""
        if not self._is_tidy and not (self._tidying and self._tidying.is_alive()):
            self._is_tidy = True
            self._tidying = threading.Thread(
                target=cleanup.tidy, args=[self._max_cache_bytes], name="tidy", daemon=True
            )
            self._tidying.start()

    def run(self, listings: Mapping[str, Listing], is_first_build: bool) -> float:
        """Start what is due. Returns when something else will be."""
        if self._thread is not None:
            return math.inf
        if self._big_merge_unsaved:
            # Saving moves the merged segment out of memory, and keeps that much if the build is cut short.
            self._save(listings)
            return math.inf
        quiet_since, now = -math.inf if is_first_build or self._after_save else self._last_change, time.monotonic()
        disk = self._tiers.disk.values()
        for indexer in (*disk, *self._tiers.unsaved.values()):
            building = bool(indexer.pending) and (is_first_build or not indexer.has_quick_work)
            if not indexer.held_back and (plan := indexer.files.merge_plan(building)):
                if now < quiet_since + _MERGE_PAUSE_SECONDS and len(indexer.files.segments) <= _MAX_SEGMENTS:
                    return quiet_since + _MERGE_PAUSE_SECONDS
                self._big_merge_unsaved = indexer in disk and sum(each.live_bytes for each in plan) > _BIG_BYTES
                self._in_background(partial(merge, plan), partial(indexer.files.replace_merged, plan))
                return math.inf
        if self._after_save or (self._unsaved and not any(indexer.waiting_files for indexer in disk)):
            if now < quiet_since + _SAVE_PAUSE_SECONDS:
                return quiet_since + _SAVE_PAUSE_SECONDS
            self._save(listings)
        return math.inf

    def finish(self, listings: Mapping[str, Listing]) -> None:
        if self._thread is not None:
            self._thread.join()
        if self._unsaved:
            self._save(listings).join()
        if self._tidying:
            self.tidy()
            self._tidying.join(_TIDY_SECONDS)

    def _save(self, listings: Mapping[str, Listing]) -> threading.Thread:
        self._unsaved = self._big_merge_unsaved = False
        self._is_tidy = False
        after, self._after_save = self._after_save, []
        # A follower would overwrite the builder's progress with less.
        disk = {tier: indexer for tier, indexer in self._tiers.disk.items() if not indexer.held_back}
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
            for then in after:
                then()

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
