"""The Hugging Face hub and its cache. Only the download worker imports the hub's client, which is slow and large."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from fc_lsp.embedding.model import ModelError
from fc_lsp.processes import Channel, launch


def snapshots_folder(name: str) -> str:
    return os.path.join(_cache(), "--".join(("models", *name.split("/"))), "snapshots")


def cached_folder(name: str, revision: str | None, files: Sequence[str]) -> str | None:
    """The model's folder in the hub's cache, if that has any of the files."""
    snapshots = Path(snapshots_folder(name))
    with suppress(OSError, ValueError):
        folder = snapshots / (revision or (snapshots.parent / "refs/main").read_text())
        if any((folder / file).is_file() for file in files):
            return str(folder)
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
    from huggingface_hub import constants

    if constants.HF_HUB_OFFLINE:
        raise ModelError("HF_HUB_OFFLINE forbids its download")
    wanted = {"repo_id": name, "revision": revision, "allow_patterns": list(files), "force_download": again}
    channel = Channel(launch("fc_lsp.embedding.download_worker"))
    channel.send((wanted | {"cache_dir": _cache()}, may_be_private))
    try:
        while isinstance(reply := channel.receive(), int):
            on_bytes(reply)
    except EOFError:
        reply = "", "its worker ended"
    channel.worker.kill()
    folder, problem = reply
    if problem:
        raise ModelError(f"it could not be downloaded ({problem})")
    return str(folder)


def _cache() -> str:
    from huggingface_hub import constants

    return os.path.abspath(constants.HF_HUB_CACHE)
