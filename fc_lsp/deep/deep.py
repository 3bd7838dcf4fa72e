"""Deep search as the engine sees it: local hits in, a merged list out, whatever the service does."""

import asyncio
import logging
import traceback
from collections.abc import Callable, Hashable, Sequence

from msgspec import structs

from fc_lsp.deep import consent
from fc_lsp.deep.attempt import Attempt
from fc_lsp.deep.codes import Code, RemoteError, notice
from fc_lsp.deep.conversation import Findings
from fc_lsp.deep.providers.windsurf.client import JwtCache
from fc_lsp.settings import RemoteSettings
from fc_lsp.types import Notice, SearchRequest, SearchResult, WorkspaceView

_log = logging.getLogger(__name__)


class DeepSearch:
    def __init__(self) -> None:
        self._jwts: JwtCache = {}
        self._remembered: dict[Hashable, Findings] = {}

    async def search(
        self,
        request: SearchRequest,
        local: SearchResult,
        views: Sequence[WorkspaceView],
        settings: RemoteSettings,
        progress: Callable[[str], None],
    ) -> SearchResult:
        """Raises nothing but cancellation: a failure gives the local hits and a notice."""
        notices: list[Notice] = []
        try:
            allowed = await asyncio.to_thread(_allowed_views, views, settings)
            if len(allowed) < len(views):
                notices.append(notice(Code.FC_CONSENT_PARTIAL))
            attempt = Attempt(request, local, allowed, settings, progress, notices.append)
            result = await attempt.run(self._jwts, self._remembered)
            complete = result.complete and len(allowed) == len(views)
            return structs.replace(result, complete=complete, notices=(*local.notices, *notices))
        except RemoteError as error:
            notices.append(error.notice)
        except Exception as error:
            # An exception's own text could hold a credential or words of the service.
            _log.error(
                "Deep search failed with %s:\n%s", type(error), "".join(traceback.format_tb(error.__traceback__))
            )
            notices.append(notice(Code.FC_REMOTE_INTERNAL))
        return structs.replace(local, complete=False, notices=(*local.notices, *notices))

    async def aclose(self) -> None:
        """Forget the JWT and the remembered answers. Connections end with the search that opened them."""
        self._jwts.clear()
        self._remembered.clear()


def _allowed_views(views: Sequence[WorkspaceView], settings: RemoteSettings) -> list[WorkspaceView]:
    if settings.no_external:
        raise RemoteError(Code.FC_EXTERNAL_DISABLED)
    if allowed := [view for view in views if consent.is_allowed(view.root)]:
        return allowed
    raise RemoteError(Code.FC_CONSENT_REQUIRED if views else Code.FC_REMOTE_NO_FILES)
