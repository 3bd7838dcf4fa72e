"""One remote search at a time per user, across processes, and none for a while after the service ran dry."""

import asyncio
import math
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from fc_lsp import storage
from fc_lsp.deep.codes import RemoteCode, RemoteError

COOLDOWN_SECONDS = 30
_MAX_COOLDOWN_SECONDS = 15 * 60
_POLL_SECONDS = 0.05


class _Cooldown(msgspec.Struct):
    url: str
    since: float
    until: float


@asynccontextmanager
async def admitted(url: str, on_wait: Callable[[], None]) -> AsyncIterator[None]:
    lock = FileLock(storage.state_dir() / "remote.lock", mode=0o600, thread_local=False)
    if not _try_acquire(lock):
        on_wait()
        while not _try_acquire(lock):
            await asyncio.sleep(_POLL_SECONDS)
    try:
        _refuse_during_cooldown(url)
        yield
    except RemoteError as error:
        if error.out_of_capacity:
            _start_cooldown(url, error.retry_after or 0)
        raise
    finally:
        lock.release()


def _try_acquire(lock: FileLock) -> bool:
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return False
    except OSError:
        raise RemoteError(RemoteCode.FC_REMOTE_LOCK_FAILED) from None
    return True


def _cooldown_file() -> Path:
    return storage.state_dir() / "cooldown.json"


def _refuse_during_cooldown(url: str) -> None:
    with suppress(OSError, ValueError):
        cooldown, now = msgspec.json.decode(_cooldown_file().read_bytes(), type=_Cooldown), time.time()
        if cooldown.url == url and cooldown.since <= now < cooldown.until:
            raise RemoteError(RemoteCode.FC_REMOTE_COOLDOWN, numbers={"seconds": math.ceil(cooldown.until - now)})


def _start_cooldown(url: str, asked_seconds: float) -> None:
    now = time.time()
    seconds = min(max(asked_seconds, COOLDOWN_SECONDS), _MAX_COOLDOWN_SECONDS)
    with suppress(OSError), storage.replacing(_cooldown_file()) as file:
        file.write(msgspec.json.encode(_Cooldown(url, now, now + seconds)))
