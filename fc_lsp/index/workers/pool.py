"""Runs jobs in worker processes: one lane for edits, and a lane for each core for bulk work."""

import logging
import os
import pickle
import sys
import threading
from collections import deque
from collections.abc import Callable, Hashable
from contextlib import suppress

from fc_lsp.embedding.model import Model
from fc_lsp.files.reading import UNTRUSTED
from fc_lsp.files.reasons import Reason
from fc_lsp.index.build.vectors import word_vectors
from fc_lsp.index.workers.jobs import Job, Outcome, Record
from fc_lsp.index.workers.launch import start_worker
from fc_lsp.processes import BROKEN, Worker, send, usable_cores

log = logging.getLogger(__name__)

# Edits come in bursts, and a worker takes a quarter of a second to start.
_LINGER_SECONDS = 30
# Each takes about 100 MB, and beyond this many the writer and the merges set the pace.
_MAX_BULK_WORKERS = 8
# A worker's start costs as much as indexing this much.
_BYTES_PER_WORKER = 1_000_000
_NICENESS = 10
# Loading the model would cost the first job 30 ms, and the worker 12 MB for as long as it lives.
_BORROWING_BYTES = 1_500_000
# A worker ends its own stuck parse. This is for one that the system has frozen.
_JOB_SECONDS = 120
_BLAMELESS_DEATHS = 3

Done = Callable[[Job, Outcome], None]


def core_count() -> int:
    return min(usable_cores(), _MAX_BULK_WORKERS)


class Pool:
    def __init__(self, warm: Worker | None = None) -> None:
        self._changed = threading.Condition()
        self._queues: dict[bool, deque[tuple[Job, Done, Model | None]]] = {False: deque(), True: deque()}
        self._lanes = {False: 0, True: 0}
        self._bulk_bytes = 0  # Submitted since the bulk lanes were last idle.
        self._workers: set[Worker] = {warm} if warm else set()
        self._nice: set[Worker] = set()
        self._dismissed: set[Worker] = set()
        self._waiting: set[Hashable] = set()
        self._spare = warm
        self._closed = False
        if warm:
            self.warm_up()

    def submit(self, job: Job, done: Done, model: Model | None = None) -> None:
        """`done` is called on another thread. `model` is the job's own, which a small job then need not load."""
        size = sum(task.size for task in job.tasks)
        job = job._replace(borrows_model=model is not None and not job.is_bulk and size < _BORROWING_BYTES)
        with self._changed:
            self._queues[job.is_bulk].append((job, done, model))
            if job.is_bulk:
                self._bulk_bytes = self._bulk_bytes * bool(self._lanes[True]) + size
            self._open_lane(job.is_bulk)
            self._changed.notify_all()

    def is_queued(self, number: int) -> bool:
        """Whether that job is in the edit lane and has not begun."""
        with self._changed:
            return any(job.number == number for job, *_ in self._queues[False])

    def warm_up(self) -> None:
        """Have a worker ready for the next edit."""
        with self._changed:
            if self._spare is None and not self._lanes[False] and not self._closed:
                with suppress(OSError):
                    self._spare = self._take_worker()
            self._open_lane(False)

    @property
    def is_awaited(self) -> bool:
        return bool(self._waiting)

    def set_waiting(self, who: Hashable, is_waiting: bool) -> None:
        """Bulk work gives way to the user's other programs only while nobody waits for it."""
        with self._changed:
            if not is_waiting:
                self._waiting.discard(who)
                return
            self._waiting.add(who)
            while self._nice:
                worker = self._nice.pop()
                if not _set_niceness(worker, 0):
                    # Few users may raise a priority again, so a new worker takes over the job.
                    self._dismissed.add(worker)
                    worker.kill()

    def withdraw(self, root: str) -> None:
        """Forget a folder's jobs that have not begun."""
        with self._changed:
            for is_bulk, queue in self._queues.items():
                self._queues[is_bulk] = deque(entry for entry in queue if entry[0].root != root)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
            workers = list(self._workers)
        for worker in workers:
            worker.kill()
            worker.wait()

    def _open_lane(self, is_bulk: bool) -> None:
        wanted = min(core_count(), 2 + self._bulk_bytes // _BYTES_PER_WORKER) if is_bulk else 1
        if self._lanes[is_bulk] < wanted:
            threading.Thread(target=self._serve, args=(is_bulk,), name="index-lane", daemon=True).start()
            self._lanes[is_bulk] += 1

    def _serve(self, is_bulk: bool) -> None:
        """A bulk lane keeps its worker, which may be nice. The edit lane leaves its as the spare."""
        worker = None
        while True:
            with self._changed:
                if not is_bulk:
                    self._spare, worker = worker or self._spare, None
                    self._changed.wait_for(lambda: self._queues[False] or self._closed, _LINGER_SECONDS)
                    worker, self._spare = self._spare, None
                if self._closed or not self._queues[is_bulk]:
                    self._lanes[is_bulk] -= 1
                    break
                job, done, model = self._queues[is_bulk].popleft()
            worker, outcome = self._run(worker, job, model)
            done(job, outcome)
            del job, outcome
        self._retire(worker)

    def _run(self, worker: Worker | None, job: Job, model: Model | None) -> tuple[Worker | None, Outcome]:
        """After a death the job runs again, and a file that kills a worker is then indexed without its grammar."""
        tasks, deaths = list(job.tasks), 0
        while deaths < _BLAMELESS_DEATHS and not self._closed:
            announced: list[int] = []
            try:
                worker = worker or self._take_worker()
                if job.is_bulk:
                    self._give_way(worker)
                return worker, _exchange(worker, job._replace(tasks=tasks, announce=deaths > 0), model, announced)
            except BROKEN:
                was_dismissed = self._retire(worker)
                worker = None
            if was_dismissed:
                continue
            if announced and announced[-1] >= 0 and tasks[announced[-1]].use_grammar:
                log.warning("The grammar failed on %r; indexing it by lines", tasks[announced[-1]].path)
                tasks[announced[-1]] = tasks[announced[-1]]._replace(use_grammar=False)
            else:
                deaths += 1
        return None, Outcome([Record(UNTRUSTED, 0, False, Reason.FAILED)] * len(tasks), None)

    def _give_way(self, worker: Worker) -> None:
        with self._changed:
            if not self._waiting and _set_niceness(worker, _NICENESS):
                self._nice.add(worker)

    def _take_worker(self) -> Worker:
        with self._changed:
            if self._closed:
                raise OSError("the pool is closed")
            worker, self._spare = self._spare or start_worker(), None
            self._workers.add(worker)
            return worker

    def _retire(self, worker: Worker | None) -> bool:
        """Returns whether the pool had already ended it, for being nice."""
        if worker is None:
            return False
        with self._changed:
            was_dismissed = worker in self._dismissed
            for group in (self._nice, self._dismissed):
                group.discard(worker)
        worker.kill()
        with suppress(OSError), worker:
            self._workers.discard(worker)
        return was_dismissed


def _set_niceness(worker: Worker, above_ours: int) -> bool:
    if sys.platform != "win32":
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, worker.pid, os.getpriority(os.PRIO_PROCESS, 0) + above_ours)
            return True
    return False


def _exchange(worker: Worker, job: Job, model: Model | None, announced: list[int]) -> Outcome:
    assert worker.stdout is not None
    deadline = threading.Timer(_JOB_SECONDS, worker.kill)
    deadline.daemon = True
    deadline.start()
    try:
        send(worker.stdin, job)
        while not isinstance(reply := pickle.load(worker.stdout), Outcome):
            if model and isinstance(reply, list):
                send(worker.stdin, word_vectors(model, reply))
            else:
                announced.append(reply)
        return reply
    finally:
        deadline.cancel()
