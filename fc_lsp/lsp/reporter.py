"""Pushes the status to the client as it changes: `fc/statusChanged`, indexing progress, and each problem once."""

import asyncio
from typing import Any

from msgspec.structs import replace

from fc_lsp.engine import Engine
from fc_lsp.lsp.session import Progress, Session
from fc_lsp.notices import Code
from fc_lsp.present.status import as_json
from fc_lsp.workspace.status import Status

_INTERVAL_SECONDS = 0.1
_EDIT_SECONDS = 0.02


class Reporter:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._loop = asyncio.get_running_loop()
        self._changed = asyncio.Event()
        self._told: Status | None = None
        self._progress: Progress | None = None
        self._most_pending = self._percentage = 0
        self._quiet_until = 0.0

    def expect_edit(self) -> None:
        """An edit is indexed at once. Reporting its start and end would only hold up the search that follows it."""
        self._quiet_until = self._loop.time() + _EDIT_SECONDS

    def wake(self) -> None:
        """Safe from any thread."""
        if not self._changed.is_set():
            self._loop.call_soon_threadsafe(self._changed.set)

    def answer(self, status: Status) -> dict[str, Any]:
        """A client that is told `indexing` must hear when that ends."""
        if status.state == "indexing" and self._told and self._told.state == "ready":
            self._told = None
            self.wake()
        return self._as_json(status)

    async def run(self, engine: Engine) -> None:
        while True:
            self._changed.clear()
            status = engine.status()
            if status != self._told:
                self._told = status
                self._session.protocol.notify("fc/statusChanged", self._as_json(status))
                for notice in status.notices:
                    if notice.code not in self._session.lasting_notices:
                        self._session.lasting_notices.add(notice.code)
                        self._session.show(f"fc-lsp: {notice.message}")
                await self._show_progress(status)
            # A download reports every block.
            models = (status.model, status.refiner)
            is_downloading = any(each.state == "loading" and each.downloaded_bytes for each in models)
            await asyncio.sleep(_INTERVAL_SECONDS if is_downloading else 0)
            await self._changed.wait()
            await asyncio.sleep(self._quiet_until - self._loop.time())

    async def _show_progress(self, status: Status) -> None:
        pending = sum(folder.pending for folder in status.folders)
        working = status.model.state == "loading" or any(notice.code == Code.FC_INDEXING for notice in status.notices)
        if not working:
            if self._progress:
                self._progress.end()
            self._progress, self._most_pending, self._percentage = None, 0, 0
            return
        self._progress = self._progress or Progress(
            self._session.protocol, await self._session.new_progress_token(), "Indexing"
        )
        self._most_pending = max(self._most_pending, pending)
        if pending:
            done = self._most_pending - pending
            # LSP wants it to rise steadily, even when more work turns up.
            self._percentage = max(self._percentage, 100 * done // self._most_pending)
            self._progress.report(f"{done:,} of {self._most_pending:,} files", self._percentage)
        elif status.model.downloaded_bytes:
            self._progress.report(f"downloading the model: {status.model.downloaded_bytes / 1e6:.0f} MB")

    def _as_json(self, status: Status) -> dict[str, Any]:
        reword, file = self._session.reword, status.file
        file = file and replace(file, message=reword(file.message))
        result = as_json(replace(status, file=file, notices=list(self._session.reword_notices(status.notices))))
        for folder in result["folders"]:
            folder["uri"] = self._session.folder_uris.get(folder["path"], folder["uri"])
        return result
