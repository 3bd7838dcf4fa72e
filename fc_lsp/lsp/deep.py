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
    def __init__(self, session: Session, engine: Engine) -> None:
        self._session, self._engine = session, engine
        self._job: asyncio.Task[object] | None = None
        self._token: Token | None = None
        self._from_picker = False
        self._declined: set[str] = set()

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

    async def _ask_consent(self) -> None:
        """An error, or no answer, means no. A declined folder is asked about again only if no other is allowed."""
        settings = self._engine.settings.remote
        roots = list(self._engine.workspaces)
        lacking = [root for root in roots if not consent.is_allowed(root, settings)]
        if len(lacking) < len(roots):
            lacking = [root for root in lacking if root not in self._declined]
        if not lacking or settings.no_external or not self._session.can("window", "showMessage"):
            return
        question = await asyncio.to_thread(_consent_question, lacking, settings)
        if question is None:
            return
        prompt = {
            "type": types.MessageType.Warning,
            "message": inert(question),
            # Eglot fills in the first action.
            "actions": [{"title": _NOT_NOW}, {"title": _ALLOW}],
        }
        self._declined.update(lacking)
        try:
            choice = await asyncio.wait_for(
                self._session.ask(types.WINDOW_SHOW_MESSAGE_REQUEST, prompt), _PROMPT_SECONDS
            )
        except TimeoutError:
            return
        if dig(choice, "title") == _ALLOW:
            try:
                for root in lacking:
                    consent.allow(root, settings)
            except UserError as error:
                self._session.show(str(error))


def _consent_question(folders: list[str], settings: RemoteSettings) -> str | None:
    """None while no provider is set up. The search's notice then says how to set one up."""
    from fc_lsp.deep.providers.registry import provider_for  # Slow to import.

    try:
        provider = provider_for(settings)
        provider.require_set_up()
    except RemoteError:
        return None
    return provider.consent_question(folders)
