"""Keeps a long-lived process no larger than what it holds."""

import ctypes
import sys


def return_freed_memory() -> None:
    """glibc would keep all that a build or a merge has freed."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
