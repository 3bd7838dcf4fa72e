"""Reading a file, and telling whether it has changed."""

import os
import stat
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import xxhash

from fc_lsp import text as texts
from fc_lsp.files.reasons import Reason

# The stamp of something that must be read again to know whether it changed.
UNTRUSTED = 0

# A path may have become a link or a pipe since it was listed: follow neither, wait for neither.
_OPEN_FLAGS = os.O_RDONLY | sum(getattr(os, flag, 0) for flag in ("O_NOFOLLOW", "O_NONBLOCK", "O_BINARY"))
_REPLACEMENT = "\ufffd".encode()
_SECOND = 1_000_000_000
# On Windows, `st_ctime` is when the file was made.
_CHANGE_TIME = "st_mtime_ns" if sys.platform == "win32" else "st_ctime_ns"


class Limits(NamedTuple):
    max_file_bytes: int
    max_line_length: int


class FileText(NamedTuple):
    """A file's text as UTF-8 with LF line ends, or the reason that it has none."""

    text: bytes = b""
    stamp: int = UNTRUSTED
    verbatim: bool = False  # The file's bytes are exactly `text`, so offsets hold on disk.
    refusal: Reason | None = None
    is_garbled: bool = False  # It is not UTF-8, so some of its bytes were replaced.


def stamp_of(status: os.stat_result) -> int:
    """Differs after any change, even one that restores the size and the modification time."""
    return hash((status.st_size, status.st_mtime_ns, getattr(status, _CHANGE_TIME), status.st_ino)) or 1


def settled_stamp(status: os.stat_result) -> int:
    """The stamp, unless a second change within the file system's clock tick could still leave it the same."""
    changed = getattr(status, _CHANGE_TIME)
    tick = 2 * _SECOND if status.st_mtime_ns % _SECOND == 0 == changed % _SECOND else _SECOND // 50
    age = time.time_ns() - changed
    return UNTRUSTED if -tick < age < tick else stamp_of(status)


def digest_of(text: bytes) -> int:
    return xxhash.xxh3_64_intdigest(text)


@contextmanager
def _opened(path: str) -> Iterator[int]:
    descriptor = os.open(path, _OPEN_FLAGS)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def read_source(path: str, max_bytes: int, decode: Callable[[bytes], str] = texts.decode) -> FileText:
    try:
        with _opened(path) as descriptor:
            status = os.fstat(descriptor)
            stamp = settled_stamp(status)
            if not stat.S_ISREG(status.st_mode):
                return FileText(refusal=Reason.SPECIAL)
            if status.st_size > max_bytes:
                return FileText(stamp=stamp, refusal=Reason.TOO_LARGE)
            raw = os.read(descriptor, status.st_size)
    except OSError:
        return FileText(refusal=Reason.UNREADABLE)
    text = decode(raw).encode()
    verbatim = text == raw
    return FileText(text, stamp, verbatim, None, not verbatim and text.count(_REPLACEMENT) > raw.count(_REPLACEMENT))


def read_span(path: str, stamp: int, start: int, end: int) -> bytes | None:
    """Those bytes of a file, provided that it still has that stamp."""
    try:
        with _opened(path) as descriptor:
            os.lseek(descriptor, start, os.SEEK_SET)
            span = os.read(descriptor, end - start)
            return span if stamp_of(os.fstat(descriptor)) == stamp else None
    except OSError:
        return None
