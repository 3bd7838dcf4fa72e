"""What the user is told about workspaces: the status, the notices, and why a file is missing."""

import asyncio
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from fc_lsp import storage
from fc_lsp.embedding.model import Model
from fc_lsp.embedding.model_source import ModelSource
from fc_lsp.files.reasons import EXPLANATIONS, Reason
from fc_lsp.index.live_segment import LiveSegment
from fc_lsp.index.roles import ON_REQUEST, FileRole
from fc_lsp.index.segment import FileField
from fc_lsp.notices import Code, notice
from fc_lsp.text import well_formed
from fc_lsp.types import CONTENTS, Notice, Tier
from fc_lsp.workspace.snapshot import Snapshot
from fc_lsp.workspace.status import FileStatus, FolderStatus, ModelStatus, RemoteStatus, Status, WatcherStatus
from fc_lsp.workspace.tiers import EAGER
from fc_lsp.workspace.workspace import Workspace
from fc_lsp.workspace.workspaces import Workspaces

CUTS_RESULTS = frozenset(
    {Code.FC_INDEXING, Code.FC_TOO_MANY_FILES, Code.FC_FOLDER_UNUSABLE, Code.FC_INDEXING_FAILED, Code.FC_FILES_CHANGING}
)


def status(
    workspaces: Workspaces, models: ModelSource[Model], refiner: ModelSource[str], remote: RemoteStatus
) -> Status:
    model = model_status(models)
    looks = [workspace.look() for workspace in workspaces.values()]
    folders = [_folder_status(snapshot, is_current) for snapshot, is_current in looks]
    ready = model.state != "loading" and all(is_current for _, is_current in looks)
    told = list(notices([snapshot for snapshot, _ in looks], workspaces.too_wide, models, EAGER))
    return Status("ready" if ready else "indexing", folders, model, model_status(refiner), remote, told)


def model_status(source: ModelSource[Any]) -> ModelStatus:
    return ModelStatus(well_formed(source.name), source.state, well_formed(source.problem), source.downloaded_bytes)


def _folder_status(snapshot: Snapshot, is_current: bool) -> FolderStatus:
    segments = list(snapshot.all_segments())
    counts, not_utf8 = np.zeros(len(CONTENTS), np.int64), 0
    for each in segments:
        counts += np.bincount(each.segment.files[each.live, FileField.CONTENT], minlength=len(CONTENTS))
        not_utf8 += int(np.count_nonzero(each.segment.files[each.live, FileField.ROLES] & FileRole.NOT_UTF8.value))
    return FolderStatus(
        uri=Path(snapshot.root).as_uri(),
        path=well_formed(snapshot.root),
        state="ready" if is_current else "indexing",
        files=int(counts.sum()),
        chunks=sum(int(np.diff(each.segment.place_starts).sum(where=each.live)) for each in segments),
        pending=snapshot.pending,
        buffers=sum(each.live_count for each in segments if each.buffers is not None),
        contents={
            name: count for name, count in zip(CONTENTS, counts.tolist(), strict=True) if count or name == "code"
        },
        not_utf8=not_utf8,
        skipped={reason.value: count for reason, count in sorted(snapshot.skipped.items())},
        watcher=WatcherStatus(snapshot.watcher_health, snapshot.watcher_problem),
    )


def notices(
    snapshots: Sequence[Snapshot], too_wide: Sequence[str], models: ModelSource[Model], tiers: Sequence[Tier]
) -> Iterator[Notice]:
    for root in too_wide:
        message = f"{root} is too wide to index. Open a project folder, or set `allow_home_folder`."
        yield notice(Code.FC_FOLDER_UNUSABLE, message)
    if any(not each.failure and not each.incomplete.isdisjoint(tiers) for each in snapshots):
        yield notice(Code.FC_INDEXING, "Indexing is under way, so some hits may be missing. Search again in a moment.")
    if models.state == "missing":
        yield notice(Code.FC_MODEL_MISSING, model_advice(models))
    for snapshot in snapshots:
        yield from _folder_notices(snapshot)
    if not snapshots and not too_wide:
        yield notice(Code.FC_NO_FOLDER, "No folder is open, so nothing is indexed. Open a project folder.")


def _folder_notices(snapshot: Snapshot) -> Iterator[Notice]:
    root = snapshot.root
    if snapshot.failure or Reason.FAILED in snapshot.skipped:
        cause = snapshot.failure or "a worker kept dying"
        yield notice(Code.FC_INDEXING_FAILED, f"Indexing {root} failed ({cause}). See the log, then reindex.")
    if problem := snapshot.root_problem:
        yield notice(Code.FC_FOLDER_UNUSABLE, f"{root} {problem}. It is indexed as soon as that is fixed.")
    if Reason.TOO_MANY in snapshot.skipped:
        message = f"Only part of {root} is indexed. Raise the `max_files` setting, or `exclude` some folders."
        yield notice(Code.FC_TOO_MANY_FILES, message)
    if problem := snapshot.cache_problem:
        message = f"The cache at {storage.cache_dir()} cannot be written ({problem}), so the index is kept in memory."
        yield notice(Code.FC_CACHE_UNAVAILABLE, message + " Fix that, or set FC_LSP_CACHE_DIR.")
    if snapshot.watcher_health == "polling":
        yield notice(Code.FC_WATCHER_POLLING, f"{root} is rescanned now and then: {snapshot.watcher_problem}.")


def model_advice(models: ModelSource[Model]) -> str:
    return (
        f"The embedding model {models.name} is missing ({models.problem}), so search goes by words alone. "
        "Run `fc-lsp doctor` while online, or set SEMBLE_MODEL_NAME to a Model2Vec folder."
    )


async def file_status(location: str, holder: tuple[Workspace, str] | None) -> FileStatus:
    if holder is None:
        return FileStatus(well_formed(location), False, "outside", "It is not in a workspace folder.")
    workspace, path = holder
    shown = well_formed(path)
    is_folder = os.path.isdir(location) and not os.path.islink(location)
    verdict = await asyncio.wrap_future(workspace.judge(path + "/a.py" if is_folder else path))
    snapshot = workspace.snapshot
    if isinstance(verdict, Reason):
        return FileStatus(shown, False, verdict.value, f"It is not indexed: {EXPLANATIONS[verdict]}.")
    if is_folder and verdict:
        return FileStatus(shown, True, None, "It is a folder whose files are indexed.")
    if found := snapshot.find(path):
        return FileStatus(shown, True, None, " ".join(_how_indexed(*found[1:])))
    if path not in snapshot.buffers and not os.path.lexists(location):
        return FileStatus(shown, False, "missing", "There is no such file.")
    return FileStatus(shown, False, "pending", "It is waiting to be indexed.")


def _how_indexed(indexed: LiveSegment, row: int) -> Iterator[str]:
    roles, content = indexed.segment.files[row, [FileField.ROLES, FileField.CONTENT]].tolist()
    kind = "translations" if roles & FileRole.TRANSLATION else "data" if roles & FileRole.DATA else CONTENTS[content]
    language = indexed.segment.languages[row]
    origin = ", from its unsaved text" if indexed.buffers is not None else ""
    yield f"It is indexed as {kind if language == kind else f'{language} {kind}'}{origin}."
    if roles & ON_REQUEST:
        yield f"To find it, name it, quote its text, or add `in:{'docs' if kind == 'docs' else 'all'}`."
    if roles & FileRole.NOT_UTF8:
        yield "Its encoding is not UTF-8, so its words outside ASCII cannot be found. Save it as UTF-8."
