"""The open folders and documents, as the event loop sees them."""

import asyncio
import os
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from fc_lsp.files.locations import relative
from fc_lsp.files.reading import digest_of
from fc_lsp.types import Tier
from fc_lsp.workspace.documents import Document, revised
from fc_lsp.workspace.snapshot import Snapshot
from fc_lsp.workspace.workspace import Workspace
from fc_lsp.workspace.writer import Services

_PATIENCE_SECONDS = 0.05
# The settings that no workspace reads.
_PER_REQUEST = ("remote", "max_query_length", "max_results", "max_message_bytes", "workspace_symbols")


class Workspaces(Mapping[str, Workspace]):
    """By the real path of the folder. A location is the real, absolute path of a file."""

    def __init__(self, services: Services, watch: bool, on_change: Callable[[], None]) -> None:
        self.too_wide: list[str] = []  # Folders that were opened, and are not indexed.
        self.documents: dict[str, Document] = {}  # By location.
        self._services, self._watch, self._on_change = services, watch, on_change
        self._open: dict[str, Workspace] = {}

    def __getitem__(self, root: str) -> Workspace:
        return self._open[root]

    def __iter__(self) -> Iterator[str]:
        return iter(self._open)

    def __len__(self) -> int:
        return len(self._open)

    def snapshots(self) -> list[Snapshot]:
        return [workspace.snapshot for workspace in self._open.values()]

    def holders(self, location: str) -> list[tuple[Workspace, str]]:
        """The workspaces that a file lies in, each with the file's path there."""
        return [(each, path) for root, each in self._open.items() if (path := relative(root, location))]

    def add(self, root: str) -> None:
        if root not in self._open and root not in self.too_wide:
            self._start(root)

    def configure(self, services: Services) -> None:
        """Each folder starts afresh, from its cache, if a setting that indexing reads has changed."""
        before, self._services = self._services.settings, services
        if replace(before, **{name: getattr(services.settings, name) for name in _PER_REQUEST}) != services.settings:
            roots, self.too_wide = [*self._open, *self.too_wide], []
            for root in roots:
                self._start(root)

    def remove(self, root: str) -> None:
        if root in self.too_wide:
            self.too_wide.remove(root)
        if workspace := self._open.pop(root, None):
            workspace.close()

    def set_buffer(self, location: str, text: bytes | None) -> None:
        holders = self.holders(location)
        before = self.documents.pop(location, None)
        if text is not None:
            self.documents[location] = revised(location, text, before, partial(_is_indexed, holders, text))
        for workspace, path in holders:
            self._services.pool.warm_up()
            workspace.set_document(path, self.documents.get(location))

    def file_changed(self, location: str) -> None:
        document = self.documents.get(location)
        if document and document.is_edited:
            self.set_buffer(location, document.text)
        for workspace, path in self.holders(location):
            workspace.touch([path])

    def reindex(self, folder: str) -> None:
        """Index a workspace, or any folder in one, again. A workspace that has failed starts afresh."""
        for root, workspace in list(self._open.items()):
            path = relative(root, folder)
            if path is not None and workspace.snapshot.failure:
                self._start(root)
            elif path is not None:
                workspace.reindex(path)

    def wake(self) -> None:
        """Safe from any thread."""
        for workspace in list(self._open.values()):
            workspace.wake()

    async def catch_up(self, tiers: Collection[Tier], wholly: bool) -> None:
        """Wait until the snapshots hold every edit so far; with `wholly`, every change on disk too."""
        for workspace, future in [(each, each.catch_up(tiers, wholly)) for each in self._open.values()]:
            if future is None:
                continue
            done = asyncio.wrap_future(future)
            await (self._wait_wholly(workspace, done, tiers) if wholly else _wait_for_edits(workspace, done))
            if self._open.get(workspace.root, workspace) is not workspace:
                await self.catch_up(tiers, wholly)

    async def close(self) -> None:
        closing = list(self._open.values())
        for workspace in closing:
            self.remove(workspace.root)
        self._services.pool.close()
        for workspace in closing:
            await asyncio.to_thread(workspace.wait_closed)

    async def _wait_wholly(self, workspace: Workspace, done: asyncio.Future[None], tiers: Collection[Tier]) -> None:
        try:
            while not done.done():
                needs_bulk_work = not workspace.snapshot.incomplete.isdisjoint(tiers)
                self._services.pool.set_waiting(done, needs_bulk_work)
                await asyncio.wait([done], timeout=None if needs_bulk_work else _PATIENCE_SECONDS)
        finally:
            self._services.pool.set_waiting(done, False)

    def _start(self, root: str) -> None:
        is_too_wide = root in (os.path.dirname(root), os.path.realpath(Path.home()))
        if is_too_wide and not self._services.settings.allow_home_folder:
            self.remove(root)
            self.too_wide.append(root)
            return
        if before := self._open.get(root):
            before.close()
        self._open[root] = workspace = Workspace(root, self._services, self._watch, self._on_change, before)
        for location, document in self.documents.items():
            if path := relative(root, location):
                workspace.set_document(path, document)


async def _wait_for_edits(workspace: Workspace, done: asyncio.Future[None]) -> None:
    """A picker must not freeze behind a long first build. Its answer will say that it is incomplete."""
    while not done.done():
        await asyncio.wait([done], timeout=_PATIENCE_SECONDS)
        if workspace.snapshot.is_in_long_build:
            return


def _is_indexed(holders: list[tuple[Workspace, str]], text: bytes) -> bool:
    """Whether the file on disk was last indexed with that text."""
    found = filter(None, (workspace.snapshot.find(path) for workspace, path in holders))
    return any(each.buffers is None and each.segment.digests.item(row) == digest_of(text) for _, each, row in found)
