"""The Hugging Face hub and its cache. Its client is slow to import, so each function imports it when called."""

import io
import logging
import os
import threading
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from fc_lsp.embedding.model import ModelError

# The client reports progress after each block. With its own 10 MiB, a slow line looks stalled.
_BLOCK_BYTES = 8192
# How the hub answers a stranger who asks for a private or gated model.
_NEEDS_LOGIN = 401


def snapshots_folder(name: str) -> str:
    from huggingface_hub import constants

    return os.path.join(constants.HF_HUB_CACHE, "--".join(("models", *name.split("/"))), "snapshots")


def cached_folder(name: str, revision: str | None, files: Sequence[str]) -> str | None:
    """The model's folder in the hub's cache, if that has any of the files."""
    from huggingface_hub import try_to_load_from_cache

    for file in files:
        if isinstance(found := try_to_load_from_cache(name, file, revision=revision), str):
            return os.path.normpath(found[: -len(file)])
    return None


def download(
    name: str,
    revision: str | None,
    files: Sequence[str],
    *,
    again: bool,
    may_be_private: bool,
    on_bytes: Callable[[int], None],
) -> str:
    """Returns the model's folder. The user's token is sent only if the model may be private and the hub asks for it."""
    from huggingface_hub import constants, snapshot_download

    constants.HF_HUB_DISABLE_TELEMETRY = True
    constants.HF_HUB_DISABLE_XET = True  # That transport has its own telemetry, and reports in large blocks.
    constants.DOWNLOAD_CHUNK_SIZE = _BLOCK_BYTES
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    fetch = partial(
        snapshot_download,
        name,
        revision=revision,
        allow_patterns=list(files),
        force_download=again,
        tqdm_class=_silent_bar(on_bytes),
    )
    try:
        try:
            return str(fetch(token=False))
        except Exception as error:
            if not (may_be_private and _asks_for_login(error)):
                raise
            return str(fetch())
    except Exception as error:  # The client has no common base for its errors.
        raise ModelError(f"it could not be downloaded ({type(error).__name__})") from error


def _asks_for_login(error: BaseException | None) -> bool:
    if error is None:
        return False
    status = getattr(getattr(error, "response", None), "status_code", None)
    return status == _NEEDS_LOGIN or _asks_for_login(error.__cause__)


def _silent_bar(on_bytes: Callable[[int], None]) -> Any:
    """A class of progress bar that draws nothing, and passes on its count."""
    from tqdm.auto import tqdm

    class Bar(tqdm):  # type: ignore[type-arg]
        def __init__(self, *arguments: Any, **options: Any) -> None:
            options.pop("name", None)
            options.update(file=io.StringIO(), disable=False, mininterval=0, miniters=1)
            super().__init__(*arguments, **options)

        def display(self, msg: str | None = None, pos: int | None = None) -> None:
            if self.unit == "B":
                on_bytes(int(self.n))

    # Left alone, tqdm makes a lock for processes, and with it a helper process.
    Bar.set_lock(threading.RLock())
    return Bar
