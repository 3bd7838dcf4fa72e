"""What `fc/status` and `fc-lsp status` report."""

from typing import Literal

from msgspec import Struct

from fc_lsp.embedding.model_source import ModelState
from fc_lsp.types import Notice

State = Literal["indexing", "ready"]


class WatcherStatus(Struct, frozen=True):
    state: Literal["watching", "polling", "off"]
    problem: str


class FolderStatus(Struct, frozen=True, rename="camel"):
    uri: str
    path: str
    state: State
    files: int
    chunks: int
    pending: int
    buffers: int
    contents: dict[str, int]
    skipped: dict[str, int]
    not_utf8: int
    watcher: WatcherStatus


class ModelStatus(Struct, frozen=True, rename="camel"):
    name: str
    state: ModelState
    problem: str
    downloaded_bytes: int


class RemoteStatus(Struct, frozen=True, rename="camel"):
    forbidden: bool
    allowed_folders: list[str]


class FileStatus(Struct, frozen=True):
    path: str
    indexed: bool
    reason: str | None
    message: str


class Status(Struct, frozen=True, omit_defaults=True):
    state: State
    folders: list[FolderStatus]
    model: ModelStatus
    refiner: ModelStatus
    remote: RemoteStatus
    notices: list[Notice]
    file: FileStatus | None = None
