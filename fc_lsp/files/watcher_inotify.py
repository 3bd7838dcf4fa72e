"""Linux: one watch for each folder that the policy allows, all on one thread.

watchdog's observer would also watch ignored trees, and cannot be flushed, so this uses its inotify bindings.
"""

import ctypes
import errno
import os
import select
import threading
from collections.abc import Callable
from contextlib import suppress

from watchdog.observers import inotify_c
from watchdog.observers.inotify_c import InotifyConstants as Event
from watchdog.observers.inotify_c import InotifyFD, WatchDescriptor

from fc_lsp.files.watcher import Watcher

_EVENTS = (
    (Event.IN_MODIFY | Event.IN_ATTRIB | Event.IN_CLOSE_WRITE | Event.IN_CREATE | Event.IN_DELETE | Event.IN_MOVE)
    | (Event.IN_DELETE_SELF | Event.IN_MOVE_SELF)
    | (Event.IN_ONLYDIR | Event.IN_EXCL_UNLINK)
)


class InotifyWatcher(Watcher):
    def __init__(self, root: str, report: Callable[[list[str]], None]) -> None:
        super().__init__(root, report)
        self._lock = threading.Lock()
        self._folders: dict[WatchDescriptor, str] = {}
        self._watches: dict[str, WatchDescriptor] = {}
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
            watch = inotify_c.inotify_add_watch(self._queue, os.fsencode(folder), _EVENTS)
            if watch >= 0:
                # A watch follows its folder, so a known one turns up again under the folder's new name.
                self._folders[watch] = folder
                self._watches[folder] = watch
            elif ctypes.get_errno() in (errno.ENOSPC, errno.ENOMEM):
                self.fall_back_to_polling("the limit on watched folders is reached; raise fs.inotify.max_user_watches")

    def remove(self, folder: str) -> None:
        with self._lock:
            watch = self._watches.pop(folder, None)
            if watch is not None and self._folders.get(watch) == folder and self._queue >= 0:
                del self._folders[watch]
                inotify_c.inotify_rm_watch(self._queue, watch)

    def flush(self) -> bool:
        with self._lock, suppress(BlockingIOError):
            while self._queue >= 0:
                events = InotifyFD._parse_event_buffer(os.read(self._queue, 1 << 16))
                if paths := [path for watch, mask, _, name in events if (path := self._path(watch, mask, name))]:
                    self.report(paths)
        return self.health == "watching"

    def close(self) -> None:
        if self._queue >= 0:
            os.eventfd_write(self._stop, 1)
            self._thread.join()
            with self._lock:
                os.close(self._stop)
                os.close(self._queue)
                self._queue, self.health = -1, "off"

    def _path(self, watch: WatchDescriptor, mask: int, name: bytes) -> str | None:
        if mask & Event.IN_Q_OVERFLOW:
            return self.root
        folder = self._folders.pop(watch, None) if mask & Event.IN_IGNORED else self._folders.get(watch)
        return os.path.join(folder, os.fsdecode(name)) if folder and name else folder

    def _listen(self) -> None:
        poller = select.poll()
        poller.register(self._queue, select.POLLIN)
        poller.register(self._stop, select.POLLIN)
        try:
            while all(descriptor != self._stop for descriptor, _ in poller.poll()):
                self.flush()
        except Exception as error:
            self.fall_back_to_polling(f"the watcher stopped ({error!r})")
            self.report([self.root])
