"""Worker processes, which exchange pickled messages with their parent on standard input and output.

This imports little, so that a worker can warm up beside its parent's own imports.
"""

import gc
import math
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from queue import SimpleQueue
from typing import IO, Any

Worker = subprocess.Popen[bytes]
# What an exchange raises once the other end has gone.
BROKEN = (OSError, EOFError, ValueError, MemoryError, pickle.UnpicklingError)

_CPU_QUOTA = "/sys/fs/cgroup/cpu.max"
_END = object()


@cache
def usable_cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    # A container sees all of the machine's cores, and may use only some.
    with suppress(OSError, ValueError), open(_CPU_QUOTA, "rb") as file:
        quota, period = map(int, file.read().split())
        usable = min(usable, math.ceil(quota / period))
    return usable


@contextmanager
def importing() -> Iterator[None]:
    """Around the imports of a process's start, which make many objects that last, and so need never be swept."""
    usual = gc.get_threshold()
    gc.set_threshold(0)
    try:
        yield
    finally:
        gc.freeze()
        gc.set_threshold(*usual)


def launch(module: str) -> Worker:
    # -P keeps the current folder, which may be an untrusted repository, off the module path.
    return subprocess.Popen(
        [sys.executable, "-P", "-m", module],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        cwd=sys.prefix,
        env=os.environ | {"TOKENIZERS_PARALLELISM": "false"},
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def send(stream: IO[bytes] | None, message: object) -> None:
    assert stream is not None
    pickle.dump(message, stream, pickle.HIGHEST_PROTOCOL)
    stream.flush()


def messages(stream: IO[bytes] | None) -> Iterator[Any]:
    """Until the other end has gone."""
    assert stream is not None
    with suppress(*BROKEN):
        while True:
            yield pickle.load(stream)


class Channel:
    """The parent's end of a worker. Threads serve the pipes, so that a frozen worker blocks no caller."""

    def __init__(self, worker: Worker) -> None:
        self.worker = worker
        self._outgoing, self._incoming = SimpleQueue[object](), SimpleQueue[object]()
        for serve in (self._write, self._read):
            threading.Thread(target=serve, name="channel", daemon=True).start()

    def send(self, message: object) -> None:
        self._outgoing.put(message)

    def receive(self, seconds: float | None = None) -> Any:
        """Raises `queue.Empty` after that long, and `EOFError` once the worker has ended."""
        if (message := self._incoming.get(timeout=seconds)) is _END:
            self._incoming.put(_END)
            raise EOFError
        return message

    def _write(self) -> None:
        assert self.worker.stdin is not None
        with suppress(*BROKEN), self.worker.stdin:
            for message in iter(self._outgoing.get, _END):
                send(self.worker.stdin, message)

    def _read(self) -> None:
        assert self.worker.stdout is not None
        with self.worker.stdout:
            for message in messages(self.worker.stdout):
                self._incoming.put(message)
        self.worker.kill()
        self.worker.wait()
        self._outgoing.put(_END)
        self._incoming.put(_END)


def become_worker() -> Callable[[object], None]:
    """Returns what sends a reply. Whatever a library prints then goes to standard error."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    return partial(_reply, replies)


def listen() -> "SimpleQueue[Any]":
    """The parent's messages as they arrive. However busy it is, the worker ends as soon as its parent does."""

    def read() -> None:
        for message in messages(requests):
            inbox.put(message)
        os._exit(0)

    # On Windows, a library that looks at standard input as it loads would hang while a thread waits there.
    requests = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    inbox = SimpleQueue[Any]()
    threading.Thread(target=read, daemon=True).start()
    return inbox


def _reply(replies: IO[bytes], message: object) -> None:
    try:
        send(replies, message)
    except OSError:
        os._exit(0)
