"""The server's life: starting, following folders and documents, and exiting with the editor."""

import asyncio
import logging
import os
import signal
import sys
import threading
from collections.abc import Coroutine
from contextlib import suppress
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls import exceptions

from fc_lsp import __version__
from fc_lsp.engine import Engine
from fc_lsp.errors import UserError
from fc_lsp.files import git
from fc_lsp.files.buffers import Buffer
from fc_lsp.files.locations import path_of
from fc_lsp.live_settings import SECTION, LiveSettings
from fc_lsp.lsp import helix, transport
from fc_lsp.lsp import params as shapes
from fc_lsp.lsp.reporter import Reporter
from fc_lsp.lsp.requests import COMMANDS, RELATED_ACTION_KIND, Requests
from fc_lsp.lsp.session import Session
from fc_lsp.notices import Code
from fc_lsp.present.fields import parse
from fc_lsp.processes import Worker

log = logging.getLogger(__name__)

_PARENT_CHECK_SECONDS = 3


class Server:
    """Exists from `initialize` on."""

    def __init__(
        self,
        protocol: transport.Protocol,
        start: shapes.Initialize,
        settings: LiveSettings,
        worker: Worker | None,
    ) -> None:
        settings.start_with(start.initialization_options)
        self._settings = settings
        self._session = session = Session(protocol, start)
        self._reporter = Reporter(session)
        self._engine = Engine(
            settings.user, settings.current, watch=True, on_change=self._reporter.wake, warm_worker=worker
        )
        self._requests = requests = Requests(session, self._engine, self._reporter.wake)
        self._problems_shown: list[str] = []
        self._buffers: dict[str, Buffer] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        root = start.root_uri or (Path(start.root_path).absolute().as_uri() if start.root_path else None)
        # Helix gives only a path, its current folder, when the file that it has opened may lie elsewhere.
        self._guessed_root = root if session.is_helix and not (start.root_uri or start.workspace_folders) else None
        if not self._guessed_root:
            for uri in [folder.uri for folder in start.workspace_folders] or filter(None, [root]):
                self._add_folder(uri)
        protocol.handlers |= {
            "fc/search": requests.search,
            "fc/related": requests.related,
            "fc/uses": requests.uses,
            "fc/outline": requests.outline,
            "fc/consent": requests.consent,
            "fc/status": self._status,
            types.WORKSPACE_SYMBOL: requests.symbols,
            types.WORKSPACE_EXECUTE_COMMAND: requests.execute,
            types.TEXT_DOCUMENT_CODE_ACTION: requests.code_actions,
            types.INITIALIZED: self._initialized,
            types.TEXT_DOCUMENT_DID_OPEN: self._opened,
            types.TEXT_DOCUMENT_DID_CHANGE: self._changed,
            types.TEXT_DOCUMENT_DID_SAVE: self._saved,
            types.TEXT_DOCUMENT_DID_CLOSE: self._closed,
            types.WORKSPACE_DID_CHANGE_CONFIGURATION: self._configuration_changed,
            types.WORKSPACE_DID_CHANGE_WATCHED_FILES: self._files_changed,
            types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS: self._folders_changed,
            types.WINDOW_WORK_DONE_PROGRESS_CANCEL: lambda params: requests.cancel(
                parse(params, shapes.CancelProgress).token
            ),
        }

    def description(self) -> dict[str, Any]:
        capabilities: dict[str, Any] = {
            "positionEncoding": self._session.encoding,
            "textDocumentSync": {"openClose": True, "change": types.TextDocumentSyncKind.Incremental, "save": True},
            "executeCommandProvider": {"commands": COMMANDS, "workDoneProgress": True},
            "workspace": {"workspaceFolders": {"supported": True, "changeNotifications": True}},
            "experimental": {
                "fc": dict.fromkeys(("search", "related", "uses", "outline", "status", "consent", "rows"), True)
            },
        }
        if self._engine.settings.workspace_symbols:
            capabilities["workspaceSymbolProvider"] = True
            capabilities["codeActionProvider"] = (
                {"codeActionKinds": [RELATED_ACTION_KIND]} if self._session.takes_action_literals else True
            )
        return {"capabilities": capabilities, "serverInfo": {"name": "fc-lsp", "version": __version__}}

    async def close(self) -> None:
        self._requests.cancel()
        for task in self._tasks:
            task.cancel()
        await self._engine.close()

    def follow_settings_file(self) -> None:
        if self._settings.refresh():
            self._apply_settings()

    def _initialized(self, _: Any) -> None:
        self._show_setting_problems()
        self._in_background(self._reporter.run(self._engine))

    def _configuration_changed(self, params: Any) -> None:
        sent = shapes.dig(params, "settings")
        if sent is None and self._session.can("workspace", "configuration"):
            self._in_background(self._ask_for_settings())
        else:
            self._settings.change(sent)
            self._apply_settings()

    async def _ask_for_settings(self) -> None:
        match await self._session.ask(types.WORKSPACE_CONFIGURATION, {"items": [{"section": SECTION}]}):
            case [section]:
                self._settings.change({SECTION: section})
                self._apply_settings()

    def _apply_settings(self) -> None:
        if self._settings.current != self._engine.settings:
            # It may be sending what the new settings withhold.
            self._requests.deep.cancel()
        self._engine.configure(self._settings.user, self._settings.current)
        self._show_setting_problems()

    def _show_setting_problems(self) -> None:
        for problem in self._settings.problems:
            if problem not in self._problems_shown:
                self._session.show(f"fc-lsp: {Code.FC_BAD_SETTING}: {problem}")
        self._problems_shown = self._settings.problems

    async def _status(self, params: Any) -> dict[str, Any]:
        uri = parse(params, shapes.StatusParams).uri
        status = await self._engine.explain(self._requests.location_of(uri)) if uri else self._engine.status()
        return self._reporter.answer(status)

    def _add_folder(self, uri: str) -> None:
        if folder := path_of(uri):
            if self._session.is_helix and (wider := helix.folder_for(folder)) != folder:
                folder, uri = wider, Path(wider).as_uri()
            self._session.folder_uris[self._engine.add_folder(folder)] = uri

    def _folders_changed(self, params: Any) -> None:
        event = parse(params, shapes.FolderChangeParams).event
        for folder in filter(None, (path_of(each.uri) for each in event.removed)):
            self._engine.remove_folder(os.path.realpath(folder))
        for each in event.added:
            self._add_folder(each.uri)
        self._reporter.wake()

    def _location_of(self, uri: str) -> str | None:
        return self._session.location_of(uri, self._engine.workspaces)

    def _opened(self, params: Any) -> None:
        document = parse(params, shapes.DocumentParams).text_document
        if self._guessed_root and (location := path_of(document.uri)):
            top = git.repository_root(os.path.dirname(location))
            self._add_folder(Path(os.path.dirname(location)).as_uri() if top else self._guessed_root)
            self._guessed_root = None
        if location := self._location_of(document.uri):
            self._buffers[location] = buffer = Buffer(document.text)
            self._engine.set_buffer(location, buffer.text())

    def _changed(self, params: Any) -> None:
        change = parse(params, shapes.ChangeParams)
        location = self._location_of(change.text_document.uri)
        if location is None or location not in self._buffers:
            return
        for edit in change.content_changes:
            if edit.range is None:
                self._buffers[location] = Buffer(edit.text)
            else:
                start, end = ((each.line, each.character) for each in (edit.range.start, edit.range.end))
                self._buffers[location].replace(start, end, edit.text, self._session.encoding)
        self._reporter.expect_edit()
        self._engine.set_buffer(location, self._buffers[location].text())

    def _saved(self, params: Any) -> None:
        if location := path_of(parse(params, shapes.DocumentParams).text_document.uri):
            self._reporter.expect_edit()
            self._engine.file_changed(location)

    def _closed(self, params: Any) -> None:
        location = self._location_of(parse(params, shapes.DocumentParams).text_document.uri)
        if location and self._buffers.pop(location, None):
            self._engine.set_buffer(location, None)
            self._engine.file_changed(location)

    def _files_changed(self, params: Any) -> None:
        for location in filter(None, (path_of(each.uri) for each in parse(params, shapes.WatchedFilesParams).changes)):
            self._engine.file_changed(location)

    def _in_background(self, work: Coroutine[Any, Any, None]) -> None:
        def finished(task: asyncio.Task[None]) -> None:
            self._tasks.discard(task)
            if not task.cancelled() and task.exception():
                log.error("A background task failed", exc_info=task.exception())

        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(finished)


class _Life:
    """The messages that come before there is a server, and after."""

    def __init__(self, settings: LiveSettings, worker: Worker | None) -> None:
        self._settings, self._worker = settings, worker
        self._server: Server | None = None
        self._shut_down = False
        self._loop = asyncio.get_running_loop()
        self._ended = asyncio.Event()
        self._protocol = protocol = transport.connect()
        protocol.gate = self._gate
        protocol.handlers = {types.INITIALIZE: self._initialize, types.SHUTDOWN: self._shutdown, types.EXIT: self._exit}

    async def run(self) -> None:
        threading.Thread(target=self._read, name="reader", daemon=True).start()
        for number in (signal.SIGTERM, signal.SIGINT):
            if sys.platform == "win32":
                signal.signal(number, lambda *_: self._loop.call_soon_threadsafe(self._ended.set))
            else:  # This wakes the loop whichever thread the signal reaches.
                self._loop.add_signal_handler(number, self._ended.set)
        await self._ended.wait()
        try:
            if self._server:
                await self._server.close()
            elif self._worker:
                self._worker.kill()
        finally:
            # Threads may still be in native code, and the interpreter would wait for them.
            os._exit(0 if self._shut_down else 1)

    def _read(self) -> None:
        try:
            transport.read_messages(self._protocol, self._loop, lambda: self._settings.user.max_message_bytes)
        finally:
            self._loop.call_soon_threadsafe(self._ended.set)

    def _gate(self, method: str) -> exceptions.JsonRpcException | None:
        if method == types.EXIT:
            return None
        if self._shut_down:
            return exceptions.JsonRpcInvalidRequest("The server has shut down.")
        if self._server is None and method != types.INITIALIZE:
            return exceptions.JsonRpcException("Send `initialize` first.", types.ErrorCodes.ServerNotInitialized)
        if self._server and method != types.TEXT_DOCUMENT_DID_CHANGE:
            self._server.follow_settings_file()
        return None

    def _initialize(self, params: Any) -> dict[str, Any]:
        if self._server:
            raise UserError("The server is already initialized.")
        start = parse(params, shapes.Initialize)
        self._server = Server(self._protocol, start, self._settings, self._worker)
        # An editor in another container has an id that means nothing here, and on Windows a signal would kill it.
        if start.process_id and start.process_id > 0 and sys.platform != "win32" and _is_alive(start.process_id):
            self._follow_parent(start.process_id)
        return self._server.description()

    def _follow_parent(self, process_id: int) -> None:
        """A dead editor's other children can hold our input open."""
        if _is_alive(process_id):
            self._loop.call_later(_PARENT_CHECK_SECONDS, self._follow_parent, process_id)
        else:
            self._ended.set()

    async def _shutdown(self, _: Any) -> None:
        self._shut_down = True
        if self._server:
            await self._server.close()

    def _exit(self, _: Any) -> None:
        self._ended.set()


def _is_alive(process_id: int) -> bool:
    try:
        with suppress(PermissionError):
            os.kill(process_id, 0)
    except (ProcessLookupError, OverflowError):
        return False
    return True


def serve(settings: LiveSettings, worker: Worker | None) -> None:
    async def live() -> None:
        await _Life(settings, worker).run()

    asyncio.run(live())
