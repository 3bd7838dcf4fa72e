"""Where fc-lsp keeps its own files, and how it writes them."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import platformdirs

_APP = "fc-lsp"


def cache_dir() -> Path:
    chosen = os.environ.get("FC_LSP_CACHE_DIR")
    return Path(chosen).expanduser().absolute() if chosen else platformdirs.user_cache_path(_APP, appauthor=False)


def config_file() -> Path:
    return platformdirs.user_config_path(_APP, appauthor=False) / "config.toml"


def state_dir() -> Path:
    """For what must outlive `cache clear`, such as consent."""
    return platformdirs.user_state_path(_APP, appauthor=False)


def make_private_dir(folder: Path) -> None:
    """Create a folder and its missing parents, each open to its owner only."""
    if not folder.parent.exists():
        make_private_dir(folder.parent)
    folder.mkdir(mode=0o700, exist_ok=True)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write an owner-only file that appears whole or not at all."""
    make_private_dir(path.parent)
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.", suffix=".tmp")
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
        os.replace(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)
