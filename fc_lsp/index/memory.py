"""Keeps a long-lived process no larger than what it holds, where the C library is glibc."""

import ctypes
import sys

_M_ARENA_MAX = -8


def share_one_heap() -> None:
    """Threads take turns in Python, so a heap for each only strands freed memory."""
    _call("mallopt", _M_ARENA_MAX, 1)


def return_freed_memory() -> None:
    """All that a build or a merge has freed would otherwise stay with the process."""
    _call("malloc_trim", 0)


def _call(name: str, *arguments: int) -> None:
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)
