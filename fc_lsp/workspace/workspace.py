"""One folder, kept indexed by one thread. Other threads tell it of changes, wait for it, and read its snapshots."""

import logging
import math
import threading
import time
from collections.abc import Callable, Collection
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from typing import TypeVar

from fc_lsp.files.locations import relative
from fc_lsp.files.reasons import Reason
from fc_lsp.files.tiers import FileType
from fc_lsp.files.watch.watcher import Watcher, start_watcher
from fc_lsp.types import Tier
from fc_lsp.workspace.documents import Document
from fc_lsp.workspace.freshness import Freshness, Phase
from fc_lsp.workspace.snapshot import Snapshot
from fc_lsp.workspace.tiers import EAGER
from fc_lsp.workspace.writer import Services, Writer

log = logging.getLogger(__name__)

_CLOSE_SECONDS = 5

Answer = TypeVar("Answer")


class Workspace:
    def __init__(
        self,
        root: str,
        services: Services,
        watch: bool,
        on_change: Callable[[], None],
        replaces: "Workspace | None" = None,
    ) -> None:
        """`replaces` is a closed workspace of the same folder, whose last save this one waits for."""
        self.root = root
        self._services, self._on_change = services, on_change
        # Guards the four fields after it.
        self._changed = threading.Condition(threading.Lock())
        self._freshness = Freshness(EAGER, is_restart=replaces is not None)
        self._documents: dict[str, Document] = {}
        self._actions: list[Callable[[], object]] = []
        self._questions: list[tuple[str, Future[FileType | Reason | None]]] = []
        self._watcher = (start_watcher if watch else Watcher)(root, self._notice)
        self.snapshot = Snapshot(root, is_in_long_build=replaces is None, watcher_health=self._watcher.health)
        self._predecessor = replaces
        self._thread = threading.Thread(target=self._run, name="writer", daemon=True)
        self._thread.start()

    def set_document(self, path: str, document: Document | None) -> None:
        """None closes the document, which uncovers the file on disk."""
        with self._changed:
            if document is None:
                self._documents.pop(path, None)
            else:
                self._documents[path] = document
            self._freshness.documents.note([path], time.monotonic())
            self._changed.notify()

    def touch(self, paths: Collection[str]) -> None:
        """Those files are known to have changed on disk, and the next search must see that. "" is the whole folder."""
        with self._changed:
            self._freshness.saved.note(paths, time.monotonic())
            self._changed.notify()

    def reindex(self, folder: str) -> None:
        with self._changed:
            self._freshness.distrusted.note([folder], time.monotonic())
            self._changed.notify()

    def wake(self) -> None:
        """Have the writer take a turn, in which it finds a model that has loaded."""
        self._post(lambda: None)

    def catch_up(self, tiers: Collection[Tier], wholly: bool) -> Future[None] | None:
        """Done once every edit so far is searchable, and with `wholly` all else. None if that is so already."""
        if wholly and not self._watcher.flush():
            self._notice([self.root])
        lag = self._watcher.lag_seconds if wholly else 0
        with self._changed:
            if self._freshness.use(tiers):
                self._actions.append(lambda: None)
                self._changed.notify()
            if self._freshness.has_edits(in_full=wholly) and (not wholly or (not lag and self._has_disk(tiers))):
                return None
            future: Future[None] = Future()
            self._freshness.wait(partial(_answer, future, None), tiers if wholly else None, time.monotonic() + lag)
            self._changed.notify()
            return future

    def look(self) -> tuple[Snapshot, bool]:
        """The snapshot, and whether it holds all that the disk does."""
        self._watcher.flush()
        with self._changed:
            return self.snapshot, self._has_disk(EAGER)

    def judge(self, path: str) -> Future[FileType | Reason | None]:
        """A file's type, or the reason against it. None if the writer has stopped."""
        future: Future[FileType | Reason | None] = Future()
        with self._changed:
            if self._freshness.has_ended:
                future.set_result(None)
            else:
                self._questions.append((path, future))
                self._changed.notify()
        return future

    def close(self) -> None:
        self._services.pool.withdraw(self.root)
        self._end(Phase.CLOSED)

    def wait_closed(self) -> None:
        """Gives the writer a moment to save what has changed."""
        self._thread.join(_CLOSE_SECONDS)

    def _has_disk(self, tiers: Collection[Tier]) -> bool:
        fits_model = self.snapshot.model is self._services.models.model
        return self._freshness.has_disk(tiers) and (fits_model or self._freshness.has_ended)

    def _notice(self, locations: list[str]) -> None:
        with self._changed:
            now = time.monotonic()
            for location in locations:
                is_data = self.snapshot.inventory.tiers_of(relative(self.root, location) or "") == ("data",)
                (self._freshness.noticed_data if is_data else self._freshness.noticed).note([location], now)
            self._changed.notify()

    def _post(self, action: Callable[[], object]) -> None:
        """Run that on the writer's thread."""
        with self._changed:
            if not self._freshness.has_ended:
                self._actions.append(action)
                self._changed.notify()

    def _end(self, phase: Phase) -> None:
        with self._changed:
            self._freshness.end(phase)
            self._actions.clear()
            while self._questions:
                _answer(self._questions.pop()[1], None)
            self._changed.notify()

    # The writer's thread.

    def _run(self) -> None:
        try:
            if self._predecessor:
                self._predecessor.wait_closed()
                self._predecessor = None
            with Writer(self.root, self._services, self._watcher, self._post) as writer:
                while self._turn(writer):
                    self._on_change()
        except Exception as error:
            # The writer may have been halfway through anything, so nothing of it is used again.
            self.snapshot = replace(self.snapshot, failure=repr(error), pending=0, watcher_health="off")
            self._end(Phase.FAILED)
            log.exception("Indexing %s failed", self.root)
            self._on_change()
        finally:
            self._watcher.close()

    def _turn(self, writer: Writer) -> bool:
        """Wait for something to do, do it, and publish the result. False once the workspace is closed."""
        freshness = self._freshness
        with self._changed:
            while not (self._actions or self._questions or freshness.has_ended):
                delay = min(freshness.due, writer.due) - time.monotonic()
                if delay <= 0:
                    break
                self._changed.wait(None if delay == math.inf else delay)
            if freshness.has_ended:
                return False
            actions, self._actions = self._actions, []
            work = freshness.take(time.monotonic())
            documents = {path: self._documents.get(path) for path in work.documents}
            questions = list(self._questions)
        while actions:
            actions.pop(0)()
        snapshot, progress = writer.turn(work, documents)
        verdicts = [(future, writer.judge(path)) for path, future in questions]
        with self._changed:
            self.snapshot = snapshot
            freshness.settle(progress)
            del self._questions[: len(questions)]
            for future, verdict in verdicts:
                _answer(future, verdict)
        return True


def _answer(future: Future[Answer], answer: Answer) -> None:
    if not future.done() and future.set_running_or_notify_cancel():
        future.set_result(answer)
