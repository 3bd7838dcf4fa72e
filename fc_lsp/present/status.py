"""The status in words. The command line prints these sentences, and the server sends them for editors to show."""

from collections.abc import Iterator
from typing import Any

import msgspec

from fc_lsp.text import counted, printable
from fc_lsp.types import Notice
from fc_lsp.workspace.status import FileStatus, FolderStatus, Status


def as_json(status: Status) -> dict[str, Any]:
    about_file = [describe_file(status.file)] if status.file else []
    sentences = [*describe(status), *about_file, *map(describe_notice, status.notices)]
    value: dict[str, Any] = msgspec.to_builtins(status)
    return value | {"sentences": sentences}


def describe(status: Status) -> list[str]:
    remote = status.remote
    deep = "forbidden" if remote.forbidden else "allowed" if remote.allowed_folders else "needs consent"
    sentences = [
        *(sentence for folder in status.folders for sentence in _describe_folder(folder)),
        f"Model: {status.model.state} ({status.model.name}).",
        f"Refiner: {status.refiner.state} ({status.refiner.name}).",
        *([refiner_advice(status.refiner.problem)] if status.refiner.state == "missing" else []),
        f"Deep search: {deep}.",
    ]
    return list(map(printable, sentences))


def refiner_advice(problem: str) -> str:
    return (
        f"Searches are not refined: {problem.rstrip('. ')}. "
        "Run `fc-lsp doctor` while online, or set FC_LSP_REFINE_MODEL to a folder or to `off`."
    )


def describe_file(file: FileStatus) -> str:
    return printable(f"{file.path}: {file.message}")


def describe_notice(notice: Notice) -> str:
    return printable(f"{notice.code}: {notice.message}")


def describe_work(status: Status) -> str:
    """What a request is waiting for."""
    if pending := sum(folder.pending for folder in status.folders):
        return f"Indexing: {counted(pending, 'file')} to do"
    return "Loading the model" if status.model.state == "loading" else "Searching"


def _describe_folder(folder: FolderStatus) -> Iterator[str]:
    facts = [f"{counted(folder.files, 'file')} indexed"]
    if folder.buffers:
        facts.append(f"{folder.buffers:,} from unsaved text")
    if folder.state == "indexing":
        facts.append(f"{folder.pending:,} to do" if folder.pending else "catching up")
    if folder.watcher.state != "off":
        facts.append(f"{folder.watcher.state} for changes")
    yield f"{folder.path}: {', '.join(facts)}."
    if folder.not_utf8:
        yield f"Not in UTF-8, so only their ASCII words are found: {folder.not_utf8:,} of its files."
    if folder.skipped:
        yield f"Left out: {', '.join(f'{count:,} {reason}' for reason, count in folder.skipped.items())}."
