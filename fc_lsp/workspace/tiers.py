"""For each tier in a workspace: its files on disk, and its unsaved buffers on top of them."""

import os
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress

from fc_lsp.embedding.model import Model
from fc_lsp.files.reading import UNTRUSTED, digest_of, settled_stamp
from fc_lsp.files.reasons import Reason
from fc_lsp.files.tiers import FileType
from fc_lsp.files.tree import Tree
from fc_lsp.index.live_segment import LiveSegment, without
from fc_lsp.types import TIERS, Tier
from fc_lsp.workspace.documents import Document
from fc_lsp.workspace.freshness import Progress
from fc_lsp.workspace.indexer import Indexer

# Indexed from the start, and what `ready` stands for. The other tiers are indexed on their first use.
EAGER: tuple[Tier, ...] = ("program",)


class Tiers:
    def __init__(self, root: str, tree: Tree, make_indexer: Callable[[Tier], Indexer]) -> None:
        self.disk: dict[Tier, Indexer] = {}  # The tiers in use.
        self.unsaved = {tier: make_indexer(tier) for tier in TIERS}
        self.buffers: dict[str, bytes] = {}  # The text of each open document that counts.
        self.model: Model | None = None
        self._root, self._tree = root, tree
        self._documents: dict[str, Document] = {}
        self._unchecked_documents: set[str] = set()
        self._unindexed_stamps: dict[str, int] = {}

    def activate(self, tier: Tier, indexer: Indexer, model: Model | None) -> bool:
        """Bring in a tier as the cache had it, and index what has changed. Returns whether files went."""
        self.use_model(model)
        files = dict(self._tree.files(tier))
        gone = indexer.files.paths() - files.keys()
        indexer.remove(gone)
        indexer.use_model(model)
        self.disk[tier] = indexer
        indexer.check_files(files.items(), urgent=False, is_first_look=True)
        self.recheck_documents()
        return bool(gone)

    def use_model(self, model: Model | None) -> None:
        if model is not self.model:
            self.model = model
            self.check_files({path for each in self.disk.values() for path in each.use_model(model)}, urgent=False)
            self.recheck_documents(path for each in self.unsaved.values() for path in each.use_model(model))

    def distrust(self, folder: str) -> None:
        """Have the next check index a folder's files again. The root is ""."""
        for indexer in self.disk.values():
            indexer.distrust(folder and folder + "/")

    def check_files(self, paths: Collection[str], urgent: bool) -> int:
        """Returns how many may have changed, counting tiers that are not in use, since deep search reads them."""
        types = {path: self._tree.file_type(path) for path in paths}
        changed = 0
        for tier, indexer in self.disk.items():
            own = {path: each.language for path, each in types.items() if each and tier in each.tiers}
            indexer.remove(types.keys() - own.keys())
            changed += indexer.check_files(own.items(), urgent)
        for path, file_type in types.items():
            if file_type and self.disk.keys().isdisjoint(file_type.tiers):
                with suppress(OSError):
                    stamp = settled_stamp(os.lstat(os.path.join(self._root, path)))
                    changed += stamp == UNTRUSTED or stamp != self._unindexed_stamps.get(path)
                    self._unindexed_stamps[path] = stamp
        return changed

    def set_documents(self, documents: Mapping[str, Document | None]) -> None:
        self._unchecked_documents.update(documents)
        for path, document in documents.items():
            if document is None:
                self._documents.pop(path, None)
            else:
                self._documents[path] = document

    def recheck_documents(self, paths: Iterable[str] | None = None) -> None:
        """Mark the open documents among those paths, or all of them, for `check_documents`."""
        self._unchecked_documents.update(self._documents if paths is None else self._documents.keys() & paths)

    def check_documents(self, drafted: Collection[str]) -> None:
        """Index the marked buffers that need it. One that equals its file is served from the file's segment."""
        paths, self._unchecked_documents = self._unchecked_documents, set()
        types = {path: file_type for path in paths if (file_type := self._admit(path))}
        for tier, disk in self.disk.items():
            unsaved, needed, changed = self.unsaved[tier], set(), []
            for path, (language, tiers) in types.items():
                if tier in tiers:
                    digest = digest_of(text := self.buffers[path])
                    if disk.digest(path) != digest:
                        needed.add(path)
                        if unsaved.expected_digest(path) != digest:
                            changed.append((path, language, text))
            unsaved.remove(paths - needed)
            unsaved.index_buffers(changed, drafted)

    def segments(self, tier: Tier) -> tuple[LiveSegment, ...]:
        unsaved = self.unsaved[tier].files
        return (*without(self.disk[tier].files.segments, unsaved.paths()), *unsaved.segments)

    def refusal(self, path: str) -> Reason | None:
        """Why a file's text was not indexed; its unsaved text, if it has any."""
        records = (indexer.files.record(path) for indexer in (*self.unsaved.values(), *self.disk.values()))
        return next((record.refusal for record in records if record and record.refusal != Reason.OTHER_TIER), None)

    def caught_up(self) -> frozenset[Tier]:
        return frozenset(tier for tier, indexer in self.disk.items() if not indexer.waiting_files)

    def progress(self, is_built: bool) -> Progress:
        buffer_jobs = frozenset(number for indexer in self.unsaved.values() for number in indexer.running)
        file_jobs = [(job, tier) for tier, indexer in self.disk.items() for job in indexer.running.values()]
        return Progress(
            is_built,
            self.caught_up(),
            buffer_jobs,
            quick_jobs=buffer_jobs.union(job.number for job, _ in file_jobs if not job.is_bulk),
            bulk_jobs={job.number: tier for job, tier in file_jobs if job.is_bulk},
            followed=frozenset(tier for tier, indexer in self.disk.items() if indexer.held_back),
        )

    def _admit(self, path: str) -> FileType | None:
        """Put a document in `buffers` and return its type, if it counts."""
        self.buffers.pop(path, None)
        document = self._documents.get(path)
        if document is None or not (document.is_edited or os.path.lexists(os.path.join(self._root, path))):
            return None
        verdict = self._tree.judge(path)
        if isinstance(verdict, Reason):
            return None
        self.buffers[path] = document.text
        return verdict
