"""One folder, kept indexed by one writer thread. Other threads post it work and read what it publishes."""

import logging
import os
import queue
import threading
import time
from collections.abc import Callable, Collection, Iterable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from fc_lsp.embedding.model import Model
from fc_lsp.embedding.model_source import ModelSource
from fc_lsp.files.languages import Languages
from fc_lsp.files.reading import Limits
from fc_lsp.files.tree import Tree
from fc_lsp.files.watch.watcher import Watcher, start_watcher
from fc_lsp.index.cache.shelf import Shelf
from fc_lsp.index.cache.store import Store
from fc_lsp.index.snapshot import Part
from fc_lsp.index.workers.jobs import Job, Outcome
from fc_lsp.index.workers.pool import Pool
from fc_lsp.settings import Settings
from fc_lsp.types import CONTENTS, Content
from fc_lsp.workspace.indexer import Indexer
from fc_lsp.workspace.indexes import Indexes
from fc_lsp.workspace.upkeep import Upkeep

log = logging.getLogger(__name__)

_DEBOUNCE_SECONDS = 0.03
_MAX_DEBOUNCE_SECONDS = 0.5
_BUFFER_DEBOUNCE_SECONDS = 0.3
_MIN_POLL_SECONDS = 1.0
# Polling may take this share of a core.
_POLL_SHARE = 0.03


class Published(NamedTuple):
    """The writer's state at one moment."""

    parts: dict[Content, tuple[Part, ...]]
    building: frozenset[Content]  # Kinds of content with any work under way.
    incomplete: frozenset[Content]  # Those that a search would see only some of.
    pending: int = 0
    built: bool = False  # The first build is whole and in the cache.
    model: Model | None = None


@dataclass
class _Waiter:
    future: Future[None]
    contents: Collection[Content]  # These must have caught up wholly. Otherwise only edits are waited for.
    jobs: set[int] | None = None  # Fixed once, so that later changes cannot keep it waiting.
    has_buffers: bool = False  # Those jobs may have set off more for open documents, which are waited for once.


class Workspace:
    def __init__(
        self,
        root: str,
        settings: Settings,
        languages: Languages,
        models: ModelSource[Model],
        pool: Pool,
        watch: bool,
        on_change: Callable[[], None],
    ) -> None:
        self.root = root
        self.published = Published({}, frozenset(CONTENTS), frozenset(CONTENTS))
        self.tree: Tree | None = None
        self.buffers: dict[str, bytes] = {}  # The text of each open document.
        self.changes = 0  # Grows with every change to a file or buffer.
        self.failure = ""
        self._settings, self._languages, self._models, self._pool = settings, languages, models, pool
        self._on_change = on_change
        self._limits = Limits(settings.max_file_bytes, settings.max_line_length)
        self._inbox: queue.SimpleQueue[Callable[[], Any]] = queue.SimpleQueue()
        self._store = Store(Shelf(root, settings))
        self.upkeep = Upkeep(self._store, self._inbox.put)
        self.watcher = (start_watcher if watch else Watcher)(root, self._report)
        self.indexes = Indexes(root, languages, self.buffers, self._indexer)
        self._disk = self.indexes.disk
        self._dirty: set[str] = set()
        self._saved: set[str] = set()
        self._edited: set[str] = set()
        self._timers: dict[Callable[[], None], float] = {}
        self._dirty_since = 0.0
        self._waiters: list[_Waiter] = []
        # Counts of what was posted and what is published, which spare a search the trip to the writer.
        self._edits_posted = self._edits_taken = self._edits_published = 0
        self._events_posted = self._events_taken = self._events_published = 0
        self._closed = self._buffers_behind = False
        self._inbox.put(self._start)
        self._thread = threading.Thread(target=self._run, name="writer", daemon=True)
        self._thread.start()

    # Called from the engine's thread.

    def set_buffer(self, path: str, text: bytes | None) -> None:
        """None closes the document, which uncovers the file on disk."""
        if text is None:
            self.buffers.pop(path, None)
        else:
            self.buffers[path] = text
        self._post_edit(lambda: self._note_edited([path]))

    def touch(self, paths: Collection[str]) -> None:
        """Those files are known to have changed on disk, and the next search must see that."""
        self._post_edit(lambda: self._saved.update(paths))

    def reindex(self) -> None:
        self._post_edit(self._reindex)

    def model_changed(self) -> None:
        self._inbox.put(self._adopt_model)

    def catch_up(self, contents: Collection[Content], wholly: bool) -> Future[None] | None:
        """Done once every edit so far is searchable, and with `wholly` all else. None if that is so already."""
        rescan = wholly and not self.watcher.flush()
        unused = [content for content in contents if content not in self._disk]
        behind = self._edits_posted != self._edits_published or self._buffers_behind
        if wholly:
            behind |= rescan or not self.has_caught_up(contents)
        for content in unused:
            self._inbox.put(partial(self._activate, content))
        if rescan:
            self._inbox.put(lambda: self._dirty.add(self.root))
        if not behind or self._closed:
            return None
        waiter = _Waiter(Future(), contents if wholly else ())
        self._inbox.put(lambda: self._waiters.append(waiter))
        return waiter.future

    def refresh_tree(self) -> Future[None]:
        """Done once the tree reflects the disk, so that a file ignored a moment ago is not shown to anyone."""
        if not self.watcher.flush():
            self._inbox.put(lambda: self._dirty.add(self.root))
        self._inbox.put(self._read_disk)
        waiter = _Waiter(Future(), ())
        self._inbox.put(lambda: self._waiters.append(waiter))
        return waiter.future

    @property
    def is_in_long_build(self) -> bool:
        return "code" not in self.published.parts or any(
            job.is_bulk for job in list(self._disk["code"].running.values())
        )

    def has_caught_up(self, contents: Collection[Content]) -> bool:
        events_seen = self._events_posted == self._events_published
        published = self.published
        fits_model = published.model is self._models.model
        return bool(self.failure) or (
            events_seen and published.built and fits_model and published.building.isdisjoint(contents)
        )

    def close(self) -> None:
        self._pool.withdraw(self.root)
        self._inbox.put(self._stop)

    def wait_closed(self) -> None:
        """Gives the writer a moment to save what has changed."""
        self._thread.join(timeout=5)

    def _post_edit(self, action: Callable[[], None]) -> None:
        self.changes += 1
        self._edits_posted += 1
        self._inbox.put(partial(self._take_edit, action, self._edits_posted))

    def _report(self, locations: list[str]) -> None:
        self._events_posted += 1
        self._inbox.put(partial(self._take_events, locations, self._events_posted))

    # The writer's thread.

    def _run(self) -> None:
        while not self._closed:
            wait = max(0, min(self._timers.values()) - time.monotonic()) if self._timers else None
            with suppress(queue.Empty):
                self._guarded(self._inbox.get(timeout=wait))
                for _ in range(self._inbox.qsize()):
                    self._guarded(self._inbox.get_nowait())
            self._guarded(self._step)
            self._publish()

    def _guarded(self, action: Callable[[], Any]) -> None:
        try:
            action()
        except Exception as error:
            log.exception("Indexing %s failed", self.root)
            self.failure = repr(error)

    def _start(self) -> None:
        tree = Tree(self.root, self._languages, self._settings, self.watcher, listings := self._store.load_listings())
        self.upkeep.listings = listings
        tree.scan()
        self.tree = tree
        self._activate("code")

    def _stop(self) -> None:
        self._closed = True
        self.watcher.close()
        self.upkeep.finish(self._disk)

    def _indexer(self, content: Content, buffers: dict[str, bytes] | None) -> Indexer:
        def submit(indexer: Indexer, job: Job) -> None:
            self._pool.submit(job, lambda job, outcome: self._inbox.put(partial(self._accept, indexer, job, outcome)))

        return Indexer(self.root, self._limits, content == "code", submit, self._pool.is_queued, buffers)

    def _activate(self, content: Content) -> None:
        if content in self._disk or self.tree is None:
            return
        if self.indexes.activate(content, self.tree, self._store, self._models.local_model) or self.tree.revision:
            self.upkeep.note_change()
        self._note_edited(list(self.buffers))

    def _adopt_model(self) -> None:
        if self.tree is not None:
            self._note_edited(self.indexes.use_model(self._models.model, self.tree))

    def _reindex(self) -> None:
        self.failure = ""
        for indexer in self._disk.values():
            indexer.distrust_all()
        self._dirty.add(self.root)
        self._read_disk()

    def _take_edit(self, action: Callable[[], None], number: int) -> None:
        self._edits_taken = number
        action()

    def _take_events(self, locations: list[str], number: int) -> None:
        now = time.monotonic()
        self._events_taken = number
        if not self._dirty:
            self._dirty_since = now
        self._dirty.update(locations)
        self._timers[self._read_disk] = min(now + _DEBOUNCE_SECONDS, self._dirty_since + _MAX_DEBOUNCE_SECONDS)

    def _note_edited(self, paths: Iterable[str]) -> None:
        self._edited.update(paths)
        if self._edited:
            self._timers[self._read_buffers] = time.monotonic() + _BUFFER_DEBOUNCE_SECONDS

    def _accept(self, indexer: Indexer, job: Job, outcome: Outcome) -> None:
        indexer.accept(job, outcome)
        if indexer in self._disk.values():
            self.upkeep.note_change()
            if opened := [task.path for task in job.tasks if task.path in self.buffers]:
                # The file stood in for its open document, and may no longer hold the same text.
                self._edited.update(opened)
                self._read_buffers()

    def _step(self) -> None:
        if self._closed:
            return
        now = time.monotonic()
        if self._saved:
            saved, self._saved = self._saved, set()
            self._update([os.path.normpath(os.path.join(self.root, path)) for path in saved], urgent="" not in saved)
        newcomers = [waiter for waiter in self._waiters if waiter.jobs is None]
        if self._dirty and any(waiter.contents for waiter in newcomers):
            self._timers[self._read_disk] = now
        for action in [action for action, due in self._timers.items() if due <= now]:
            del self._timers[action]
            action()
        if self._edited and newcomers:
            self._read_buffers()
        if self.watcher.health == "polling" or (self.watcher.health == "watching" and not self._has_root()):
            self._timers.setdefault(self._poll, now + _MIN_POLL_SECONDS)
        delay = self.upkeep.run(self._disk, self.indexes.unsaved.values(), is_first_build=not self.published.built)
        if delay is not None:
            self._timers[_wake] = now + delay

    def _has_root(self) -> bool:
        return self.tree is not None and "" in self.tree.listings

    def _poll(self) -> None:
        start = time.monotonic()
        self._dirty.add(self.root)
        self._read_disk()
        if self.watcher.health == "polling":
            self._timers[self._poll] = start + max(_MIN_POLL_SECONDS, (time.monotonic() - start) / _POLL_SHARE)

    def _read_disk(self) -> None:
        dirty, self._dirty = self._dirty, set()
        self._update(dirty, urgent=False)

    def _update(self, locations: Collection[str], urgent: bool) -> None:
        if self.tree is None or not locations:
            return
        revision = self.tree.revision
        changed = self.indexes.check_files(self.tree.update(locations), self.tree, urgent)
        self.changes += changed
        if self.tree.revision != revision:
            self.changes += 1
            self.upkeep.note_change()
            self._note_edited(list(self.buffers))

    def _read_buffers(self) -> None:
        edited, self._edited = self._edited, set()
        if self.tree is not None:
            self.indexes.check_buffers(edited, self.tree)

    def _publish(self) -> None:
        parts = {content: self.indexes.parts(content) for content in self._disk}
        self._buffers_behind = bool(self._edited or self.indexes.buffer_jobs())
        building = frozenset(
            content for content in CONTENTS if content not in self._disk or self._disk[content].pending
        )
        built = self.published.built or ("code" not in building and self.upkeep.is_done)
        pending = sum(len(indexer.pending) for indexer in self._disk.values())
        incomplete = frozenset(
            each for each in building if not built or each not in self._disk or self._disk[each].lacks_files
        )
        model = self._disk["code"].model if self._disk else None
        self.published = Published(parts, building, incomplete, pending, built, model)
        if not (self._edited or self._saved or self.indexes.jobs(())):
            self._edits_published = self._edits_taken
        if not self._dirty:
            self._events_published = self._events_taken
        self._waiters = [waiter for waiter in self._waiters if not self._release(waiter)]
        self._on_change()

    def _release(self, waiter: _Waiter) -> bool:
        running = self.indexes.jobs(waiter.contents)
        waiter.jobs = running if waiter.jobs is None else waiter.jobs & running
        if not waiter.jobs and not waiter.has_buffers:
            waiter.jobs = self.indexes.buffer_jobs()
            waiter.has_buffers = True
        if (waiter.jobs or (waiter.contents and not self.published.built)) and not (self._closed or self.failure):
            return False
        if waiter.future.set_running_or_notify_cancel():
            waiter.future.set_result(None)
        return True


def _wake() -> None:
    """A timer that only makes the writer look again."""
