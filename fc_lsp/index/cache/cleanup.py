"""Dropping what the cache no longer needs, and then the least recently used, until it is within its budget."""

import os
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from fc_lsp import storage
from fc_lsp.index.cache.folder import Index, indexes, workspace_dir, workspaces_dir
from fc_lsp.index.cache.locks import is_in_use
from fc_lsp.index.cache.version import FORMAT

_UNUSED_SECONDS = 30 * 24 * 3600
_FORMAT_IN_NAME = re.compile(r"(\d+)-\w+")


class Garbage(NamedTuple):
    folder: Path
    description: str
    size: int


def tidy(max_bytes: int) -> None:
    for each in garbage(max_bytes):
        drop(each.folder)


def garbage(max_bytes: int) -> Iterator[Garbage]:
    """An index that some process has open is never among it."""
    total = size_of(workspaces_dir()) + size_of(storage.cache_dir() / "models")
    reasons = [(index, _reason_to_drop(index)) for index in indexes()]
    for index, reason in sorted(reasons, key=lambda pair: (not pair[1], pair[0].last_used)):
        if (reason or total > max_bytes) and not is_in_use(index.folder):
            size = size_of(index.folder)
            total -= size
            cause = reason or "the least recently used, and over `max_cache_bytes`"
            yield Garbage(index.folder, f"{index.root or 'an unknown folder'} ({cause})", size)


def drop(index: Path) -> None:
    """The rename takes the index away at once, and fails on Windows while it is open."""
    doomed = index.with_suffix(".dropped")
    with suppress(OSError):
        if index != doomed:
            shutil.rmtree(doomed, ignore_errors=True)
            index.rename(doomed)
        shutil.rmtree(doomed, ignore_errors=True)
        rest = list(index.parent.iterdir())
        if not any(each.is_dir() for each in rest):
            for each in rest:
                each.unlink()
            index.parent.rmdir()


def clear(root: str) -> int:
    """Returns the bytes freed. A running server keeps what it has mapped, and writes it again when it next saves."""
    folder = workspace_dir(root)
    before = size_of(folder)
    shutil.rmtree(folder, ignore_errors=True)
    return max(0, before - size_of(folder))


def size_of(folder: str | Path) -> int:
    """A segment that two checkouts share counts for each."""
    total = 0
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            with suppress(OSError):
                is_folder = entry.is_dir(follow_symlinks=False)
                total += size_of(entry.path) if is_folder else entry.stat(follow_symlinks=False).st_size
    return total


def _reason_to_drop(index: Index) -> str:
    if not os.path.isdir(index.root):
        return "gone"
    # A newer format is left to the newer release that is evidently installed too.
    named = _FORMAT_IN_NAME.fullmatch(index.folder.name)
    if named is None or int(named[1]) < FORMAT:
        return "written by an older release"
    return "unused for 30 days" if time.time() - index.last_used > _UNUSED_SECONDS else ""
