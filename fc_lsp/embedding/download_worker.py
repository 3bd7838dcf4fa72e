"""Downloads one model in a process of its own, so that a server neither pauses nor grows for it."""

import io
import logging
import threading
from collections.abc import Callable
from functools import partial
from typing import Any

from huggingface_hub import constants, snapshot_download
from tqdm.auto import tqdm

from fc_lsp.processes import become_worker, listen

# The client reports progress after each block. With its own 10 MiB, a slow line looks stalled.
_BLOCK_BYTES = 8192
# How the hub answers a stranger who asks for a private or gated model.
_NEEDS_LOGIN = 401


def main() -> None:
    """Replies with counts of bytes, and last with the folder and the problem, one of which is empty."""
    reply, inbox = become_worker(), listen()
    constants.HF_HUB_DISABLE_TELEMETRY = True
    constants.HF_HUB_DISABLE_XET = True  # That transport has its own telemetry, and reports in large blocks.
    constants.DOWNLOAD_CHUNK_SIZE = _BLOCK_BYTES
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    for wanted, may_be_private in iter(inbox.get, None):
        try:
            reply((_fetch(wanted, may_be_private, reply), ""))
        except Exception as error:  # The client has no common base for its errors.
            reply(("", type(error).__name__))


def _fetch(wanted: dict[str, Any], may_be_private: bool, on_bytes: Callable[[int], None]) -> str:
    fetch = partial(snapshot_download, **wanted, tqdm_class=_silent_bar(on_bytes))
    try:
        return str(fetch(token=False))
    except Exception as error:
        if not (may_be_private and _asks_for_login(error)):
            raise
        return str(fetch())


def _asks_for_login(error: BaseException | None) -> bool:
    if error is None:
        return False
    status = getattr(getattr(error, "response", None), "status_code", None)
    return status == _NEEDS_LOGIN or _asks_for_login(error.__cause__)


def _silent_bar(on_bytes: Callable[[int], None]) -> Any:
    """A class of progress bar that draws nothing, and passes on its count."""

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


if __name__ == "__main__":
    main()
