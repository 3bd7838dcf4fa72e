"""One deep search in folders that have consent, under one deadline and one budget."""

import asyncio
from collections.abc import Callable, Hashable, Sequence

from msgspec import structs

from fc_lsp.deep import consent
from fc_lsp.deep.answer import check_answer
from fc_lsp.deep.codes import RemoteCode, RemoteError
from fc_lsp.deep.conversation import Findings, converse
from fc_lsp.deep.implementation import implementations
from fc_lsp.deep.merge import merge
from fc_lsp.deep.providers.interface import Job, Provider
from fc_lsp.deep.tools.budget import Budget
from fc_lsp.deep.tools.codebase import Codebase, Share
from fc_lsp.deep.tools.index import Index
from fc_lsp.types import SearchRequest, SearchResult, WorkspaceView

_REMEMBERED_ANSWERS = 64
_MAX_FOLLOW_UP = 8


class Attempt:
    def __init__(
        self,
        request: SearchRequest,
        local: SearchResult,
        views: Sequence[WorkspaceView],
        index_of: Callable[[Codebase], Index],
        provider: Provider,
        progress: Callable[[str], None],
        warn: Callable[[RemoteError], None],
    ) -> None:
        self._deadline = asyncio.get_running_loop().time() + provider.settings.deadline_seconds
        self._budget = Budget()
        self._request = request
        self._local = local
        self._views = views
        self._index_of = index_of
        self._provider = provider
        self._progress = progress
        self._warn = warn
        self._shares: list[Share] = []

    async def run(self, remembered: dict[Hashable, Findings]) -> SearchResult:
        """Remembered findings are checked again like new ones."""
        job = None
        try:
            async with asyncio.timeout_at(self._deadline):
                job, key = await asyncio.to_thread(self._prepare)
                findings = remembered.get(key) or await self._ask(job)
                result = await asyncio.to_thread(self._conclude, job.codebase, findings)
        except TimeoutError:
            was_queueing = job and job.is_queueing
            raise RemoteError(RemoteCode.FC_REMOTE_BUSY if was_queueing else RemoteCode.FC_REMOTE_TIMEOUT) from None
        finally:
            # Cancelling a task does not reach its threads.
            self._budget.stopped = True
        remembered[key] = findings
        if len(remembered) > _REMEMBERED_ANSWERS:
            del remembered[next(iter(remembered))]
        return result

    def _prepare(self) -> tuple[Job, Hashable]:
        """The job, and everything that an answer depends on."""
        request, settings = self._request, self._provider.settings
        self._shares = [Share(view, consent.boundaries(view.root, settings, view.repositories)) for view in self._views]
        codebase = Codebase(self._shares, self._budget)
        if not any(codebase.children(codebase.root)):
            raise RemoteError(RemoteCode.FC_REMOTE_NO_FILES)
        job = Job(
            query=codebase.outgoing(request.query),
            local_hits=self._local.hits if request.mode == "hybrid" else None,
            limit=request.limit,
            codebase=codebase,
            index=self._index_of(codebase),
            deadline=self._deadline,
            progress=self._progress,
            warn=self._warn,
            confirm_consent=self._confirm_consent,
        )
        folders = tuple((view.root, view.version, tuple(choices.items())) for view, choices in self._shares)
        return job, (structs.replace(request, wait=False, explain=False), folders, settings)

    async def _ask(self, job: Job) -> Findings:
        async with self._provider.dialogue(job) as dialogue:
            return await converse(dialogue, job)

    def _conclude(self, codebase: Codebase, findings: Findings) -> SearchResult:
        accepted = check_answer(codebase, findings.answer)
        counts = {"accepted": len(accepted), "rejected": len(findings.answer) - len(accepted)}
        if findings.budget_spent:
            self._warn(RemoteError(RemoteCode.FC_REMOTE_BUDGET, numbers=counts))
        if not accepted:
            code = RemoteCode.FC_RANGES_REJECTED if findings.answer else RemoteCode.FC_ANSWER_EMPTY
            raise RemoteError(code, numbers=counts)
        if counts["rejected"]:
            self._warn(RemoteError(RemoteCode.FC_RANGES_REJECTED, numbers=counts))
        found = implementations(codebase, accepted, findings.spans_read) + accepted
        local_hits = self._local.hits if self._request.mode == "hybrid" else ()
        asked = self._request.query.lower().split()
        terms = [term for term in findings.terms_found if term.lower() not in asked]
        return structs.replace(
            self._local,
            hits=merge(found, local_hits, self._request.limit, findings.lead),
            complete=self._local.complete and not findings.budget_spent and not counts["rejected"],
            follow_up=tuple(dict.fromkeys([*terms[:_MAX_FOLLOW_UP], *self._local.follow_up])),
        )

    def _confirm_consent(self) -> None:
        """Revoking, from any process, also ends a search that is under way."""
        for view, before in self._shares:
            now = consent.boundaries(view.root, self._provider.settings, list(before))
            if any(before.get(folder, True) and not allowed for folder, allowed in now.items()):
                raise RemoteError(RemoteCode.FC_CONSENT_REQUIRED)
