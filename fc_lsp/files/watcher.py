"""Tells which paths may have changed. An event only names a path: the disk decides what is true."""

import sys
from collections.abc import Callable
from typing import Literal

Health = Literal["watching", "polling", "off"]


class Watcher:
    """Watches nothing, for a command that looks once. Subclasses report absolute paths; the root means any."""

    def __init__(self, root: str, report: Callable[[list[str]], None]) -> None:
        self.root = root
        self.report = report
        self.health: Health = "off"
        self.problem = ""

    def add(self, folder: str) -> None:
        """Watch the entries of a folder."""

    def remove(self, folder: str) -> None:
        """Stop watching a folder."""

    def flush(self) -> bool:
        """Report every change made before now. False if only a scan can tell."""
        return True

    def close(self) -> None:
        """Release the watches."""

    def fall_back_to_polling(self, problem: str) -> None:
        self.health, self.problem = "polling", problem


def start_watcher(root: str, report: Callable[[list[str]], None]) -> Watcher:
    if sys.platform == "linux":
        from fc_lsp.files.watcher_inotify import InotifyWatcher

        return InotifyWatcher(root, report)
    from fc_lsp.files.watcher_recursive import RecursiveWatcher

    return RecursiveWatcher(root, report)
