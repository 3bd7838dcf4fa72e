"""The one engine behind every front door: it validates a request, takes the snapshots, and dispatches.

What a plain search does not need is imported on first use, to keep every start short.
"""

import asyncio
import os
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

import msgspec
import numpy as np
from numpy.typing import NDArray

from fc_lsp.cancellation import run_cancellably
from fc_lsp.deep import consent
from fc_lsp.embedding.model_source import EMBEDDING, ModelSource
from fc_lsp.embedding.refiner.client import Refiner
from fc_lsp.embedding.refiner.launch import looks_like_question
from fc_lsp.embedding.transformer import Compare
from fc_lsp.errors import UserError
from fc_lsp.files.languages import Languages
from fc_lsp.files.locations import relative, root_of
from fc_lsp.files.reading import read_source
from fc_lsp.files.reasons import EXPLANATIONS
from fc_lsp.index.workers.pool import Pool
from fc_lsp.navigate.outline import Outline, outline
from fc_lsp.navigate.uses import names
from fc_lsp.processes import Worker
from fc_lsp.search import flow
from fc_lsp.search.answering import Answerer
from fc_lsp.search.corpus import Corpus
from fc_lsp.search.coverage.misses import Miss, may_be_miss
from fc_lsp.search.coverage.reach import Reach, asks_beyond_program
from fc_lsp.search.coverage.validation import Validator
from fc_lsp.search.query.typed_filters import has_doubtful_filters, take_filters
from fc_lsp.settings import Settings
from fc_lsp.syntax import semble_parts
from fc_lsp.text import well_formed
from fc_lsp.types import TIERS, Options, SearchRequest, SearchResult, Selection, Tier
from fc_lsp.workspace import reporting
from fc_lsp.workspace.status import RemoteStatus, Status
from fc_lsp.workspace.tiers import EAGER
from fc_lsp.workspace.workspaces import Workspaces
from fc_lsp.workspace.writer import Services

if TYPE_CHECKING:
    from fc_lsp.deep.deep import DeepSearch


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
        refiner: Refiner | None = None,
    ) -> None:
        """Whoever gives a `refiner` decides whether to start it."""
        self._on_change = on_change
        self._deep: DeepSearch | None = None
        self.models = ModelSource(EMBEDDING, self._model_changed)
        self._pool = Pool(warm_worker)
        self.workspaces = Workspaces(self._adopt(user_settings, settings), watch, on_change)
        self._answerer = Answerer(self.workspaces, self.models)
        self.models.start()
        self.refiner = refiner or Refiner(on_change)
        if refiner is None:
            self.refiner.start()

    def configure(self, user_settings: Settings, settings: Settings) -> None:
        """New settings hold from the next request on."""
        self.workspaces.configure(self._adopt(user_settings, settings))
        self._on_change()

    def add_folder(self, folder: str) -> str:
        """Returns the folder's real path. One that cannot be searched is reported with every result."""
        root = os.path.realpath(folder)
        self.workspaces.add(root)
        return root

    def remove_folder(self, root: str) -> None:
        self._answerer.forget()
        self.workspaces.remove(root)

    def set_buffer(self, location: str, text: bytes | None) -> None:
        """The text of an open document, or None once it is closed."""
        self.workspaces.set_buffer(os.path.realpath(location), text)

    def file_changed(self, location: str) -> None:
        self.workspaces.file_changed(os.path.realpath(location))

    def reindex(self, folders: Sequence[str]) -> None:
        """Each is the real path of a workspace, or of any folder in one."""
        if self.models.state == "missing":
            self.models.start(retry=True)
        if self.refiner.source.state == "missing":
            self.refiner.start(retry=True)
        for folder in folders:
            self.workspaces.reindex(folder)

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
        request = msgspec.structs.replace(request, query=well_formed(request.query))
        if has_doubtful_filters(request.query):
            await self.catch_up(EAGER, request.wait)
        request, typed = take_filters(request, self._validator.selects_files)
        if not request.query:
            raise UserError("The query is blank. Say what to look for, such as: where are retries scheduled")
        if (name := names.asked_name(request.query)) and (request.mode == "local" or request.query.startswith("uses:")):
            content = "all" if request.content == Options().content else request.content
            found = await self.uses(name, msgspec.structs.replace(request, content=content), typed)
            if found.hits or request.query.startswith("uses:"):
                return found
            # "Where is caching used?" may name no code at all.
            request = msgspec.structs.replace(request, limit=min(request.limit, Options().limit))
        reach = self._validator.reach(request, typed)
        local = await self._search_local(request, reach)
        if request.mode == "local" or not self.workspaces:
            return local
        if on_local:
            await on_local(local)
        return await self._search_deep(request, local, reach, on_progress)

    async def related(self, selection: Selection, options: Options) -> SearchResult:
        from fc_lsp.navigate.related import Selected, related

        reach = self._validator.reach(options)
        location = os.path.realpath(selection.location)
        holders = self.workspaces.holders(location)
        lines = self.lines_of(selection.location, selection.first)

        def find(corpus: Corpus, allowed: NDArray[np.bool_]) -> SearchResult:
            file = next((file for each, path in holders if (file := corpus.find(each.root, path)) is not None), None)
            path = holders[0][1] if holders else os.path.basename(location)
            return related(corpus, allowed, Selected(file, path, lines, selection.first, selection.last), options)

        return await self._answerer.answer(options, reach, find)

    async def uses(self, name: str, options: Options, typed: Options | None = None) -> SearchResult:
        from fc_lsp.navigate.uses.finding import uses

        reach = self._validator.reach(options, *filter(None, [typed]), most_hits=names.MAX_USES)
        find = partial(uses, name=names.parse_name(name), limit=options.limit)
        result = await self._answerer.answer(options, reach, find, slow=True)
        return msgspec.structs.replace(result, total=result.total or 0)

    async def outline(self, location: str) -> Outline:
        """Of a file or a folder, once the index has caught up. Docs count only if there is nothing else."""
        real, found = os.path.realpath(location), list[Outline]()
        root = root_of(real, self.workspaces)

        def find(corpus: Corpus, allowed: NDArray[np.bool_]) -> SearchResult:
            found[:] = filter(None, [outline(corpus, allowed, root or "", relative(root or "", real) or "")])
            return SearchResult()

        for options in (Options(wait=True, content="code"), Options(wait=True, content="all")) if root else ():
            await self._answerer.answer(options, self._validator.reach(options), find, slow=True)
            if found:
                return found[0]
        file = (await self.explain(location)).file
        cause = file.message if file and not file.indexed else "No file in it is indexed."
        raise UserError(f"Cannot outline {location}. {cause}")

    def lines_of(self, location: str, needed: int) -> list[str]:
        """The present text of a file, saved or not, which must have that 0-based line."""
        real = os.path.realpath(location)
        if document := self.workspaces.documents.get(real):
            text = document.text
        else:
            source = read_source(real, self.settings.max_file_bytes)
            if source.refusal:
                cause = EXPLANATIONS[source.refusal] if os.path.lexists(real) else "there is no such file"
                raise UserError(f"Cannot read {location}: {cause}.")
            text = source.text
        lines = text.decode().split("\n")
        if not 0 <= needed < len(lines):
            raise UserError(f"{location} has no line {needed + 1}. Its last is {len(lines) - (not lines[-1])}.")
        return lines

    async def catch_up(self, tiers: Sequence[Tier], wholly: bool) -> None:
        await self.workspaces.catch_up(tiers, wholly)

    def status(self) -> Status:
        allowed = [well_formed(root) for root in self.workspaces if consent.is_allowed(root, self.settings.remote)]
        remote = RemoteStatus(self.settings.remote.no_external, allowed)
        return reporting.status(self.workspaces, self.models, self.refiner.source, remote)

    async def explain(self, location: str) -> Status:
        """The status, with why that file is or is not indexed."""
        # The last link is not followed, as it may be the very reason.
        unfollowed = os.path.join(os.path.realpath(os.path.dirname(location)), os.path.basename(location))
        holder = next(iter(self.workspaces.holders(unfollowed)), None)
        await self.catch_up(EAGER, wholly=True)
        if holder:
            await self.catch_up(
                [tier for tier, files in holder[0].snapshot.inventory.deferred.items() if holder[1] in files], True
            )
        file = await reporting.file_status(location, holder)
        return msgspec.structs.replace(self.status(), file=file)

    async def close(self) -> None:
        self.refiner.close()
        await self.workspaces.close()
        if self._deep:
            await self._deep.aclose()

    @property
    def _validator(self) -> Validator:
        return Validator(self.settings, self._languages, self.workspaces)

    def _adopt(self, user_settings: Settings, settings: Settings) -> Services:
        self._user_settings, self.settings = user_settings, settings
        self._languages = Languages(semble_parts.language_table(), settings.file_types)
        return Services(settings, self._languages, self.models, self._pool)

    def _model_changed(self) -> None:
        if self.models.state == "loaded":
            self.workspaces.wake()
        self._on_change()

    async def _search_local(self, request: SearchRequest, reach: Reach) -> SearchResult:
        """A search that misses gets a second try in the tiers that it left out, and else a notice of the cause."""
        if reach.is_auto and asks_beyond_program(request.query):
            await self.catch_up(EAGER, request.wait)
        reach = reach.for_query(request.query, self.workspaces.snapshots())
        result = await self._rank(request, reach)
        if not may_be_miss(request.query, result):
            return result
        snapshots = self.workspaces.snapshots()
        miss = Miss(request, reach, result, snapshots, self._answerer.corpus(snapshots, reach.tiers))
        if second_try := await run_cancellably(miss.second_try):
            second = await self._rank(*second_try)
            if miss.prefers(second):
                return second
        return await run_cancellably(miss.explained)

    async def _rank(self, request: SearchRequest, reach: Reach) -> SearchResult:
        compare = self._compare(request)
        find = partial(flow.search, text=request.query, options=request, is_auto=reach.is_auto, compare=compare)
        if compare is None:
            return await self._answerer.answer(request, reach, find)
        # On the loop, a question would be ranked up to its comparison, and then again on a thread.
        slow = looks_like_question(request.query)
        return await self._answerer.answer(request, reach, find, slow=slow, threads=self.refiner.threads)

    def _compare(self, request: SearchRequest) -> Compare | None:
        return self.refiner.compare if request.refines and self.refiner.may_answer else None

    async def _search_deep(
        self,
        request: SearchRequest,
        local: SearchResult,
        reach: Reach,
        on_progress: Callable[[str], None],
    ) -> SearchResult:
        from fc_lsp.deep.tools.local_index import LocalIndex
        from fc_lsp.deep.view import View

        if self._deep is None:
            # httpx is slow to import, and that must not hold up other requests.
            self._deep = await asyncio.to_thread(_start_deep_search)
        # A file that was ignored a moment ago must not be shown.
        await self.catch_up((), wholly=True)
        snapshots = self.workspaces.snapshots()
        corpus = self._answerer.corpus(snapshots, TIERS)
        languages = Languages(semble_parts.language_table(), self._user_settings.file_types)
        deny = (*self.settings.remote.deny, *self.settings.exclude)
        views = [View(snapshot, self._user_settings, languages, deny, reach.wanted, corpus) for snapshot in snapshots]

        def search_again(guarded: Corpus, text: str, limit: int) -> SearchResult:
            # Beside a model's turn, refining costs nothing.
            options = msgspec.structs.replace(request, limit=limit, refine=request.refine is not False)
            allowed = reach.for_query(text, ()).mask(guarded)
            return flow.search(guarded, allowed, text, options, reach.is_auto, self._compare(options))

        index = LocalIndex(self._answerer.corpus(snapshots, reach.tiers), self._pool, search_again)
        return await self._deep.search(request, local, views, index, self.settings.remote, on_progress)


def _start_deep_search() -> "DeepSearch":
    from fc_lsp.deep.deep import DeepSearch

    return DeepSearch()
