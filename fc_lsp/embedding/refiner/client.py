"""The refiner as a search sees it: a function that compares texts, or answers None."""

import itertools
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from queue import Empty

from fc_lsp.cancellation import checkpoint, leave_loop
from fc_lsp.embedding.model import ModelError
from fc_lsp.embedding.model_source import ModelSource, ModelSpec
from fc_lsp.embedding.refiner.inspection import inspect
from fc_lsp.embedding.refiner.launch import VARIABLE, start_worker
from fc_lsp.embedding.refiner.messages import Failure, Job, Outcome
from fc_lsp.embedding.transformer import GRAPH_FILES, TOKENIZER_FILE, Closeness
from fc_lsp.processes import Channel, Worker

DEFAULT = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
FILES = (GRAPH_FILES[0], TOKENIZER_FILE)

_IDLE_SECONDS = 30
# A worker that says nothing for this long is taken for stuck. A cold disk makes its start slow.
_START_SECONDS = 20
_SILENT_SECONDS = 5
_CHECK_SECONDS = 0.002
_SEARCH_THREADS = 4
_CRASHES = (-signal.SIGSEGV, -signal.SIGILL, -signal.SIGABRT, -signal.SIGFPE)


class _Unusable(Exception):
    """The fault is not in the model's files."""


class Refiner:
    """Safe from any thread. `source` is `loaded` once the model is whole on disk, and its `model` is the folder.

    The worker starts with the first comparison, unless a `warm` one is given, and is ended when idle.
    """

    def __init__(self, on_change: Callable[[], None] = lambda: None, warm: Worker | None = None) -> None:
        spec = ModelSpec(VARIABLE, DEFAULT, FILES, self._open, REVISION, fallback_files=GRAPH_FILES[1:2])
        self.source = ModelSource(spec, on_change)
        # Searches that wait their turn here leave the usual threads to other requests.
        self.threads = ThreadPoolExecutor(_SEARCH_THREADS, "refined-search")
        self._channel = Channel(warm) if warm else None
        self._has_spoken = self._must_try = self._closed = False
        self._turn = threading.Lock()
        self._numbers = itertools.count(1)
        self._idle: threading.Timer | None = None

    def start(self, retry: bool = False) -> None:
        """`retry` tries a download even if one failed lately, and has the worker try the model."""
        self._must_try = retry
        self.source.start(retry)

    @property
    def may_answer(self) -> bool:
        return not self.source.has_looked_locally(0) or self.source.model is not None

    def compare(self, queries: Sequence[str], texts: Sequence[str]) -> Closeness | None:
        leave_loop()
        while not self.source.has_looked_locally(_CHECK_SECONDS):
            checkpoint()
        if (folder := self.source.model) is None:
            return None
        try:
            outcome = self._ask(folder, queries, texts)
        except (ModelError, _Unusable) as error:
            self.source.give_up(str(error))
            return None
        return outcome.closeness if outcome else None

    def close(self) -> None:
        self._closed = True
        self._end_worker()

    def _open(self, folder: str) -> str:
        inspect(folder)
        if self._must_try:
            if self._ask(folder) is None:
                raise _Unusable("its worker did not answer")
        elif channel := self._channel:
            channel.send(Job(0, folder))
        return folder

    def _ask(self, folder: str, queries: Sequence[str] = (), texts: Sequence[str] = ()) -> Outcome | None:
        """None if the worker was killed or is stuck, which says nothing against the next one."""
        with self._taking_turn():
            try:
                reply = self._exchange(self._live_channel(), Job(next(self._numbers), folder, queries, texts))
            except (OSError, EOFError):  # `TimeoutError` is one.
                reply = None
            if isinstance(reply, Outcome):
                return reply
            self._end_worker()
        if reply is None:
            return None
        raise (ModelError if reply.is_in_model else _Unusable)(reply.problem)

    def _exchange(self, channel: Channel, job: Job) -> Outcome | Failure:
        channel.send(job)
        try:
            while True:
                reply = _receive(channel, _SILENT_SECONDS if self._has_spoken else _START_SECONDS)
                self._has_spoken = True
                if isinstance(reply, Failure) or (isinstance(reply, Outcome) and reply.number == job.number):
                    return reply
        except EOFError:
            if not self._has_spoken and channel.worker.returncode in _CRASHES:
                return Failure("ONNX Runtime crashed while loading it", is_in_model=True)
            raise
        except BaseException:
            channel.send(None)
            raise

    @contextmanager
    def _taking_turn(self) -> Iterator[None]:
        while not self._turn.acquire(timeout=_CHECK_SECONDS):
            checkpoint()
        try:
            yield
        finally:
            if self._idle:
                self._idle.cancel()
            self._idle = threading.Timer(_IDLE_SECONDS, self._end_if_idle)
            self._idle.daemon = True
            self._idle.start()
            self._turn.release()

    def _live_channel(self) -> Channel:
        if self._closed:
            raise EOFError
        channel = self._channel
        if channel is None or channel.worker.poll() is not None:
            self._channel = channel = Channel(start_worker())
            self._has_spoken = False
        return channel

    def _end_if_idle(self) -> None:
        """A worker that chose the moment itself could end just as a job is sent."""
        with self._turn:
            if threading.current_thread() is self._idle:
                self._end_worker()

    def _end_worker(self) -> None:
        channel, self._channel = self._channel, None
        if channel:
            channel.worker.kill()
            channel.worker.wait()


def _receive(channel: Channel, seconds: float) -> object:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        checkpoint()
        with suppress(Empty):
            return channel.receive(_CHECK_SECONDS)
    raise TimeoutError
