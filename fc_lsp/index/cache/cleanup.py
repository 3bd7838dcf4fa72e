"""Dropping what the cache no longer needs."""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from fc_lsp.index.cache.folder import ROOT_FILE, workspace_dir, workspaces_dir

_UNUSED_SECONDS = 30 * 24 * 3600
_HASH = "[0-9a-f]" * 32


def size_of(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):
                total += os.lstat(os.path.join(parent, name)).st_size
    return total


def garbage() -> Iterator[tuple[Path, str]]:
    """The caches of vanished folders and the indexes that have long gone unused, each with a description."""
    # FC_LSP_CACHE_DIR may be a folder that holds other things too.
    for folder in sorted(workspaces_dir().glob(_HASH + "/")):
        try:
            root = os.fsdecode((folder / ROOT_FILE).read_bytes())
        except OSError:
            yield folder, "an unknown folder"
            continue
        if not os.path.isdir(root):
            yield folder, f"{root} (gone)"
            continue
        for index in folder.glob("*/"):
            if time.time() - index.stat().st_mtime > _UNUSED_SECONDS:
                yield index, f"{root} (an index unused for 30 days)"


def drop(folder: Path) -> int:
    """Returns the bytes freed. A running server keeps what it has mapped, and writes it again when it next saves."""
    before = size_of(folder)
    shutil.rmtree(folder, ignore_errors=True)
    return max(0, before - size_of(folder))


def clear(root: str) -> int:
    return drop(workspace_dir(root))
