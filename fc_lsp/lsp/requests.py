"""The requests that search: `fc/*`, the commands, and the standard ones for clients without a plugin."""

import asyncio
import os
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any

import msgspec
from lsprotocol import types

from fc_lsp.cancellation import run_cancellably
from fc_lsp.deep import consent
from fc_lsp.engine import Engine
from fc_lsp.errors import UserError
from fc_lsp.files.locations import labels_of, locate, path_of, require_folder, root_of
from fc_lsp.lsp import helix
from fc_lsp.lsp import params as shapes
from fc_lsp.lsp.deep import DeepSearches
from fc_lsp.lsp.session import Session, required_path
from fc_lsp.navigate.uses.names import UsesOptions, word_at
from fc_lsp.present import rows
from fc_lsp.present.fields import parse, parse_search
from fc_lsp.present.status import describe_notice
from fc_lsp.present.wire import Json, Wire
from fc_lsp.text import index_of_column, inert
from fc_lsp.types import Hit, Options, SearchRequest, SearchResult, Selection

COMMANDS = (
    *("fc.search", "fc.deepSearch", "fc.related", "fc.uses", "fc.reindex"),
    *("fc.cancel", "fc.allowRemote", "fc.revokeRemote", "fc.open"),
)
RELATED_ACTION_KIND = "source.fc.related"

_DEEP_SUFFIX = " !!"
_RELATED_MARKER = "~"
_RELATED_ACTIONS = 5
# The whole notice would push the paths out of Helix's picker.
_CONSENT_ROW = "Deep search needs fc.allowRemote"


class Requests:
    def __init__(self, session: Session, engine: Engine, on_change: Callable[[], None]) -> None:
        self._session, self._engine, self._on_change = session, engine, on_change
        self.deep = DeepSearches(session, engine, on_change)
        self._last_related = SearchResult()
        self._relating = asyncio.Lock()
        self._refining: asyncio.Task[SearchResult] | None = None
        self._running: dict[asyncio.Task[Any], shapes.Token | None] = {}

    async def search(self, params: Any) -> Json:
        return self._as_result(await self._search(parse_search(params), parse(params, shapes.Tokens), self._as_result))

    async def related(self, params: Any) -> Json:
        return self._as_result(await self._related(parse(params, shapes.RangeParams), parse(params, Options)))

    async def uses(self, params: Any) -> Json:
        return self._as_result(await self._uses(params))

    async def outline(self, params: Any) -> Json:
        found = await self._engine.outline(required_path(parse(params, shapes.Document).uri))
        return await run_cancellably(partial(self._wire().outline, found))

    async def consent(self, _: Any) -> Json:
        return {"message": await self.deep.request_consent()}

    async def symbols(self, params: Any) -> list[Json]:
        """A picker sends every half-typed query, so a bad one gives no hits rather than an error."""
        query = parse(params, shapes.SymbolParams).query.strip()
        if not self._engine.settings.workspace_symbols:
            return []
        if query == _RELATED_MARKER:
            async with self._relating:
                return self._as_symbols(self._last_related)
        is_deep = query.endswith(_DEEP_SUFFIX)
        if not is_deep:
            self.deep.cancel(only_from_picker=True)
        try:
            mode = "hybrid" if is_deep else "local"
            request = parse_search({"query": query.removesuffix(_DEEP_SUFFIX), "mode": mode, "wait": is_deep})
            tokens = shapes.Tokens(parse(params, shapes.Tokens).work_done_token)
            if self._refining:
                self._refining.cancel()
            result = await self._search(request, tokens, self._as_symbols, from_picker=True)
            if self._session.is_helix and not is_deep and result.complete:
                result = await self._refined_soon(request) or result
        except UserError:
            return []
        symbols = self._as_symbols(result)
        if is_deep:
            self._show_notices(result)
            kind = self._session.symbol_kind(types.SymbolKind.Event)
            symbols += [
                symbols[0] | {"name": _CONSENT_ROW, "kind": kind, "containerName": notice.code}
                for notice in result.notices
                if symbols and notice.code == "FC_CONSENT_REQUIRED"
            ]
        return symbols

    async def code_actions(self, params: Any) -> list[Json]:
        asked = parse(params, shapes.ActionParams)
        only = asked.context.only
        if (
            asked.context.trigger_kind == types.CodeActionTriggerKind.Automatic
            or not self._engine.settings.workspace_symbols
            or (only and not any(f"{RELATED_ACTION_KIND}.".startswith(f"{kind}.") for kind in only))
        ):
            return []
        try:
            result = await self._related(asked, Options(limit=_RELATED_ACTIONS))
        except UserError:
            return []
        return [self._as_action(hit) for hit in result.hits]

    async def execute(self, params: Any) -> Any:
        command = parse(params, shapes.Command)
        name, arguments = command.command, command.arguments
        first = arguments[0] if arguments else None
        if name in ("fc.search", "fc.deepSearch"):
            return await self._search_command(name, first, parse(params, shapes.Tokens))
        if name == "fc.related":
            return await self._related_command(arguments)
        if name == "fc.uses":
            return await self._uses_command(arguments)
        if name == "fc.open":
            required_path(parse(first, shapes.Document).uri)
            await self._session.ask(types.WINDOW_SHOW_DOCUMENT, arguments[0] | {"takeFocus": True, "external": False})
        elif name == "fc.cancel":
            self.cancel()
        elif name == "fc.reindex":
            self._engine.reindex(self._folders(first))
        elif name in ("fc.allowRemote", "fc.revokeRemote"):
            self._set_consent(self._folders(first), allowed=name == "fc.allowRemote")
        else:
            raise UserError(f"Unknown command {name[:80]!r}. The commands are: {', '.join(COMMANDS)}.")
        return None

    def location_of(self, uri: str) -> str:
        return self._session.location_of(uri, self._engine.workspaces) or required_path(uri)

    def cancel(self, token: shapes.Token | None = None) -> None:
        """Every running search, or the one with that progress token."""
        self.deep.cancel(token)
        for task, own in self._running.items():
            if token in (None, own):
                task.cancel()

    async def _search(
        self,
        request: SearchRequest,
        tokens: shapes.Tokens,
        present: Callable[[SearchResult], object],
        from_picker: bool = False,
    ) -> SearchResult:
        if request.mode != "local":
            return await self.deep.search(request, tokens, present, from_picker)
        with self._session.progress(tokens.work_done_token, "Searching"):
            return await self._cancellable(self._engine.search(request), tokens.work_done_token)

    async def _refined_soon(self, request: SearchRequest) -> SearchResult | None:
        """None if that takes too long, or if the user has typed on."""
        self._refining = task = asyncio.create_task(self._engine.search(msgspec.structs.replace(request, refine=True)))
        try:
            await asyncio.wait([task], timeout=helix.REFINING_SECONDS)
        finally:
            is_unfinished = task.cancel()
        return None if is_unfinished or task.cancelled() else task.result()

    async def _related(self, asked: shapes.RangeParams, options: Options) -> SearchResult:
        start, end = sorted((each.line, each.character) for each in (asked.range.start, asked.range.end))
        # A selection of whole lines ends at the start of the next.
        last = max(start[0], end[0] - (end[1] == 0))
        selection = Selection(self.location_of(asked.text_document.uri), start[0], last)
        return await self._cancellable(self._engine.related(selection, options), None)

    async def _uses(self, params: Any) -> SearchResult:
        target, options = parse(params, shapes.UsesTarget), parse(params, UsesOptions)
        name = target.name
        if name is None:
            if target.text_document is None or target.position is None:
                raise UserError("Give a `name`, or a `textDocument` and a `position`.")
            at = target.position
            line = self._engine.lines_of(self.location_of(target.text_document.uri), at.line)[at.line]
            name = word_at(line, index_of_column(line, at.character, self._session.encoding))
        return await self._cancellable(self._engine.uses(name, options), parse(params, shapes.Tokens).work_done_token)

    async def _cancellable(self, work: Coroutine[Any, Any, SearchResult], token: shapes.Token | None) -> SearchResult:
        task = asyncio.current_task()
        assert task is not None
        self._running[task] = token
        try:
            return await work
        finally:
            del self._running[task]

    async def _search_command(self, name: str, argument: Any, tokens: shapes.Tokens) -> list[Json]:
        if not isinstance(argument, str | dict):
            raise UserError(f"{name} takes a query, or the params of fc/search.")
        fields = {"wait": True} | ({"query": argument} if isinstance(argument, str) else argument)
        request, own = parse_search(fields), parse(fields, shapes.Tokens)
        if name == "fc.deepSearch" and request.mode == "local":
            request = msgspec.structs.replace(request, mode="hybrid")
        own.work_done_token = tokens.work_done_token if own.work_done_token is None else own.work_done_token
        result = await self._search(request, own, self._as_locations)
        self._show_notices(result)
        return self._as_locations(result)

    async def _related_command(self, arguments: list[Any]) -> list[Json]:
        async with self._relating:
            self._last_related = SearchResult()
            match arguments:
                case [dict(fields)]:
                    options = parse({"wait": True} | fields, Options)
                    self._last_related = await self._related(parse(fields, shapes.RangeParams), options)
                case [str(path), int(line)] if line >= 1:
                    selection = Selection(self._locate(path), line - 1, line - 1)
                    self._last_related = await self._cancellable(
                        self._engine.related(selection, Options(wait=True)), None
                    )
                case _:
                    raise UserError("fc.related takes the params of fc/related, or a path and a line counted from 1.")
            self._show_notices(self._last_related)
            return self._as_locations(self._last_related)

    async def _uses_command(self, arguments: list[Any]) -> list[Json]:
        match arguments:
            case [str(name)]:
                result = await self._uses({"name": name, "wait": True})
            case [dict(fields)]:
                result = await self._uses({"wait": True} | fields)
            case _:
                raise UserError("fc.uses takes a name, or the params of fc/uses.")
        self._show_notices(result)
        return self._as_locations(result)

    def _locate(self, spelt: str) -> str:
        return locate(path_of(spelt) or spelt, self._engine.workspaces, os.getcwd())

    def _folders(self, argument: Any) -> list[str]:
        """The named folder, which must be in the workspace; all of them if none is named."""
        if argument is None:
            return list(self._engine.workspaces)
        spelt = argument.get("uri") if isinstance(argument, dict) else argument
        if not isinstance(spelt, str) or not root_of(location := self._locate(spelt), self._engine.workspaces):
            raise UserError(f"{str(spelt)[:200]!r} is not a folder of this workspace.")
        return [os.path.realpath(require_folder(location))]

    def _set_consent(self, folders: list[str], allowed: bool) -> None:
        if not allowed:
            self.deep.cancel()
        for folder in folders:
            (consent.allow if allowed else consent.revoke)(folder, self._engine.settings.remote)
        self._on_change()

    def _show_notices(self, result: SearchResult) -> None:
        """For answers that have no room for notices."""
        for notice in result.notices:
            if notice.code not in self._session.lasting_notices:
                self._session.show(describe_notice(notice))

    def _wire(self) -> Wire:
        return Wire(self._session.uri_of, labels_of(self._engine.workspaces), self._session.encoding)

    def _as_result(self, result: SearchResult) -> Json:
        result = msgspec.structs.replace(result, notices=self._session.reword_notices(result.notices))
        if not self._session.can("experimental", "fc", "rows"):
            return self._wire().result(result)
        result = rows.grouped(result)
        value = self._wire().result(result)
        for sent, hit in zip(value["hits"], result.hits, strict=True):
            sent["row"] = rows.row(hit)
        return value

    def _as_locations(self, result: SearchResult) -> list[Json]:
        return list(map(self._wire().location, result.hits))

    def _as_symbols(self, result: SearchResult) -> list[Json]:
        result = rows.grouped(result) if self._session.is_helix else result
        names = helix.names(result.hits) if self._session.is_helix else [hit.title for hit in result.hits]
        return [
            {
                "name": inert(name),
                "kind": self._session.symbol_kind(hit.kind),
                "location": location,
                "containerName": hit.use or ("deep" if hit.source == "remote" else "fc-lsp"),
            }
            for hit, name, location in zip(result.hits, names, self._as_locations(result), strict=True)
        ]

    def _as_action(self, hit: Hit) -> Json:
        wire = self._wire()
        title = inert(f"Related: {hit.title} ({wire.shown_path(hit)}:{hit.cursor_line})")
        target = {"uri": wire.uri_of(hit.root, hit.path), "selection": wire.selection(hit)}
        command = {"title": title, "command": "fc.open", "arguments": [target]}
        if self._session.takes_action_literals:
            return {"title": title, "kind": RELATED_ACTION_KIND, "command": command}
        return command
