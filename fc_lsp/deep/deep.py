"""Deep search as the engine sees it: local hits in, a merged list out, whatever the service does."""

import asyncio
import logging
import traceback
from collections.abc import Callable, Hashable, Sequence
from functools import partial

from msgspec import structs

from fc_lsp.deep import consent
from fc_lsp.deep.attempt import Attempt
from fc_lsp.deep.codes import RemoteCode, RemoteError
from fc_lsp.deep.conversation import Findings
from fc_lsp.deep.providers.interface import Provider
from fc_lsp.deep.providers.registry import provider_for
from fc_lsp.deep.tools.index import Index, MaskedSegments
from fc_lsp.deep.tools.local_index import LocalIndex
from fc_lsp.settings import RemoteSettings
from fc_lsp.types import SearchRequest, SearchResult, WorkspaceView

_log = logging.getLogger(__name__)


class DeepSearch:
    def __init__(self) -> None:
        self._provider: Provider | None = None
        self._remembered: dict[Hashable, Findings] = {}
        self._masked_segments: MaskedSegments = {}

    async def search(
        self,
        request: SearchRequest,
        local: SearchResult,
        views: Sequence[WorkspaceView],
        index: LocalIndex,
        settings: RemoteSettings,
        progress: Callable[[str], None],
    ) -> SearchResult:
        """Raises nothing but cancellation: a failure gives the local hits and a notice."""
        problems: list[RemoteError] = []
        provider, result = None, structs.replace(local, complete=False)
        try:
            provider = self._provider_for(settings)
            allowed = await asyncio.to_thread(_allowed_views, views, provider)
            if len(allowed) < len(views):
                problems.append(RemoteError(RemoteCode.FC_CONSENT_PARTIAL))
            index_of = partial(Index, local=index, built=self._masked_segments)
            attempt = Attempt(request, local, allowed, index_of, provider, progress, problems.append)
            result = await attempt.run(self._remembered)
            result = structs.replace(result, complete=result.complete and len(allowed) == len(views))
        except RemoteError as error:
            problems.append(error)
        except Exception as error:
            # An exception's own text could hold a credential or words of the service.
            _log.error(
                "Deep search failed with %s:\n%s", type(error), "".join(traceback.format_tb(error.__traceback__))
            )
            problems.append(RemoteError(RemoteCode.FC_REMOTE_INTERNAL))
        notices = (provider.notice(problem) if provider else problem.notice() for problem in problems)
        return structs.replace(result, notices=(*local.notices, *notices))

    async def aclose(self) -> None:
        """Forget the login and the remembered answers. Connections end with the search that opened them."""
        self._provider = None
        self._remembered.clear()

    def _provider_for(self, settings: RemoteSettings) -> Provider:
        if settings.no_external:
            raise RemoteError(RemoteCode.FC_EXTERNAL_DISABLED)
        if self._provider is None or self._provider.settings != settings:
            self._provider = provider_for(settings)
        return self._provider


def _allowed_views(views: Sequence[WorkspaceView], provider: Provider) -> list[WorkspaceView]:
    provider.require_set_up()
    if allowed := [view for view in views if consent.is_allowed(view.root, provider.settings)]:
        return allowed
    raise RemoteError(RemoteCode.FC_CONSENT_REQUIRED if views else RemoteCode.FC_REMOTE_NO_FILES)
