"""Tells the truth about workspaces: the status, the notices, and why a file is missing."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from fc_lsp import storage
from fc_lsp.embedding.model import Model
from fc_lsp.embedding.model_source import ModelSource
from fc_lsp.files.languages import Languages
from fc_lsp.files.reasons import EXPLANATIONS, Reason
from fc_lsp.notices import Code, notice
from fc_lsp.text import well_formed
from fc_lsp.types import Content, Notice
from fc_lsp.workspace.status import FileStatus, FolderStatus, ModelStatus, RemoteStatus, Status, WatcherStatus
from fc_lsp.workspace.writer import Workspace

CUTS_RESULTS = frozenset(
    {Code.FC_INDEXING, Code.FC_TOO_MANY_FILES, Code.FC_FOLDER_UNUSABLE, Code.FC_INDEXING_FAILED, Code.FC_FILES_CHANGING}
)


def status(
    workspaces: Sequence[Workspace], models: ModelSource[Model], remote: RemoteStatus, notices: list[Notice]
) -> Status:
    model = ModelStatus(well_formed(models.name), models.state, well_formed(models.problem), models.downloaded_bytes)
    folders = [_folder_status(workspace) for workspace in workspaces]
    ready = model.state != "loading" and all(folder.state == "ready" for folder in folders)
    return Status("ready" if ready else "indexing", folders, model, remote, notices)


def _folder_status(workspace: Workspace) -> FolderStatus:
    workspace.watcher.flush()
    caught_up = workspace.has_caught_up(["code"])
    published = workspace.published
    parts = [part for parts in published.parts.values() for part in parts]
    skipped = Counter(workspace.tree.skipped if workspace.tree else ())
    for indexer in list(workspace.indexes.disk.values()):
        skipped.update(list(indexer.index.refused.values()))
    contents = {str(content): sum(part.live_count for part in parts) for content, parts in published.parts.items()}
    return FolderStatus(
        uri=Path(workspace.root).as_uri(),
        path=well_formed(workspace.root),
        state="ready" if caught_up else "indexing",
        files=sum(contents.values()),
        chunks=sum(int(np.diff(part.segment.place_starts).sum(where=part.live)) for part in parts),
        pending=published.pending,
        buffers=sum(part.live_count for part in parts if part.buffers is not None),
        contents=contents,
        skipped={reason.value: count for reason, count in sorted(skipped.items()) if count},
        watcher=WatcherStatus(workspace.watcher.health, workspace.watcher.problem),
    )


def notices(
    workspaces: Sequence[Workspace], models: ModelSource[Model], contents: Sequence[Content]
) -> Iterator[Notice]:
    if any(not each.failure and not each.published.incomplete.isdisjoint(contents) for each in workspaces):
        yield notice(Code.FC_INDEXING, "Indexing is under way, so some hits may be missing. Search again in a moment.")
    if models.state == "missing":
        yield notice(Code.FC_MODEL_MISSING, model_advice(models))
    for workspace in workspaces:
        root, tree = workspace.root, workspace.tree
        if workspace.failure or any(
            Reason.FAILED in each.index.refused.values() for each in list(workspace.indexes.disk.values())
        ):
            cause = workspace.failure or "a worker kept dying"
            yield notice(Code.FC_INDEXING_FAILED, f"Indexing {root} failed ({cause}). See the log, then reindex.")
        if tree and tree.root_problem:
            yield notice(
                Code.FC_FOLDER_UNUSABLE, f"{root} {tree.root_problem}. It is indexed as soon as that is fixed."
            )
        if tree and tree.skipped[Reason.TOO_MANY]:
            message = f"Only part of {root} is indexed. Raise the `max_files` setting, or `exclude` some folders."
            yield notice(Code.FC_TOO_MANY_FILES, message)
        if problem := workspace.upkeep.cache_problem:
            message = (
                f"The cache at {storage.cache_dir()} cannot be written ({problem}), so the index is kept in memory."
            )
            yield notice(Code.FC_CACHE_UNAVAILABLE, message + " Fix that, or set FC_LSP_CACHE_DIR.")
        if workspace.watcher.health == "polling":
            yield notice(Code.FC_WATCHER_POLLING, f"{root} is rescanned now and then: {workspace.watcher.problem}.")


def model_advice(models: ModelSource[Model]) -> str:
    return (
        f"The embedding model {models.name} is missing ({models.problem}), so search goes by words alone. "
        "Run `fc-lsp doctor` while online, or set SEMBLE_MODEL_NAME to a Model2Vec folder."
    )


def file_status(location: str, holder: tuple[Workspace, str] | None, languages: Languages) -> FileStatus:
    if holder is None:
        return FileStatus(well_formed(location), False, "outside", "It is not in a workspace folder.")
    workspace, path = holder
    shown = well_formed(path)
    if workspace.tree is None:
        return FileStatus(shown, False, "pending", "The folder is still being scanned.")
    if os.path.isdir(location) and not os.path.islink(location):
        verdict = workspace.tree.judge(path + "/a.py")
        if not isinstance(verdict, Reason):
            return FileStatus(shown, True, None, "It is a folder whose files are indexed.")
    else:
        verdict = workspace.tree.judge(path)
    if not isinstance(verdict, Reason):
        content = languages.content(verdict)
        for part in workspace.published.parts.get(content, ()):
            if (row := part.segment.rows.get(path)) is not None and part.live[row]:
                origin = ", from its unsaved text" if part.buffers is not None else ""
                hint = "" if content == "code" else f" Search it with `in:{content}`."
                return FileStatus(
                    shown, True, None, f"It is indexed as {part.segment.languages[row]} {content}{origin}.{hint}"
                )
        if path not in workspace.buffers and not os.path.lexists(location):
            return FileStatus(shown, False, "missing", "There is no such file.")
        verdict = workspace.indexes.refusal(content, path) or verdict
    if isinstance(verdict, Reason):
        return FileStatus(shown, False, verdict.value, f"It is not indexed: {EXPLANATIONS[verdict]}.")
    return FileStatus(shown, False, "pending", "It is waiting to be indexed.")
