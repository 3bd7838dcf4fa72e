"""The params that the server reads."""

from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

Token = int | str
_Index = Annotated[int, Meta(ge=0)]


class _Camel(Struct, rename="camel"):
    pass


class Position(_Camel):
    line: _Index
    character: _Index = 0


class Range(_Camel):
    start: Position
    end: Position


class Document(_Camel):
    uri: str
    text: str = ""


class DocumentParams(_Camel):
    text_document: Document


class RangeParams(DocumentParams):
    range: Range


class UsesTarget(_Camel):
    name: str | None = None
    text_document: Document | None = None
    position: Position | None = None


class Change(_Camel):
    text: str
    range: Range | None = None


class ChangeParams(DocumentParams):
    content_changes: list[Change]


class ActionContext(_Camel):
    trigger_kind: int | None = None
    only: list[str] | None = None


class ActionParams(RangeParams):
    context: ActionContext = msgspec.field(default_factory=ActionContext)


class Tokens(_Camel):
    work_done_token: Token | None = None
    partial_result_token: Token | None = None


class CancelProgress(_Camel):
    token: Token


class Folder(_Camel):
    uri: str


class FolderChange(_Camel):
    added: list[Folder] = []
    removed: list[Folder] = []


class FolderChangeParams(_Camel):
    event: FolderChange


class WatchedFilesParams(_Camel):
    changes: list[Folder] = []


class Initialize(_Camel):
    process_id: int | None = None
    client_info: Any = None
    root_uri: str | None = None
    root_path: str | None = None
    workspace_folders: list[Folder] = []
    capabilities: Any = None
    initialization_options: Any = None


class StatusParams(_Camel):
    uri: str | None = None


class SymbolParams(_Camel):
    query: str = ""


class Command(_Camel):
    command: str
    arguments: list[Any] = []


def dig(value: Any, *keys: str) -> Any:
    """A nested capability, or None."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value
