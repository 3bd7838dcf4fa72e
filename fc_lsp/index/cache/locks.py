"""Marks a cache folder as in use for as long as a process lives. filelock has no lock that many can share."""

import os
import sys
from pathlib import Path
from typing import BinaryIO

_MARK = "in-use"


def mark_in_use(folder: Path) -> BinaryIO:
    """The mark lasts until the file is closed, however the process ends."""
    return _open_mark(folder, exclusive=False)


def is_in_use(folder: Path) -> bool:
    """Windows tells only by refusing to rename the folder."""
    try:
        _open_mark(folder, exclusive=True).close()
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def _open_mark(folder: Path, exclusive: bool) -> BinaryIO:
    file = os.fdopen(os.open(folder / _MARK, os.O_RDWR | (0 if exclusive else os.O_CREAT), 0o600), "rb")
    if sys.platform != "win32":
        import fcntl

        try:
            # An exclusive lock is only ever a glance, so waiting for one to end takes no time.
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB if exclusive else fcntl.LOCK_SH)
        except OSError:
            file.close()
            raise
    return file
