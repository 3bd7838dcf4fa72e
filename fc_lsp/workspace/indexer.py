"""Decides which files and buffers need indexing, hands them to the workers in batches, and takes in the results."""

import itertools
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from fc_lsp.embedding.model import Model
from fc_lsp.files.languages import Languages
from fc_lsp.files.reading import UNTRUSTED, FileText, Limits, digest_of, read_source, stamp_of
from fc_lsp.files.reasons import Reason
from fc_lsp.index.segment import Segment
from fc_lsp.index.segment_set import SegmentSet
from fc_lsp.index.workers.jobs import Job, Outcome, Record, Task
from fc_lsp.index.workers.pool import core_count
from fc_lsp.types import Tier

# Up to this much, one warm worker is done before more could start.
_BULK_BYTES = 1_500_000
_MIN_BATCH_BYTES = 250_000
_MAX_BATCH_BYTES = 3_000_000
# Opening a file costs about as much as indexing this many bytes.
_FILE_OVERHEAD_BYTES = 500
_RECENT_FILES = 100
# A smaller buffer is indexed in full in a few milliseconds.
_DRAFT_BYTES = 30_000
# Refusals that a file's text does not settle.
_NOT_BY_TEXT = (Reason.FAILED, Reason.UNREADABLE, Reason.SPECIAL, Reason.TOO_LARGE)

_job_numbers = itertools.count()


class Change(NamedTuple):
    task: Task
    modified: float
    stamp: int


class Indexer:
    """One set of segments and the work under way for it."""

    def __init__(
        self,
        files: SegmentSet,
        limits: Limits,
        tier: Tier,
        languages: Languages,
        submit: Callable[["Indexer", Job], None],
        is_queued: Callable[[int], bool],
    ) -> None:
        self.files = files
        self.pending: dict[str, tuple[int, ...]] = {}  # For each file, the jobs whose results count, oldest first.
        self.running: dict[int, Job] = {}
        self.held_back: dict[str, Change] = {}  # Files that another process may have indexed, or be indexing.
        self.model: Model | None = None
        self._root = files.root
        self._limits = limits
        self._tier, self._languages = tier, languages
        self._submit, self._is_queued = submit, is_queued
        self._outdated: set[str] = set()
        self._drafts: set[str] = set()  # Buffers that have yet to be indexed in full.
        self._distrusted: set[str] = set()  # Outdated at the user's word, so no other process is asked for them.

    @property
    def waiting_files(self) -> int:
        return len(self.pending) + len(self.held_back)

    @property
    def has_quick_work(self) -> bool:
        return any(not job.is_bulk for job in self.running.values())

    @property
    def has_bulk_work(self) -> bool:
        return bool(self.held_back) or any(job.is_bulk for job in self.running.values())

    @property
    def lacks_files(self) -> bool:
        """Whether a search that does not wait would miss more than one edit."""
        return self.has_bulk_work or any(len(job.tasks) > 1 for job in self.running.values())

    def digest(self, path: str) -> int | None:
        """Of the text that was last read, unless the file is to be indexed again."""
        is_due = path in self.pending or path in self.held_back or path in self._outdated or path in self._drafts
        record = None if is_due else self.files.record(path)
        return record.digest if record else None

    def expected_digest(self, path: str) -> int | None:
        """Of the text that a buffer will be indexed with once the jobs under way are done."""
        if path in self._drafts:
            return None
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
        self._distrusted.update(path for path in self.files.paths() if path.startswith(prefix))
        self._outdated |= self._distrusted

    def remove(self, paths: Collection[str]) -> None:
        self.files.remove(paths)
        self._outdated.difference_update(paths)
        self._drafts.difference_update(paths)
        self._distrusted.difference_update(paths)
        for path in paths:
            self.pending.pop(path, None)
            self.held_back.pop(path, None)

    def check_files(self, files: Iterable[tuple[str, str]], urgent: bool, is_first_look: bool = False) -> int:
        """Index those of the files, given with their languages, that may have changed. Returns how many.

        Changes that other processes are likely to meet too are held back instead.
        """
        changes, base = [], os.path.join(self._root, "")
        outdated, pending = self._outdated, self.pending
        known_stamp = self.files.stamps().get if is_first_look else self.files.stamp
        for path, language in files:
            # A job that has not begun will read the change. Another would only lengthen the queue.
            if path in pending and path not in outdated and self._is_queued(pending[path][-1]):
                continue
            try:
                status = os.lstat(base + path)
            except OSError:
                changes.append(Change(self._task(path, language, 0), 0, UNTRUSTED))
                continue
            if path in outdated or path in pending or path in self.held_back or known_stamp(path) != stamp_of(status):
                size = min(status.st_size, self._limits.max_file_bytes)
                changes.append(Change(self._task(path, language, size), status.st_mtime, stamp_of(status)))
        by_path = {change.task.path: change for change in changes}
        is_much = is_first_look or sum(_cost(change.task) for change in changes) > _BULK_BYTES
        if is_much and not urgent and self._distrusted.isdisjoint(by_path):
            self.held_back |= by_path
            for path in pending.keys() & by_path.keys():
                del pending[path]
        else:
            self._distrusted.difference_update(by_path)
            self._index(changes, urgent)
        return len(changes)

    def start_held_back(self) -> None:
        self._index(list(self.held_back.values()), urgent=False)

    def adopt(self, saved: SegmentSet) -> None:
        """Take from the cache whatever is true of the files that are held back.

        Other files move to its new segments too, so that one process's merge serves all.
        """
        present = {each.segment for each in self.files.segments}
        for each in saved.segments:
            if self.model is None or each.segment.model == self.model.digest:
                paths = self.held_back.keys() & each.paths() if each.segment in present else each.paths()
                self._adopt(paths, saved, each.segment)
        self._adopt(self.held_back.keys() & saved.refused.keys(), saved, None)

    def count_matching(self, digests: Mapping[str, int]) -> int:
        """How many of those files are held back, and have that text."""
        return sum(path in self.held_back and digest_of(self._read(path).text) == digests[path] for path in digests)

    def index_buffers(self, buffers: Iterable[tuple[str, str, bytes]], in_haste: Collection[str]) -> None:
        tasks = [self._task(path, language, len(text))._replace(text=text) for path, language, text in buffers]
        self._drafts.difference_update(task.path for task in tasks)
        if len(tasks) == 1 and tasks[0].path in in_haste and tasks[0].size > _DRAFT_BYTES:
            tasks = [tasks[0]._replace(may_draft=True)]
            self._drafts.add(tasks[0].path)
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

    def _adopt(self, paths: Iterable[str], saved: SegmentSet, segment: Segment | None) -> None:
        records = {
            path: confirmed
            for path in paths
            if (found := saved.record(path)) and (confirmed := self._confirm(path, found))
        }
        self.files.put(records, segment)
        self._outdated.difference_update(records)
        for path in records:
            self.held_back.pop(path, None)

    def _confirm(self, path: str, record: Record) -> Record | None:
        """Another process's record, if it holds for the file here: by its stamp, or else by its text."""
        change = self.held_back.get(path)
        if record.stamp and record.stamp == (change.stamp if change else self.files.stamp(path)):
            return None if path in self.pending else record
        if change is None:
            return None
        file = self._read(path)
        holds = file.refusal == record.refusal if file.refusal else record.refusal not in _NOT_BY_TEXT
        if not holds or digest_of(file.text) != record.digest:
            return None
        return record._replace(stamp=file.stamp, verbatim=file.verbatim)

    def _read(self, path: str) -> FileText:
        return read_source(os.path.join(self._root, path), self._limits.max_file_bytes)

    def _index(self, changes: list[Change], urgent: bool) -> None:
        for change in changes:
            self.held_back.pop(change.task.path, None)
        total = sum(_cost(change.task) for change in changes)
        if urgent or total <= _BULK_BYTES:
            self._start([change.task for change in changes], is_bulk=False)
        else:
            for batch in _batches(changes, total):
                self._start(batch, is_bulk=True)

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
    for task, *_ in ordered:
        batch.append(task)
        size += _cost(task)
        if size >= min(ceiling, max(_MIN_BATCH_BYTES, remaining // shares)):
            yield batch
            remaining -= size
            batch, size, ceiling = [], 0, min(2 * ceiling, _MAX_BATCH_BYTES)
    yield batch
