"""Whether the last snapshot is good enough for a request, and if not, when one will be.

This is a state machine with no threads, no clock and no files. Anyone may note a change or add a waiter. The writer
takes turns: `take` hands it the changes that are due, and `settle` is told what it has published.
"""

import math
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from fc_lsp.types import Tier

# How long changes must have paused before the writer looks at them unasked, and how long it puts that off at most.
_TYPING_PAUSE_SECONDS = 0.3
_DISK_PAUSE_SECONDS = 0.03
_MAX_DISK_DELAY_SECONDS = 0.5
_DATA_PAUSE_SECONDS = 2
_MAX_DATA_DELAY_SECONDS = 30


class Phase(Enum):
    SCANNING = auto()  # Nothing is published yet.
    BUILDING = auto()  # The first build is not yet whole and saved.
    BUILT = auto()
    FAILED = auto()  # The writer has stopped. Its last snapshot answers until the folder is opened again.
    CLOSED = auto()


class Stage(Enum):
    """What a waiter is waiting for."""

    TURN = auto()  # The writer has yet to take the changes that came before it.
    CHECK = auto()  # It is finding out which files need indexing, and by whom.
    FILES = auto()
    BUFFERS = auto()  # A file that was indexed again may have stopped standing in for its open document.
    NOTHING = auto()


class Work(NamedTuple):
    """What one turn of the writer is to look at."""

    documents: set[str]  # Opened, edited or closed.
    drafted: set[str]  # Those of them that are taken in haste, and will be handed out again.
    saved: set[str]  # Known to have changed on disk.
    noticed: set[str]  # Named by the watcher.
    distrusted: set[str]  # Folders to index again, whatever their files' stamps say.
    tiers: frozenset[Tier]  # Every tier that has been asked for.


class Progress(NamedTuple):
    """What is still under way in a published snapshot. Jobs go by their numbers."""

    is_built: bool = False
    caught_up: frozenset[Tier] = frozenset()  # Loaded, with no file waiting to be indexed.
    buffer_jobs: frozenset[int] = frozenset()
    quick_jobs: frozenset[int] = frozenset()  # For a few files or buffers.
    bulk_jobs: Mapping[int, Tier] = {}
    followed: frozenset[Tier] = frozenset()  # Another process is building these.
    noticed_in_vain: bool = False  # None of the paths that the watcher named had to be indexed.


@dataclass(eq=False)
class _Waiter:
    release: Callable[[], None]
    wholly: bool = False
    tiers: Collection[Tier] = ()
    not_before: float = 0
    stage: Stage = Stage.TURN
    jobs: frozenset[int] = frozenset()  # Fixed on entering a stage, so that later changes cannot keep it waiting.

    def advance(self, progress: Progress) -> None:
        running = progress.quick_jobs.union(job for job, each in progress.bulk_jobs.items() if each in self.tiers)
        if self.stage is Stage.CHECK and progress.followed.isdisjoint(self.tiers):
            self.stage, self.jobs = Stage.FILES, running
        if self.stage is Stage.FILES and self.jobs.isdisjoint(running):
            self.stage, self.jobs = Stage.BUFFERS, progress.buffer_jobs
        if self.stage is Stage.BUFFERS and self.jobs.isdisjoint(running) and (progress.is_built or not self.tiers):
            self.stage = Stage.NOTHING


class _Backlog:
    """Paths that have been noted and not yet taken."""

    def __init__(self, pause: float = 0, max_delay: float = math.inf) -> None:
        self.paths: set[str] = set()
        self.due = self._deadline = math.inf
        self._pause, self._max_delay = pause, max_delay
        self._last_taken = self._not_before = -math.inf

    def note(self, paths: Iterable[str], now: float) -> None:
        self.paths.update(paths)
        self._deadline = min(self._deadline, now + self._max_delay)
        self.due = min(max(now + self._pause, self._not_before), self._deadline)

    def take(self, now: float, hurry: bool = False) -> set[str]:
        if self.due > now and not hurry:
            return set()
        taken, self.paths = self.paths, set()
        self.due = self._deadline = math.inf
        self._last_taken = now
        return taken

    def rest(self) -> None:
        """Let the next paths gather for as long as they may, counted from when the last were taken."""
        self._not_before = self._last_taken + self._max_delay


class Freshness:
    """Every request sees the edits that its editor made before it. One that waits `wholly` sees the disk too."""

    def __init__(self, tiers: Iterable[Tier], is_restart: bool = False) -> None:
        """A restart counts as an edit, so that even a request that does not wait sees its outcome."""
        self.phase = Phase.SCANNING
        self.documents = _Backlog(_TYPING_PAUSE_SECONDS)
        self._drafted = _Backlog(_TYPING_PAUSE_SECONDS)
        self.saved = _Backlog()
        self.noticed = _Backlog(_DISK_PAUSE_SECONDS, _MAX_DISK_DELAY_SECONDS)
        # Logs and other data may be written without end, and are seldom searched.
        self.noticed_data = _Backlog(_DATA_PAUSE_SECONDS, _MAX_DATA_DELAY_SECONDS)
        self.distrusted = _Backlog()
        self._tiers = frozenset(tiers)
        self._taken: Work | None = None  # Set during the writer's turn.
        self._progress = Progress()
        self._waiters: list[_Waiter] = []
        # Follows the edits of the last turn to have any.
        self._last_edit = _Waiter(lambda: None, stage=Stage.CHECK if is_restart else Stage.NOTHING)

    @property
    def has_ended(self) -> bool:
        return self.phase in (Phase.FAILED, Phase.CLOSED)

    @property
    def due(self) -> float:
        """When the writer next has something to take."""
        backlogs = (self.documents, self._drafted, self.saved, self.noticed, self.noticed_data, self.distrusted)
        waiting = (waiter.not_before for waiter in self._waiters if waiter.stage is Stage.TURN)
        return min(*(backlog.due for backlog in backlogs), *waiting)

    def use(self, tiers: Collection[Tier]) -> bool:
        """Returns whether any of them is asked for the first time, and so needs a turn of the writer."""
        is_new = not self._tiers.issuperset(tiers)
        self._tiers = self._tiers.union(tiers)
        return is_new

    def has_edits(self, in_full: bool = False) -> bool:
        """Whether the snapshot holds every edit. A draft will do for a request that does not wait wholly."""
        noted = self.documents.paths or self.saved.paths or self.distrusted.paths or (in_full and self._drafted.paths)
        indexing = self._last_edit.stage is not Stage.NOTHING or self._progress.buffer_jobs
        return self.has_ended or not (noted or indexing)

    def has_disk(self, tiers: Collection[Tier]) -> bool:
        """Whether the snapshot holds every change that the watcher has named, and all files of those tiers."""
        noted = self.noticed.paths or self.distrusted.paths or (self._taken and self._taken.noticed)
        if "data" in tiers:
            noted = noted or self.noticed_data.paths
        return self.has_ended or (
            self.phase is Phase.BUILT and not noted and self._progress.caught_up.issuperset(tiers)
        )

    def wait(self, release: Callable[[], None], tiers: Collection[Tier] | None, not_before: float = 0) -> None:
        """Call `release` once the edits so far are published; with `tiers`, all that `has_disk` asks for too."""
        if self.has_ended:
            release()
        else:
            self._waiters.append(_Waiter(release, tiers is not None, tiers or (), not_before))

    def take(self, now: float) -> Work:
        newcomers = [waiter for waiter in self._waiters if waiter.stage is Stage.TURN and waiter.not_before <= now]
        for waiter in newcomers:
            waiter.stage = Stage.CHECK
        wholly = any(waiter.wholly for waiter in newcomers)
        wants_data = any("data" in waiter.tiers for waiter in newcomers)
        in_full = self.documents.take(now, hurry=wholly)
        if drafted := self.documents.take(now, hurry=bool(newcomers)):
            self._drafted.note(drafted, now)
        self._taken = work = Work(
            in_full | drafted | self._drafted.take(now, hurry=wholly or bool(in_full)),
            drafted,
            self.saved.take(now),
            self.noticed.take(now, hurry=wholly) | self.noticed_data.take(now, hurry=wants_data),
            self.distrusted.take(now),
            self._tiers,
        )
        if work.documents or work.saved or work.distrusted:
            self._last_edit.stage = Stage.CHECK
        if work.distrusted:
            self._progress = self._progress._replace(caught_up=frozenset())
        return work

    def settle(self, progress: Progress) -> None:
        """The turn is over, and its snapshot is published."""
        if self.has_ended:
            return
        self.phase = Phase.BUILT if progress.is_built else Phase.BUILDING
        self._taken, self._progress = None, progress
        if progress.noticed_in_vain:
            # More of the kind will follow, from a build or a recorder, and each turn costs about the same.
            self.noticed.rest()
        self._last_edit.advance(progress)
        for waiter in list(self._waiters):
            waiter.advance(progress)
            if waiter.stage is Stage.NOTHING:
                self._waiters.remove(waiter)
                waiter.release()

    def end(self, phase: Phase) -> None:
        self.phase = phase
        while self._waiters:
            self._waiters.pop().release()
