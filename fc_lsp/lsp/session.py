"""What the server knows about its client: what it can do, how it spells URIs, and how to tell it things."""

import asyncio
import itertools
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote

from lsprotocol import types

from fc_lsp.errors import UserError
from fc_lsp.files.locations import UNTITLED, path_of
from fc_lsp.lsp import helix
from fc_lsp.lsp.params import Initialize, Token, dig
from fc_lsp.lsp.remedies import reworded
from fc_lsp.lsp.transport import Protocol
from fc_lsp.notices import Code
from fc_lsp.text import Encoding, inert, well_formed
from fc_lsp.types import Kind, Notice

_ENCODINGS = ("utf-8", "utf-16", "utf-32")
# A client that lists no symbol kinds knows those of LSP's first version, and each later kind has a nearest one there.
_FIRST_KINDS = range(types.SymbolKind.File, types.SymbolKind.Array + 1)
_NEAREST_KIND: dict[int, int] = {types.SymbolKind.Struct: Kind.CLASS, types.SymbolKind.EnumMember: Kind.CONSTANT}


def required_path(uri: str) -> str:
    if (path := path_of(uri)) is None:
        raise UserError(f"{uri[:200]!r} is not a file URI. Save the document first.")
    return path


class Progress:
    """One piece of work, shown in the editor. Without a token it shows nothing."""

    def __init__(self, protocol: Protocol, token: Token | None, title: str, cancellable: bool = False) -> None:
        self.token = token
        self._protocol = protocol
        self._send(
            {"kind": "begin", "title": title, "cancellable": cancellable} | ({} if cancellable else {"percentage": 0})
        )

    def report(self, message: str, percentage: int | None = None) -> None:
        self._send(
            {"kind": "report", "message": inert(message)} | ({} if percentage is None else {"percentage": percentage})
        )

    def end(self) -> None:
        self._send({"kind": "end"})

    def _send(self, value: dict[str, Any]) -> None:
        if self.token is not None:
            self._protocol.notify(types.PROGRESS, {"token": self.token, "value": value})


class Session:
    def __init__(self, protocol: Protocol, start: Initialize) -> None:
        self.protocol = protocol
        self.folder_uris: dict[str, str] = {}  # By real path.
        # The codes of notices about the workspace, which the status shows once. Indexing shows as progress.
        self.lasting_notices: set[str] = {Code.FC_INDEXING}
        self._capabilities = start.capabilities
        offered = dig(start.capabilities, "general", "positionEncodings")
        usable = [each for each in offered if each in _ENCODINGS] if isinstance(offered, list) else []
        self.encoding: Encoding = usable[0] if usable else "utf-16"
        self._tokens = (f"fc-lsp/{number}" for number in itertools.count(1))
        self._untitled: dict[str, str] = {}  # The URI of each untitled document, by its location.
        self.is_helix = dig(start.client_info, "name") == "helix"
        named = dig(start.capabilities, "experimental", "fc", "commands")
        named = named if isinstance(named, dict) else helix.COMMANDS if self.is_helix else {}
        self._commands = {command: name for command, name in named.items() if isinstance(name, str)}

    def can(self, *capability: str) -> bool:
        return dig(self._capabilities, *capability) not in (None, False)

    @property
    def takes_action_literals(self) -> bool:
        return self.can("textDocument", "codeAction", "codeActionLiteralSupport")

    def symbol_kind(self, kind: int) -> int:
        listed = dig(self._capabilities, "workspace", "symbol", "symbolKind", "valueSet")
        is_known = kind in _FIRST_KINDS or (isinstance(listed, list) and kind in listed)
        return kind if is_known else _NEAREST_KIND.get(kind, Kind.STRING)

    def location_of(self, uri: str, roots: Iterable[str]) -> str | None:
        """An untitled document stands in the first folder, under its URI. None for any other that is no file."""
        if not uri.startswith(UNTITLED):
            return path_of(uri)
        uri = well_formed(uri)
        known = next((location for location, each in self._untitled.items() if each == uri), None)
        if known is None and (root := next(iter(roots), None)):
            known = os.path.join(root, quote(uri, safe=":"))
            self._untitled[known] = uri
        return known

    def uri_of(self, root: str, path: str) -> str:
        if path.startswith(UNTITLED) and (uri := self._untitled.get(os.path.join(root, path))):
            return uri
        folder = self.folder_uris.get(root) or Path(root).as_uri()
        return f"{folder.removesuffix('/')}/{quote(path)}"

    def reword(self, message: str) -> str:
        return reworded(message, self._commands)

    def reword_notices(self, notices: Iterable[Notice]) -> tuple[Notice, ...]:
        return tuple(Notice(notice.code, self.reword(notice.message)) for notice in notices)

    def show(self, message: str, level: types.MessageType = types.MessageType.Warning) -> None:
        self.protocol.notify(types.WINDOW_SHOW_MESSAGE, {"type": level, "message": inert(self.reword(message))})

    async def ask(self, method: str, params: dict[str, Any]) -> Any:
        """False if the client answers with an error."""
        return await self.protocol.send_request_async(method, params)

    async def new_progress_token(self) -> Token | None:
        if not self.can("window", "workDoneProgress"):
            return None
        token = next(self._tokens)
        try:
            answer = await asyncio.wait_for(self.ask(types.WINDOW_WORK_DONE_PROGRESS_CREATE, {"token": token}), 1)
        except TimeoutError:
            return None
        return None if answer is False else token

    @contextmanager
    def progress(self, token: Token | None, title: str, cancellable: bool = False) -> Iterator[Progress]:
        progress = Progress(self.protocol, token, title, cancellable)
        try:
            yield progress
        finally:
            progress.end()
