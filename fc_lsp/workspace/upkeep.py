"""Merging and saving, done one at a time beside the writer so that neither holds up an edit."""

import threading
import time
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Future
from functools import partial
from typing import Any

from fc_lsp.files.tree import Listing
from fc_lsp.index.cache.store import Saved, Store
from fc_lsp.index.live import LiveIndex
from fc_lsp.index.merge import merge_segments
from fc_lsp.index.segment import Segment
from fc_lsp.index.snapshot import Part
from fc_lsp.types import Content
from fc_lsp.workspace.indexer import Indexer
from fc_lsp.workspace.memory import return_freed_memory

# How long edits must have paused.
_MERGE_PAUSE_SECONDS = 0.2
_SAVE_PAUSE_SECONDS = 1.5
# Each part slows a query, so this many are merged without waiting for a pause.
_MAX_PARTS = 6
_BIG_BYTES = 5_000_000


class Upkeep:
    def __init__(self, store: Store, post: Callable[[Callable[[], Any]], None]) -> None:
        """`post` runs a function on the writer's thread, which is the only one to call this class."""
        self.listings: dict[str, Listing] = {}
        self.cache_problem = ""
        self._store = store
        self._post = post
        self._thread: threading.Thread | None = None
        self._unsaved = False
        self._last_change = 0.0
        self._big_merge_unsaved = False

    @property
    def is_done(self) -> bool:
        return self._thread is None and not self._unsaved

    def note_change(self) -> None:
        self._unsaved, self._last_change = True, time.monotonic()

    def run(self, disk: Mapping[Content, Indexer], buffers: Iterable[Indexer], is_first_build: bool) -> float | None:
        """Start what is due. Returns the seconds until something else will be."""
        if self._thread is not None:
            return None
        if self._big_merge_unsaved:
            # Saving moves the merged segment out of memory, and keeps that much if the build is cut short.
            self._save(disk)
            return None
        pause = float("inf") if is_first_build else time.monotonic() - self._last_change
        for indexer in (*disk.values(), *buffers):
            building = bool(indexer.pending) and not indexer.has_urgent_work
            if plan := indexer.index.merge_plan(building or (is_first_build and bool(indexer.pending))):
                if pause < _MERGE_PAUSE_SECONDS and len(indexer.index.parts) <= _MAX_PARTS:
                    return _MERGE_PAUSE_SECONDS - pause
                self._big_merge_unsaved = (
                    indexer in disk.values() and sum(part.live_bytes for part in plan) > _BIG_BYTES
                )
                self._in_background(partial(_merge, indexer.index, plan))
                return None
        if self._unsaved and not any(indexer.pending for indexer in disk.values()):
            if pause < _SAVE_PAUSE_SECONDS:
                return _SAVE_PAUSE_SECONDS - pause
            self._save(disk)
        return None

    def finish(self, disk: Mapping[Content, Indexer]) -> None:
        if self._thread is not None:
            self._thread.join()
        if self._unsaved:
            self._save(disk).join()

    def _save(self, disk: Mapping[Content, Indexer]) -> threading.Thread:
        self._unsaved = self._big_merge_unsaved = False
        listings = dict(self.listings)
        saved = {content: Saved(list(each.index.parts), dict(each.index.records)) for content, each in disk.items()}

        def swap(twins: dict[Segment, Segment]) -> None:
            for indexer in disk.values():
                for segment, twin in twins.items():
                    indexer.index.replace_segment(segment, twin)

        def save() -> Callable[[], None]:
            try:
                twins, self.cache_problem = self._store.save(listings, saved), ""
            except OSError as error:
                twins, self.cache_problem = {}, error.strerror or str(error)
            return partial(swap, twins)

        return self._in_background(save)

    def _in_background(self, work: Callable[[], Callable[[], None]]) -> threading.Thread:
        """`work` returns what the writer is to do with its result."""

        result: Future[Callable[[], None]] = Future()

        def conclude() -> None:
            # After a failure the thread stays set, so that the same work is not tried for ever.
            apply = result.result()
            self._thread = None
            apply()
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


def _merge(index: LiveIndex, plan: list[Part]) -> Callable[[], None]:
    return partial(index.replace_merged, plan, merge_segments([(part.segment, part.live) for part in plan]))
