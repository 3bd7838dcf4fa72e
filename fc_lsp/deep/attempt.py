"""One remote search in folders that have consent, under one deadline and one budget."""

import asyncio
from collections.abc import Callable, Hashable, Sequence
from contextlib import aclosing

from msgspec import structs

from fc_lsp.deep import consent
from fc_lsp.deep.answer import check_answer
from fc_lsp.deep.codes import Code, RemoteError, notice
from fc_lsp.deep.conversation import Conversation, Findings
from fc_lsp.deep.endpoint import endpoint
from fc_lsp.deep.implementation import implementations
from fc_lsp.deep.merge import merge
from fc_lsp.deep.opening import opening
from fc_lsp.deep.providers.windsurf import credentials, turnstile
from fc_lsp.deep.providers.windsurf.client import Client, JwtCache
from fc_lsp.deep.providers.windsurf.transport import Transport
from fc_lsp.deep.tools.budget import Budget
from fc_lsp.deep.tools.codebase import Codebase, Share
from fc_lsp.settings import RemoteSettings
from fc_lsp.types import Notice, SearchRequest, SearchResult, WorkspaceView

_REMEMBERED_ANSWERS = 64
_MAX_FOLLOW_UP = 8


class Attempt:
    def __init__(
        self,
        request: SearchRequest,
        local: SearchResult,
        views: Sequence[WorkspaceView],
        settings: RemoteSettings,
        progress: Callable[[str], None],
        warn: Callable[[Notice], None],
    ) -> None:
        self._deadline = asyncio.get_running_loop().time() + settings.deadline_seconds
        self._budget = Budget()
        self._queueing = False
        self._request = request
        self._local = local
        self._views = views
        self._url = endpoint(settings)
        self._progress = progress
        self._warn = warn
        self._shares: list[Share] = []

    async def run(self, jwts: JwtCache, remembered: dict[Hashable, Findings]) -> SearchResult:
        """Remembered findings are checked again like new ones."""
        try:
            async with asyncio.timeout_at(self._deadline):
                codebase, key = await asyncio.to_thread(self._prepare)
                findings = remembered.get(key) or await self._ask(codebase, jwts)
                result = await asyncio.to_thread(self._conclude, codebase, findings)
        except TimeoutError:
            raise RemoteError(Code.FC_REMOTE_BUSY if self._queueing else Code.FC_REMOTE_TIMEOUT) from None
        finally:
            # Cancelling a task does not reach its threads.
            self._budget.stopped = True
        remembered[key] = findings
        if len(remembered) > _REMEMBERED_ANSWERS:
            del remembered[next(iter(remembered))]
        return result

    def _prepare(self) -> tuple[Codebase, Hashable]:
        """The codebase, and everything that an answer depends on."""
        self._shares = [Share(view, consent.boundaries(view.root, view.repositories)) for view in self._views]
        codebase = Codebase(self._shares, self._budget)
        if not any(codebase.children(codebase.root)):
            raise RemoteError(Code.FC_REMOTE_NO_FILES)
        folders = tuple((view.root, view.version, tuple(choices.items())) for view, choices in self._shares)
        return codebase, (structs.replace(self._request, wait=False, explain=False), folders, self._url)

    async def _ask(self, codebase: Codebase, jwts: JwtCache) -> Findings:
        discovery = await asyncio.to_thread(credentials.discover)
        credential = discovery.require()
        if discovery.variable_is_cut:
            self._warn(notice(Code.FC_KEY_TRUNCATED))
        self._queueing = True
        async with turnstile.admitted(self._url, lambda: self._progress("Waiting for another deep search")):
            self._queueing = False
            hints = self._local.hits if self._request.mode == "hybrid" else None
            first_message = await asyncio.to_thread(opening, codebase, self._request.query, hints)
            async with aclosing(await asyncio.to_thread(Transport, self._url)) as transport:
                client = Client(transport, credential, jwts, self._deadline, self._confirm_consent)
                return await Conversation(client, codebase, first_message, self._request.limit).run(self._progress)

    def _conclude(self, codebase: Codebase, findings: Findings) -> SearchResult:
        accepted = check_answer(codebase, findings.answer)
        counts = {"accepted": len(accepted), "rejected": len(findings.answer) - len(accepted)}
        if findings.budget_spent:
            self._warn(notice(Code.FC_REMOTE_BUDGET, **counts))
        if not accepted:
            raise RemoteError(Code.FC_RANGES_REJECTED if findings.answer else Code.FC_ANSWER_EMPTY, numbers=counts)
        if counts["rejected"]:
            self._warn(notice(Code.FC_RANGES_REJECTED, **counts))
        found = implementations(codebase, accepted, findings.spans_read) + accepted
        asked = self._request.query.lower().split()
        terms = [term for term in findings.terms_found if term.lower() not in asked]
        return SearchResult(
            hits=merge(found, self._local.hits if self._request.mode == "hybrid" else (), self._request.limit),
            complete=self._local.complete and not findings.budget_spent and not counts["rejected"],
            follow_up=tuple(dict.fromkeys([*terms[:_MAX_FOLLOW_UP], *self._local.follow_up])),
        )

    def _confirm_consent(self) -> None:
        """Revoking, from any process, also ends a search that is under way."""
        for view, before in self._shares:
            now = consent.boundaries(view.root, list(before))
            if any(before.get(place, True) and not allowed for place, allowed in now.items()):
                raise RemoteError(Code.FC_CONSENT_REQUIRED)
