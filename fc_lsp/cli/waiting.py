"""Progress bars on standard error, shown only on a terminal and only for a long wait."""

import asyncio
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

from fc_lsp.embedding.model_source import ModelSource
from fc_lsp.engine import Engine

_QUIET_SECONDS = 0.7
_REFRESH_SECONDS = 0.1


def _bar(**options: Any) -> Any:
    from tqdm import tqdm

    tqdm.set_lock(threading.RLock())  # Its own lock would start a helper process.
    return tqdm(file=sys.stderr, leave=False, **options)


def await_model(models: ModelSource[Any], noun: str = "model") -> None:
    """A command is too short-lived to download in the background."""
    bar = None
    while not models.has_settled(_REFRESH_SECONDS):
        if models.downloaded_bytes and sys.stderr.isatty():
            bar = bar if bar is not None else _bar(desc=f"Downloading the {noun}", unit="B", unit_scale=True)
            bar.update(models.downloaded_bytes - bar.n)
    if bar is not None:
        bar.close()


@asynccontextmanager
async def index_progress(engine: Engine) -> AsyncIterator[None]:
    def pending() -> int:
        return sum(snapshot.pending for snapshot in engine.workspaces.snapshots())

    async def follow() -> None:
        total = 0
        started = asyncio.get_running_loop().time()
        while not pending() or asyncio.get_running_loop().time() - started < _QUIET_SECONDS:
            total = max(total, pending())
            await asyncio.sleep(_REFRESH_SECONDS)
        with _bar(desc="Indexing", total=max(total, pending()), unit=" files") as bar:
            while pending():
                bar.update(bar.total - pending() - bar.n)
                await asyncio.sleep(_REFRESH_SECONDS)

    task = asyncio.create_task(follow() if sys.stderr.isatty() else asyncio.sleep(0))
    try:
        yield
    finally:
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task
