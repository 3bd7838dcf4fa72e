"""Tells which paths may have changed. An event only names a path: the disk decides what is true."""

import os
import sys
from collections.abc import Callable
from typing import Literal

from fc_lsp.files.watch.mounts import network_mounts

Health = Literal["watching", "polling", "off"]


class Watcher:
    """Watches nothing, for a command that looks once. Subclasses report absolute paths; the root means any."""

    # How long a change may take to be reported, even after a flush.
    lag_seconds = 0.0

    def __init__(self, root: str, report: Callable[[list[str]], None]) -> None:
        self.root = root
        self.report = report
        self.health: Health = "off"
        self.problem = ""
        # Given a path, and whether it came or went rather than just changed.
        self.matters: Callable[[str, bool], bool] = lambda location, came_or_went: True
        self._root_identity = self._identify_root()
        self._network_mounts: dict[str, str] = {}

    def add(self, folder: str) -> None:
        """Watch the entries of a folder."""

    def add_file(self, location: str) -> None:
        """Watch a file that may lie anywhere. Its folder exists."""
        self.add(os.path.dirname(location))

    def remove(self, folder: str) -> None:
        """Stop watching a folder."""

    def flush(self) -> bool:
        """Report every change made before now, or within `lag_seconds`. False if only a scan can tell."""
        return True

    def close(self) -> None:
        """Release the watches."""

    def fall_back_to_polling(self, problem: str) -> None:
        self.health, self.problem = "polling", problem

    def network_problem(self, folder: str) -> str:
        """Why the folder must be polled, if it is the root or a mount point that another computer can change."""
        if folder == self.root:
            self._network_mounts = network_mounts(folder)
        kind = self._network_mounts.get(folder)
        return f"{folder} is on a network mount ({kind}), which does not report changes made elsewhere" if kind else ""

    def root_was_replaced(self) -> bool:
        """Since this was last asked. No event tells of a folder above the root being moved."""
        before, self._root_identity = self._root_identity, self._identify_root()
        return before != self._root_identity

    def _identify_root(self) -> tuple[int, int] | None:
        try:
            status = os.stat(self.root)
        except OSError:
            return None
        return status.st_dev, status.st_ino


def start_watcher(root: str, report: Callable[[list[str]], None]) -> Watcher:
    if sys.platform == "linux":
        from fc_lsp.files.watch.inotify import InotifyWatcher

        return InotifyWatcher(root, report)
    from fc_lsp.files.watch.recursive import RecursiveWatcher

    return RecursiveWatcher(root, report)
