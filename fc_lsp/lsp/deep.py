"""Deep search as an editor sees it: consent, progress, the early local hits, and one job at a time."""

import asyncio
from collections.abc import Callable

from lsprotocol import types

from fc_lsp.deep import consent
from fc_lsp.deep.codes import RemoteError
from fc_lsp.engine import Engine
from fc_lsp.errors import UserError
from fc_lsp.lsp.params import Token, Tokens, dig
from fc_lsp.lsp.session import Session
from fc_lsp.settings import RemoteSettings
from fc_lsp.text import inert
from fc_lsp.types import SearchRequest, SearchResult

_NOT_NOW, _ALLOW = "Not now", "Allow"
_PROMPT_SECONDS = 120


class DeepSearches:
    def __init__(self, session: Session, engine: Engine, on_change: Callable[[], None]) -> None:
        self._session, self._engine, self._on_change = session, engine, on_change
        self._job: asyncio.Task[object] | None = None
        self._token: Token | None = None
        self._from_picker = False
        self._declined: set[str] = set()
        self._prompts: set[asyncio.Task[None]] = set()

    async def search(
        self, request: SearchRequest, tokens: Tokens, present: Callable[[SearchResult], object], from_picker: bool
    ) -> SearchResult:
        """`present` turns the local hits into the partial result."""
        self.cancel()
        job = self._job = asyncio.current_task()
        self._from_picker = from_picker
        self._token = token = tokens.work_done_token

        async def on_local(local: SearchResult) -> None:
            if tokens.partial_result_token is not None:
                value = {"token": tokens.partial_result_token, "value": present(local)}
                self._session.protocol.notify(types.PROGRESS, value)
            await self._ask_consent()

        try:
            if token is None:
                self._token = token = await self._session.new_progress_token()
            with self._session.progress(token, "Deep search", cancellable=True) as progress:
                return await self._engine.search(request, on_local, progress.report)
        finally:
            if self._job is job:
                self._job = None

    def cancel(self, token: Token | None = None, only_from_picker: bool = False) -> None:
        """With a token, only if that is the running search's. Helix's picker never cancels, so typing on in it does."""
        if self._job is not None and token in (None, self._token) and (self._from_picker or not only_from_picker):
            self._job.cancel()

    async def request_consent(self) -> str:
        """For an editor's command: asks about every folder that lacks consent, and says how things then stand."""
        settings = self._engine.settings.remote
        if settings.no_external or not self._engine.workspaces:
            return "Deep search is turned off in the settings." if settings.no_external else "No folder is open."
        if lacking := self._lacking_consent():
            try:
                question = await asyncio.to_thread(_consent_question, lacking, settings)
            except RemoteError as error:
                return self._session.reword(error.notice().message)
            await self._ask(question, lacking, settings)
        return "Deep search is not allowed here." if self._lacking_consent() else "Deep search is allowed here."

    def _lacking_consent(self) -> list[str]:
        return [root for root in self._engine.workspaces if not consent.is_allowed(root, self._engine.settings.remote)]

    async def _ask_consent(self) -> None:
        """An error, or no answer, means no. A declined folder is asked about again only if no other is allowed."""
        settings, lacking = self._engine.settings.remote, self._lacking_consent()
        if len(lacking) < len(self._engine.workspaces):
            lacking = [root for root in lacking if root not in self._declined]
        if not lacking or settings.no_external or not self._session.can("window", "showMessage"):
            return
        try:
            question = await asyncio.to_thread(_consent_question, lacking, settings)
        except RemoteError:
            return  # No provider is set up, and the search's notice says how to set one up.
        self._declined.update(lacking)
        # The prompt stays on the screen after the search has gone on or been cancelled, so its answer still counts.
        prompt = asyncio.create_task(self._ask(question, lacking, settings))
        self._prompts.add(prompt)
        prompt.add_done_callback(self._prompts.discard)
        await asyncio.wait([prompt], timeout=_PROMPT_SECONDS)

    async def _ask(self, question: str, folders: list[str], settings: RemoteSettings) -> None:
        prompt = {
            "type": types.MessageType.Warning,
            "message": inert(question),
            # Eglot fills in the first action.
            "actions": [{"title": _NOT_NOW}, {"title": _ALLOW}],
        }
        if dig(await self._session.ask(types.WINDOW_SHOW_MESSAGE_REQUEST, prompt), "title") == _ALLOW:
            try:
                for root in folders:
                    consent.allow(root, settings)
            except UserError as error:
                self._session.show(str(error))
            self._on_change()


def _consent_question(folders: list[str], settings: RemoteSettings) -> str:
    from fc_lsp.deep.providers.registry import provider_for  # Slow to import.

    provider = provider_for(settings)
    provider.require_set_up()
    return provider.consent_question(folders)
