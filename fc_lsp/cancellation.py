"""Work that starts on the event loop, moves to a thread if it proves slow, and stops when its request is cancelled."""

import asyncio
import threading
import time
from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import suppress
from contextvars import ContextVar, copy_context
from typing import TypeVar

# Nearly every search ends within this, and is spared the two thread switches.
_ON_LOOP_SECONDS = 0.025

Result = TypeVar("Result")
_must_stop: ContextVar[Callable[[], bool]] = ContextVar("must_stop", default=lambda: False)
_is_on_loop = ContextVar("is_on_loop", default=False)


class _Stopped(BaseException):
    """Not an `Exception`, so that no handler on the way takes it for a fault."""


def checkpoint() -> None:
    """Call this between stages and in long loops, at points where the work can be abandoned."""
    if _must_stop.get()():
        raise _Stopped


def leave_loop() -> None:
    """Call this before waiting for anything."""
    if _is_on_loop.get():
        raise _Stopped


async def run_cancellably(work: Callable[[], Result], *, slow: bool = False, threads: Executor | None = None) -> Result:
    """Work that overstays on the loop starts again on a thread, so it must be safe to repeat. `slow` starts there."""
    if not slow:
        deadline = time.monotonic() + _ON_LOOP_SECONDS
        context = copy_context()
        context.run(_is_on_loop.set, True)
        with suppress(_Stopped):
            return context.run(run_until, lambda: time.monotonic() > deadline, work)
    cancelled = threading.Event()
    try:
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(threads, run_until, cancelled.is_set, work)
    finally:
        cancelled.set()


def run_until(must_stop: Callable[[], bool], work: Callable[[], Result]) -> Result:
    """Each checkpoint in the work asks `must_stop`, which may also raise an error of its own."""
    context = copy_context()
    context.run(_must_stop.set, must_stop)
    return context.run(work)
