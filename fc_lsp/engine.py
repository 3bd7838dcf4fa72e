"""The one engine behind the server and the command line: workspaces in, results out."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
import numpy as np
from numpy.typing import NDArray

from fc_lsp.deep import consent
from fc_lsp.deep.view import View
from fc_lsp.embedding.model_source import EMBEDDING, ModelSource
from fc_lsp.errors import UserError
from fc_lsp.files.languages import Languages
from fc_lsp.files.locations import relative
from fc_lsp.files.reading import read_source
from fc_lsp.files.reasons import EXPLANATIONS
from fc_lsp.index.snapshot import StaleError
from fc_lsp.index.workers.pool import Pool, Worker
from fc_lsp.navigate.related import Selected, related
from fc_lsp.notices import Code, notice
from fc_lsp.search import flow
from fc_lsp.search.corpus import Corpus
from fc_lsp.search.filters import Filter, make_filter
from fc_lsp.search.query.typed_filters import take_filters
from fc_lsp.settings import Settings
from fc_lsp.syntax import semble_parts
from fc_lsp.text import well_formed
from fc_lsp.types import CONTENTS, Content, Notice, Options, SearchRequest, SearchResult, Selection
from fc_lsp.workspace import reporting
from fc_lsp.workspace.status import RemoteStatus, Status
from fc_lsp.workspace.writer import Workspace

if TYPE_CHECKING:
    from fc_lsp.deep.deep import DeepSearch

_STALE_RETRIES = 3
_PATIENCE_SECONDS = 0.05


class Engine:
    """Used from one event loop. `on_change` is called on other threads whenever the status may have changed."""

    def __init__(
        self,
        user_settings: Settings,
        settings: Settings,
        *,
        watch: bool,
        on_change: Callable[[], None],
        warm_worker: Worker | None = None,
    ) -> None:
        self.settings = settings
        self.workspaces: dict[str, Workspace] = {}
        self._refused: dict[str, Notice] = {}
        self._user_settings = user_settings
        self._watch, self._on_change = watch, on_change
        self._languages = Languages(semble_parts.language_table(), settings.file_types)
        self._pool = Pool(warm_worker)
        self._buffers: dict[str, bytes] = {}
        self._last_corpus: Corpus | None = None
        self._deep: DeepSearch | None = None
        self.models = ModelSource(EMBEDDING, self._model_changed)
        self.models.start()

    def add_folder(self, folder: str) -> str:
        """Returns the folder's real path. One that cannot be searched is reported with every result."""
        root = os.path.realpath(folder)
        too_wide = root in (os.path.dirname(root), os.path.realpath(Path.home()))
        if too_wide and not self.settings.allow_home_folder:
            message = f"{root} is too wide to index. Open a project folder, or set `allow_home_folder`."
            self._refused[root] = notice(Code.FC_FOLDER_UNUSABLE, message)
            return root
        if root not in self.workspaces:
            self.workspaces[root] = workspace = Workspace(
                root, self.settings, self._languages, self.models, self._pool, self._watch, self._on_change
            )
            for location, text in self._buffers.items():
                if path := relative(root, location):
                    workspace.set_buffer(path, text)
        return root

    def remove_folder(self, root: str) -> None:
        self._refused.pop(root, None)
        self._last_corpus = None
        if workspace := self.workspaces.pop(root, None):
            workspace.close()

    def set_buffer(self, location: str, text: bytes | None) -> None:
        """The text of an open document, or None once it is closed."""
        location = os.path.realpath(location)
        if text is None:
            self._buffers.pop(location, None)
        else:
            self._buffers[location] = text
        for workspace, path in self._holders(location):
            self._pool.warm_up()
            workspace.set_buffer(path, text)

    def file_changed(self, location: str) -> None:
        for workspace, path in self._holders(os.path.realpath(location)):
            workspace.touch([path])

    def reindex(self, roots: Sequence[str]) -> None:
        if self.models.state == "missing":
            self.models.start(retry=True)
        for root in roots:
            self.workspaces[root].reindex()

    async def search(
        self,
        request: SearchRequest,
        on_local: Callable[[SearchResult], Awaitable[None]] | None = None,
        on_progress: Callable[[str], None] = lambda message: None,
    ) -> SearchResult:
        """`on_local` gets the local hits of a deep search before the service is asked."""
        if len(request.query) > self.settings.max_query_length:
            raise UserError(
                f"The query is longer than the `max_query_length` setting ({self.settings.max_query_length})."
            )
        request, typed = take_filters(msgspec.structs.replace(request, query=well_formed(request.query)))
        if not request.query:
            raise UserError("The query is blank. Say what to look for, such as: where are retries scheduled")
        wanted = self._filter(request, typed)
        local = await self._answer(request, wanted, partial(flow.search, text=request.query, options=request), typed)
        if request.mode == "local" or not self.workspaces:
            return local
        if on_local:
            await on_local(local)
        return await self._search_deep(request, local, wanted, on_progress)

    async def related(self, selection: Selection, options: Options) -> SearchResult:
        wanted = self._filter(options)
        location = os.path.realpath(selection.location)
        holders = self._holders(location)
        text = self._buffers.get(location)
        if text is None:
            source = read_source(location, self.settings.max_file_bytes)
            if source.refusal:
                cause = EXPLANATIONS[source.refusal] if os.path.lexists(location) else "there is no such file"
                raise UserError(f"Cannot look for code related to {selection.location}: {cause}.")
            text = source.text
        lines = text.decode().split("\n")
        if not 0 <= selection.first < len(lines):
            raise UserError(f"{selection.location} has no line {selection.first + 1}.")

        def find(corpus: Corpus, allowed: NDArray[np.bool_]) -> SearchResult:
            file = next((file for each, path in holders if (file := corpus.find(each.root, path)) is not None), None)
            path = holders[0][1] if holders else os.path.basename(location)
            return related(corpus, allowed, Selected(file, path, lines, selection.first, selection.last), options)

        return await self._answer(options, wanted, find)

    async def catch_up(self, contents: Sequence[Content], wholly: bool) -> None:
        for workspace, future in [(each, each.catch_up(contents, wholly)) for each in self.workspaces.values()]:
            if future is None:
                continue
            done = asyncio.wrap_future(future)
            if not wholly and not workspace.published.built:
                # The answer will say that it is incomplete, and a picker must not freeze behind a long first build.
                await asyncio.wait([done], timeout=_PATIENCE_SECONDS)
                if workspace.is_in_long_build:
                    done.cancel()
                    continue
            await done

    def status(self) -> Status:
        allowed = [well_formed(root) for root in self.workspaces if consent.is_allowed(root, self.settings.remote)]
        remote = RemoteStatus(self.settings.remote.no_external, allowed)
        return reporting.status(list(self.workspaces.values()), self.models, remote, self._notices(("code",)))

    async def explain(self, location: str) -> Status:
        """The status, with why that file is or is not indexed."""
        # The last link is not followed, as it may be the very reason.
        unfollowed = os.path.join(os.path.realpath(os.path.dirname(location)), os.path.basename(location))
        holder = next(iter(self._holders(unfollowed)), None)
        language = self._languages.of_name(os.path.basename(location))
        await self.catch_up([self._languages.content(language or "")], wholly=True)
        return msgspec.structs.replace(self.status(), file=reporting.file_status(location, holder, self._languages))

    async def close(self) -> None:
        self._pool.close()
        if self._deep:
            await self._deep.aclose()
        closing = list(self.workspaces.values())
        for workspace in closing:
            self.remove_folder(workspace.root)
        for workspace in closing:
            await asyncio.to_thread(workspace.wait_closed)

    def _model_changed(self) -> None:
        if self.models.state == "loaded":
            for workspace in list(self.workspaces.values()):
                workspace.model_changed()
        self._on_change()

    def _holders(self, location: str) -> list[tuple[Workspace, str]]:
        return [(each, path) for root, each in self.workspaces.items() if (path := relative(root, location))]

    def _filter(self, *requests: Options) -> Filter:
        if not 1 <= requests[0].limit <= self.settings.max_results:
            raise UserError(f"`limit` must be from 1 to {self.settings.max_results} (the `max_results` setting).")
        most = self.settings.max_query_length
        if sum(map(len, (*requests[0].include, *requests[0].exclude, *requests[0].languages))) > most:
            raise UserError(f"The filters together are longer than the `max_query_length` setting ({most}).")
        return make_filter(
            tuple(tuple(map(well_formed, each.include)) for each in requests if each.include),
            tuple(well_formed(pattern) for each in requests for pattern in each.exclude),
            tuple(self._resolve_languages(each) for each in requests if each.languages),
            tuple(self.workspaces),
        )

    def _resolve_languages(self, options: Options) -> frozenset[str]:
        return frozenset(language for name in options.languages for language in self._languages.resolve(name))

    def _contents(self, options: Options, typed: Options | None) -> tuple[Content, ...]:
        if options.content != "code":
            return CONTENTS if options.content == "all" else (options.content,)
        # `lang:yaml` means config without saying so.
        named = {
            self._languages.content(name) for each in (options, typed) if each for name in self._resolve_languages(each)
        }
        return tuple(content for content in CONTENTS if content in named) or ("code",)

    async def _answer(
        self,
        options: Options,
        wanted: Filter,
        find: Callable[[Corpus, NDArray[np.bool_]], SearchResult],
        typed: Options | None = None,
    ) -> SearchResult:
        """A hit in a file that has changed unnoticed has that file indexed again, and the search repeated."""
        contents = self._contents(options, typed)
        await self.catch_up(contents, options.wait)
        restless: list[StaleError] = []
        attempts = 0
        while True:
            notices, corpus, result = self._notices(contents), self._corpus(contents), SearchResult()
            try:
                if corpus:
                    # A timer, unlike `call_soon`, runs after the answer has been sent.
                    asyncio.get_running_loop().call_later(0, corpus.release_pages)
                    result = find(corpus, _without(corpus, wanted.mask(corpus), restless))
                break
            except StaleError as stale:
                attempts += 1
                if attempts > _STALE_RETRIES:
                    restless.append(stale)
                    await asyncio.sleep(0)
                else:
                    # One stale file hints at more, so a second has the whole folder looked over.
                    self.workspaces[stale.root].touch([stale.path] if attempts == 1 else [stale.path, ""])
                    await self.catch_up(contents, options.wait)
        if restless:
            notices.append(notice(Code.FC_FILES_CHANGING, "Some files kept changing and were left out. Search again."))
        return msgspec.structs.replace(
            result,
            complete=result.complete and reporting.CUTS_RESULTS.isdisjoint(each.code for each in notices),
            notices=(*notices, *result.notices),
        )

    def _notices(self, contents: Sequence[Content]) -> list[Notice]:
        notices = [*self._refused.values(), *reporting.notices(list(self.workspaces.values()), self.models, contents)]
        if not self.workspaces and not self._refused:
            notices.append(
                notice(Code.FC_NO_FOLDER, "No folder is open, so nothing is indexed. Open a project folder.")
            )
        return notices

    def _corpus(self, contents: tuple[Content, ...]) -> Corpus | None:
        parts = tuple(
            part
            for workspace in self.workspaces.values()
            for content in contents
            for part in workspace.published.parts.get(content, ())
        )
        if self._last_corpus is None or self._last_corpus.parts != parts:
            self._last_corpus = Corpus(parts, self.models.model) if parts else None
        return self._last_corpus

    async def _search_deep(
        self, request: SearchRequest, local: SearchResult, wanted: Filter, on_progress: Callable[[str], None]
    ) -> SearchResult:
        if self._deep is None:
            # httpx is slow to import, and that must not hold up other requests.
            self._deep = await asyncio.to_thread(_start_deep_search)
        await asyncio.gather(*(asyncio.wrap_future(each.refresh_tree()) for each in self.workspaces.values()))
        languages = Languages(semble_parts.language_table(), self._user_settings.file_types)
        deny = (*self.settings.remote.deny, *self.settings.exclude)
        views = [
            View(workspace, workspace.tree, self._user_settings, languages, deny, wanted, self._corpus(CONTENTS))
            for workspace in self.workspaces.values()
            if workspace.tree
        ]
        return await self._deep.search(request, local, views, self.settings.remote, on_progress)


def _start_deep_search() -> "DeepSearch":
    from fc_lsp.deep.deep import DeepSearch

    return DeepSearch()


def _without(corpus: Corpus, allowed: NDArray[np.bool_], stale: list[StaleError]) -> NDArray[np.bool_]:
    if stale:
        allowed = allowed.copy()
        allowed[[file for each in stale if (file := corpus.find(each.root, each.path)) is not None]] = False
    return allowed
