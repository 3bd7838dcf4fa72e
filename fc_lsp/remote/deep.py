"""Deep search as the engine sees it: local hits in, a merged list out, whatever the service does."""

import asyncio
import importlib
import logging
import traceback
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from msgspec import structs

from fc_lsp.remote import consent
from fc_lsp.remote.codes import Code, RemoteError, notice
from fc_lsp.settings import RemoteSettings
from fc_lsp.types import Notice, SearchRequest, SearchResult, WorkspaceView

if TYPE_CHECKING:
    from fc_lsp.remote.service import Service

_log = logging.getLogger(__name__)


class DeepSearch:
    def __init__(self) -> None:
        self._service: Service | None = None

    async def search(
        self,
        request: SearchRequest,
        local: SearchResult,
        views: Sequence[WorkspaceView],
        settings: RemoteSettings,
        progress: Callable[[str], None],
    ) -> SearchResult:
        """Raises nothing but cancellation: a failure gives the local hits and a notice."""
        if not request.query.strip() or request.limit < 1:
            return local
        notices: list[Notice] = []
        try:
            allowed = await asyncio.to_thread(_allowed_views, views, settings)
            if len(allowed) < len(views):
                notices.append(notice(Code.FC_CONSENT_PARTIAL))
            service = await self._load_service()
            result = await service.search(request, local, allowed, settings, progress, notices.append)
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
        self._service = None

    async def _load_service(self) -> "Service":
        # Importing httpx takes long enough to hold up the local hits, and most sessions never need it.
        module = await asyncio.to_thread(importlib.import_module, "fc_lsp.remote.service")
        self._service = self._service or module.Service()
        return self._service


def _allowed_views(views: Sequence[WorkspaceView], settings: RemoteSettings) -> list[WorkspaceView]:
    if settings.no_external:
        raise RemoteError(Code.FC_EXTERNAL_DISABLED)
    if allowed := [view for view in views if consent.is_allowed(view.root)]:
        return allowed
    raise RemoteError(Code.FC_CONSENT_REQUIRED if views else Code.FC_REMOTE_NO_FILES)
