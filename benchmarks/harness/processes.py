"""Memory and CPU time of a server and its children."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

import psutil

from benchmarks.harness.client import Client

T = TypeVar("T")


def each_process(client: Client, read: Callable[[psutil.Process], T]) -> list[T]:
    """One reading of the server, then one of each child that is still there."""
    server, readings = psutil.Process(client.process.pid), []
    for process in [server, *server.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            readings.append(read(process))
    return readings


def memory_mb(client: Client) -> float:
    """The sum of PSS, which counts a shared page once. Systems without PSS give private memory."""
    readings = each_process(client, psutil.Process.memory_full_info)
    return sum(getattr(reading, "pss", reading.uss) for reading in readings) / 1e6


def cpu_seconds(client: Client) -> float:
    """User and system time, with that of the children that have ended."""
    return sum(each_process(client, lambda process: sum(process.cpu_times()[:4])))


@contextmanager
def memory_samples(client: Client) -> Iterator[list[float]]:
    samples: list[float] = []
    done = threading.Event()

    def watch() -> None:
        pause = 0.0
        while not done.wait(pause):
            began = time.thread_time()
            samples.append(memory_mb(client))
            # Reading PSS walks the page tables. Keep that under a tenth of a core.
            pause = max(0.02, 10 * (time.thread_time() - began))

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield samples
    finally:
        done.set()
        watcher.join()
    samples.append(memory_mb(client))
