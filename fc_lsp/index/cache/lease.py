"""Which of the processes that need an index builds it. The others follow, by reading what the builder saves.

The system frees a dead builder's lock. A stopped one keeps it, so a builder also shows signs of life, and followers
that see none move on to the next lock. A lease only saves work: two builders at once do no harm.
"""

import itertools
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from fc_lsp import storage

if TYPE_CHECKING:
    from filelock import BaseFileLock

_BEAT_SECONDS = 0.25
_SILENCE_SECONDS = 2.5

# What followers tell the builder: that they want to see its progress, and that a user waits for its end.
Interest = Literal["followed", "awaited"]


class Lease:
    def __init__(self, folder: Path, name: str) -> None:
        self._folder, self._name = folder, name
        self._held: tuple[BaseFileLock, threading.Event] | None = None
        self._beats: dict[int, tuple[float, float]] = {}  # For each lock, its last beat and when that was first seen.

    @property
    def is_held(self) -> bool:
        return self._held is not None

    def may_build(self) -> bool:
        """Takes the lease if it is free. Where the cache cannot be written, everyone builds alone."""
        try:
            return self.is_held or self._acquire()
        except (OSError, NotImplementedError):
            return True

    def release(self) -> None:
        if self._held:
            (lock, released), self._held = self._held, None
            released.set()
            lock.release()

    def show(self, interest: Interest) -> None:
        self._touch(interest)

    def is_shown(self, interest: Interest) -> bool:
        return abs(time.time() - self._touched(interest)) < _SILENCE_SECONDS

    def _acquire(self) -> bool:
        from filelock import FileLock, Timeout

        storage.make_private_dir(self._folder)
        for number in itertools.count():
            lock = FileLock(self._file(f"{number}.lock"), mode=0o600, thread_local=False)
            with suppress(Timeout):
                lock.acquire(blocking=False)
                self._held, self._beats = (lock, threading.Event()), {}
                threading.Thread(target=self._beat, args=(number, self._held[1]), name="lease", daemon=True).start()
                break
            if self._is_beating(number):
                break
        return self.is_held

    def _beat(self, number: int, released: threading.Event) -> None:
        self._touch(f"{number}.beat")
        while not released.wait(_BEAT_SECONDS):
            self._touch(f"{number}.beat")

    def _is_beating(self, number: int) -> bool:
        beat, now = self._touched(f"{number}.beat"), time.monotonic()
        if number not in self._beats or self._beats[number][0] != beat:
            self._beats[number] = (beat, now)
        return now - self._beats[number][1] < _SILENCE_SECONDS

    def _file(self, suffix: str) -> Path:
        return self._folder / f"{self._name}.{suffix}"

    def _touch(self, suffix: str) -> None:
        with suppress(OSError):
            self._file(suffix).touch(mode=0o600)

    def _touched(self, suffix: str) -> float:
        try:
            return self._file(suffix).stat().st_mtime
        except OSError:
            return 0
