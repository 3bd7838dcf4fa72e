"""Linux: one watch for each folder that the policy allows, all on one thread.

watchdog's observer would also watch ignored trees, and cannot be flushed, so this uses its inotify bindings.
"""

import ctypes
import errno
import logging
import os
import select
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from watchdog.observers import inotify_c
from watchdog.observers.inotify_c import InotifyConstants as Event
from watchdog.observers.inotify_c import InotifyFD, WatchDescriptor

from fc_lsp.files.watch.watcher import Watcher

assert sys.platform == "linux"

log = logging.getLogger(__name__)

_CHANGED = Event.IN_MODIFY | Event.IN_ATTRIB | Event.IN_CLOSE_WRITE
_CAME_OR_WENT = Event.IN_CREATE | Event.IN_DELETE | Event.IN_MOVE | Event.IN_DELETE_SELF | Event.IN_MOVE_SELF
_EVENTS = _CHANGED | _CAME_OR_WENT | Event.IN_ONLYDIR | Event.IN_EXCL_UNLINK
_READ_BYTES = 1 << 16
_MAX_EVENT_BYTES = 1 << 10
_MAX_FAILURES = 3
# The kernel merges repeated writes to one file while they wait to be read.
_GATHER_SECONDS = 0.005


class InotifyWatcher(Watcher):
    def __init__(self, root: str, report: Callable[[list[str]], None]) -> None:
        super().__init__(root, report)
        self._lock = threading.Lock()
        self._folders: dict[WatchDescriptor, str] = {}
        self._watches: dict[str, WatchDescriptor] = {}
        self._failures = 0
        self._queue = inotify_c.inotify_init()
        if self._queue < 0:
            self.fall_back_to_polling("the limit on watchers is reached; raise fs.inotify.max_user_instances")
            return
        self.health = "watching"
        os.set_blocking(self._queue, False)
        os.set_inheritable(self._queue, False)
        self._stop = os.eventfd(0)
        self._thread = threading.Thread(target=self._listen, name="watcher", daemon=True)
        self._thread.start()

    def add(self, folder: str) -> None:
        with self._lock:
            if self.health != "watching":
                return
            if problem := self.network_problem(folder):
                self._give_up(problem)
                return
            watch = inotify_c.inotify_add_watch(self._queue, os.fsencode(folder), _EVENTS)
            if watch >= 0:
                if self._watches.get(folder) != watch:
                    self._release(folder)
                # A watch follows its folder, so a known one turns up again under the folder's new name.
                self._folders[watch] = folder
                self._watches[folder] = watch
            elif ctypes.get_errno() in (errno.ENOSPC, errno.ENOMEM):
                self._give_up("the limit on watched folders is reached; raise fs.inotify.max_user_watches")

    def remove(self, folder: str) -> None:
        with self._lock:
            self._release(folder)

    def flush(self) -> bool:
        with self._lock:
            try:
                self._report_events()
            except Exception as error:
                log.warning("The watcher failed (%r), so the folder is scanned again", error)
                self._failures += 1
                if self._failures >= _MAX_FAILURES:
                    self._give_up(f"the watcher kept failing ({error!r})")
                self.report([self.root])
            if self.root_was_replaced():
                self.report([self.root])
        return self.health == "watching"

    def close(self) -> None:
        if self._queue >= 0:
            os.eventfd_write(self._stop, 1)
            self._thread.join()
            with self._lock:
                os.close(self._stop)
                os.close(self._queue)
                self._queue, self.health = -1, "off"

    def _release(self, folder: str) -> None:
        watch = self._watches.pop(folder, None)
        if watch is not None and self._folders.get(watch) == folder and self._queue >= 0:
            del self._folders[watch]
            inotify_c.inotify_rm_watch(self._queue, watch)

    def _give_up(self, problem: str) -> None:
        """The user's other programs need the watches more than a poller does."""
        self.fall_back_to_polling(problem)
        for folder in list(self._watches):
            self._release(folder)

    def _report_events(self) -> None:
        with suppress(BlockingIOError):
            while self._queue >= 0:
                raw = os.read(self._queue, _READ_BYTES)
                events = InotifyFD._parse_event_buffer(raw)
                if paths := [path for watch, mask, _, name in events if (path := self._path(watch, mask, name))]:
                    self.report(paths)
                # A short read emptied the queue. Reading until it stays empty would never end beside a busy writer.
                if len(raw) < _READ_BYTES - _MAX_EVENT_BYTES:
                    return

    def _path(self, watch: WatchDescriptor, mask: int, name: bytes) -> str | None:
        if mask & Event.IN_Q_OVERFLOW:
            return self.root
        folder = self._folders.pop(watch, None) if mask & Event.IN_IGNORED else self._folders.get(watch)
        path = os.path.join(folder, os.fsdecode(name)) if folder and name else folder
        return path if path and self.matters(path, not mask & _CHANGED) else None

    def _listen(self) -> None:
        poller = select.poll()
        poller.register(self._queue, select.POLLIN)
        poller.register(self._stop, select.POLLIN)
        while all(descriptor != self._stop for descriptor, _ in poller.poll()) and self.flush():
            time.sleep(_GATHER_SECONDS)
