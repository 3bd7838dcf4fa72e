"""Decides which files and buffers need indexing, hands them to the workers in batches, and takes in the results."""

import itertools
import os
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple

from fc_lsp.embedding.model import Model
from fc_lsp.files.languages import Languages
from fc_lsp.files.reading import Limits, digest_of, stamp_of
from fc_lsp.index.segment_set import SegmentSet
from fc_lsp.index.workers.jobs import Job, Outcome, Task
from fc_lsp.index.workers.pool import core_count
from fc_lsp.types import Tier

# Up to this much, one warm worker is done before more could start.
_BULK_BYTES = 1_500_000
_MIN_BATCH_BYTES = 250_000
_MAX_BATCH_BYTES = 3_000_000
# Opening a file costs about as much as indexing this many bytes.
_FILE_OVERHEAD_BYTES = 500
_RECENT_FILES = 100

_job_numbers = itertools.count()


class Change(NamedTuple):
    task: Task
    modified: float


class Indexer:
    """One set of segments and the work under way for it."""

    def __init__(
        self,
        root: str,
        limits: Limits,
        tier: Tier,
        languages: Languages,
        submit: Callable[["Indexer", Job], None],
        is_queued: Callable[[int], bool],
    ) -> None:
        self.files = SegmentSet(root)
        self.pending: dict[str, tuple[int, ...]] = {}  # For each file, the jobs whose results count, oldest first.
        self.running: dict[int, Job] = {}
        self.model: Model | None = None
        self._root = root
        self._limits = limits
        self._tier, self._languages = tier, languages
        self._submit, self._is_queued = submit, is_queued
        self._outdated: set[str] = set()

    @property
    def has_quick_work(self) -> bool:
        return any(not job.is_bulk for job in self.running.values())

    @property
    def has_bulk_work(self) -> bool:
        return any(job.is_bulk for job in self.running.values())

    @property
    def lacks_files(self) -> bool:
        """Whether a search that does not wait would miss more than one edit."""
        return any(job.is_bulk or len(job.tasks) > 1 for job in self.running.values())

    def digest(self, path: str) -> int | None:
        """Of the text that was last read, unless the file is to be indexed again."""
        record = None if path in self.pending or path in self._outdated else self.files.record(path)
        return record.digest if record else None

    def expected_digest(self, path: str) -> int | None:
        """Of the text that a buffer will be indexed with once the jobs under way are done."""
        if path not in self.pending or path in self._outdated:
            return self.digest(path)
        return next(
            digest_of(task.text or b"") for task in self.running[self.pending[path][-1]].tasks if task.path == path
        )

    def use_model(self, model: Model | None) -> set[str]:
        """Returns the files to check, since they lack its vectors. They are searched by their words meanwhile."""
        self.model = model
        self._outdated = self.files.built_without(model.digest) | self.pending.keys() if model else set()
        return set(self._outdated)

    def distrust(self, prefix: str) -> None:
        self._outdated.update(path for path in self.files.paths() if path.startswith(prefix))

    def remove(self, paths: Collection[str]) -> None:
        self.files.remove(paths)
        self._outdated.difference_update(paths)
        for path in paths:
            self.pending.pop(path, None)

    def check_files(self, files: Iterable[tuple[str, str]], urgent: bool) -> int:
        """Index those of the files, given with their languages, that may have changed. Returns how many."""
        changes, base = [], os.path.join(self._root, "")
        outdated, pending = self._outdated, self.pending
        for path, language in files:
            # A job that has not begun will read the change. Another would only lengthen the queue.
            if path in pending and path not in outdated and self._is_queued(pending[path][-1]):
                continue
            try:
                status = os.lstat(base + path)
            except OSError:
                changes.append(Change(self._task(path, language, 0), 0))
                continue
            if path in outdated or path in pending or self.files.stamp(path) != stamp_of(status):
                size = min(status.st_size, self._limits.max_file_bytes)
                changes.append(Change(self._task(path, language, size), status.st_mtime))
        total = sum(_cost(change.task) for change in changes)
        if urgent or total <= _BULK_BYTES:
            self._start([change.task for change in changes], is_bulk=False)
        else:
            for batch in _batches(changes, total):
                self._start(batch, is_bulk=True)
        return len(changes)

    def index_buffers(self, buffers: Iterable[tuple[str, str, bytes]]) -> None:
        tasks = [self._task(path, language, len(text))._replace(text=text) for path, language, text in buffers]
        self._start(tasks, is_bulk=False)

    def accept(self, job: Job, outcome: Outcome) -> None:
        """Results for files that are gone, or that a later job has overtaken, are dropped."""
        del self.running[job.number]
        tasks = zip(job.tasks, outcome.records, strict=True)
        records = {task.path: record for task, record in tasks if job.number in self.pending.get(task.path, ())}
        buffers = {task.path: task.text for task in job.tasks if task.text is not None}
        self.files.put(records, outcome.segment, buffers or None)
        for path in records:
            if later := tuple(number for number in self.pending.pop(path) if number > job.number):
                self.pending[path] = later
            else:
                self._outdated.discard(path)

    def _task(self, path: str, language: str, size: int) -> Task:
        known = None if path in self.files.refused else self.digest(path)
        return Task(path, language, self._languages.content(language), size, known)

    def _start(self, tasks: list[Task], is_bulk: bool) -> None:
        if tasks:
            model = (self.model.folder, self.model.digest) if self.model else None
            job = Job(next(_job_numbers), self._root, tasks, self._limits, model, is_bulk, self._tier)
            self.running[job.number] = job
            self.pending.update((task.path, (*self.pending.get(task.path, ()), job.number)) for task in tasks)
            self._submit(self, job)


def _cost(task: Task) -> int:
    return task.size + _FILE_OVERHEAD_BYTES


def _batches(changes: list[Change], remaining: int) -> Iterator[list[Task]]:
    """Recent files first, then neighbours together, as they share words.

    Batches start small, for early hits, and end small, so that the workers finish together.
    """
    changes.sort(key=lambda change: -change.modified)
    ordered = changes[:_RECENT_FILES] + sorted(changes[_RECENT_FILES:], key=lambda change: change.task.path)
    batch: list[Task] = []
    size, ceiling, shares = 0, 2 * _MIN_BATCH_BYTES, 2 * core_count()
    for task, _ in ordered:
        batch.append(task)
        size += _cost(task)
        if size >= min(ceiling, max(_MIN_BATCH_BYTES, remaining // shares)):
            yield batch
            remaining -= size
            batch, size, ceiling = [], 0, min(2 * ceiling, _MAX_BATCH_BYTES)
    yield batch
