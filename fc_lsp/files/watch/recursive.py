"""macOS and Windows, where one recursive watch covers a tree at no cost per folder."""

import os
import sys
from collections.abc import Callable

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

from fc_lsp.files.reading import stamp_of
from fc_lsp.files.watch.watcher import Watcher

_CHANGES: list[type[events.FileSystemEvent]] = [
    *(events.FileCreatedEvent, events.FileModifiedEvent, events.FileMovedEvent, events.FileDeletedEvent),
    *(events.DirCreatedEvent, events.DirMovedEvent, events.DirDeletedEvent, events.EventsLostEvent),
    # A change of permissions is not a modification to watchdog.
    events.FileAttribEvent,
]


class RecursiveWatcher(Watcher, events.FileSystemEventHandler):
    # These systems cannot be asked for the events that are still on their way, which take about 10 ms.
    lag_seconds = 0.05

    def __init__(self, root: str, report: Callable[[list[str]], None]) -> None:
        Watcher.__init__(self, root, report)
        self._observer: BaseObserver | None = None
        self._is_on_network = False
        self._file_stamps: dict[str, int | None] = {}

    def add(self, folder: str) -> None:
        """The root is added at each full scan, which is when a dead watch is replaced."""
        if problem := self.network_problem(folder):
            self.close()
            self.fall_back_to_polling(problem)
            self._is_on_network = True
        if folder != self.root or self._is_on_network or (not self.root_was_replaced() and self._is_alive()):
            return
        self.close()
        observer = _observer()
        try:
            observer.schedule(self, self.root, recursive=True, event_filter=_CHANGES)
            observer.start()
        except (FileNotFoundError, NotADirectoryError):
            self.health = "watching"  # The workspace looks out for a missing root itself.
        except OSError as error:
            self.fall_back_to_polling(f"the folder cannot be watched ({error.strerror or error})")
        else:
            self._observer, self.health, self.problem = observer, "watching", ""

    def add_file(self, location: str) -> None:
        """A watch on its folder, which is often the home folder, would cover all below. So each flush looks at it."""
        self._file_stamps[location] = _stamp(location)

    def remove(self, folder: str) -> None:
        if folder == self.root:
            self.close()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        lost = isinstance(event, events.EventsLostEvent)
        named = [self.root] if lost else [os.fsdecode(path) for path in (event.src_path, event.dest_path) if path]
        came_or_went = not isinstance(event, events.FileModifiedEvent | events.FileAttribEvent)
        if paths := [path for path in named if self.matters(path, came_or_went)]:
            self.report(paths)

    def flush(self) -> bool:
        for location, before in list(self._file_stamps.items()):
            if (stamp := _stamp(location)) != before:
                self._file_stamps[location] = stamp
                self.report([location])
        if self._observer is not None and (not self._is_alive() or self._identify_root() != self._root_identity):
            self.report([self.root])
        return self.health == "watching" and self._observer is not None

    def close(self) -> None:
        if self._observer is not None:
            self._observer.stop()
            self._observer = None

    def _is_alive(self) -> bool:
        observer = self._observer
        return observer is not None and observer.is_alive() and all(each.is_alive() for each in observer.emitters)


def _stamp(location: str) -> int | None:
    try:
        return stamp_of(os.lstat(location))
    except OSError:
        return None


def _observer() -> BaseObserver:
    if sys.platform == "win32":
        from watchdog.observers import winapi
        from watchdog.observers.read_directory_changes import WindowsApiObserver

        # By default, merely reading a file counts as a change.
        wanted = winapi.WATCHDOG_FILE_NOTIFY_FLAGS & ~winapi.FILE_NOTIFY_CHANGE_LAST_ACCESS
        return WindowsApiObserver(notify_filter=wanted)
    return Observer()
