"""All that changes in a workspace: its tree, its segments and its cache. Only the workspace's own thread uses this."""

import itertools
import math
import os
import time
from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import NamedTuple, Self

from fc_lsp.embedding.model import Model
from fc_lsp.embedding.model_source import ModelSource
from fc_lsp.files.inventory import Inventory
from fc_lsp.files.languages import Languages
from fc_lsp.files.reading import Limits
from fc_lsp.files.reasons import Reason
from fc_lsp.files.tiers import FileType
from fc_lsp.files.tree import Listing, Tree
from fc_lsp.files.watch.watcher import Watcher
from fc_lsp.index.cache.folder import CacheFolder
from fc_lsp.index.cache.manifest import IndexCache
from fc_lsp.index.memory import return_freed_memory
from fc_lsp.index.segment_set import SegmentSet
from fc_lsp.index.workers.jobs import Job, Outcome
from fc_lsp.index.workers.pool import Pool
from fc_lsp.settings import Settings
from fc_lsp.types import TIERS, Tier
from fc_lsp.workspace.documents import Document
from fc_lsp.workspace.freshness import Progress, Work
from fc_lsp.workspace.indexer import Indexer
from fc_lsp.workspace.sharing import SharedBuild, scanned
from fc_lsp.workspace.snapshot import Snapshot
from fc_lsp.workspace.tiers import EAGER, Tiers
from fc_lsp.workspace.upkeep import Upkeep

_MIN_POLL_SECONDS = 1.0
# Polling may take this share of a core.
_POLL_SHARE = 0.03

_versions = itertools.count()


class Services(NamedTuple):
    """What all workspaces share."""

    settings: Settings
    languages: Languages
    models: ModelSource[Model]
    pool: Pool


class Writer:
    def __init__(
        self, root: str, services: Services, watcher: Watcher, post: Callable[[Callable[[], object]], None]
    ) -> None:
        """`post` runs a function on this thread, before the next turn."""
        settings = services.settings
        self.due = 0.0  # When a turn is needed even if nothing changes.
        self._root, self._services, self._watcher, self._post = root, services, watcher, post
        self._limits = Limits(settings.max_file_bytes, settings.max_line_length)
        self._cache = IndexCache(CacheFolder.of(root, settings))
        self._tree = scanned(self._cache, partial(Tree, root, services.languages, settings, watcher))
        self._tiers = Tiers(root, self._tree, self._indexer)
        self._upkeep = Upkeep(self._cache, settings.max_cache_bytes, self._tiers, post)
        self._builds: list[SharedBuild] = []
        self._is_built = False
        self._next_poll = math.inf
        self._version = next(_versions)
        self._revision = 0  # The tree's, when `_listings` was copied from it.
        self._listings: Mapping[str, Listing] = dict(self._tree.listings)
        self._inventory = Inventory()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        try:
            if failure:
                self._services.pool.withdraw(self._root)
            else:
                self._upkeep.finish(self._listings)
        finally:
            for build in self._builds:
                build.close()
            self._cache.close()

    def turn(self, work: Work, documents: Mapping[str, Document | None]) -> tuple[Snapshot, Progress]:
        tiers = self._tiers
        if documents:
            tiers.set_documents(documents)
            self._version = next(_versions)
        for tier in TIERS:
            if tier in work.tiers and tier not in tiers.disk:
                self._load(tier)
        tiers.use_model(self._services.models.model)
        for folder in work.distrusted:
            tiers.distrust(folder)
        self._update([self._location(path) for path in work.saved], urgent="" not in work.saved)
        has_changes = self._update([*work.noticed, *map(self._location, work.distrusted)], urgent=False)
        self._poll()
        if any(indexer.held_back for indexer in tiers.disk.values()):
            # What is taken from the cache below may stand in for an open document, or stop doing so.
            tiers.recheck_documents()
        builds_due = [build.step() for build in self._builds]
        if self._tree.revision != self._revision:
            self._revision, self._listings = self._tree.revision, dict(self._tree.listings)
            self._version = next(_versions)
            self._upkeep.note_change()
            tiers.recheck_documents()
        tiers.check_documents(work.drafted)
        self.due = min(
            self._next_poll, *builds_due, self._upkeep.run(self._listings, is_first_build=not self._is_built)
        )
        if not self._is_built and tiers.caught_up().issuperset(EAGER) and self._upkeep.is_done:
            self._is_built = True
            if self._watcher.health != "off":
                return_freed_memory()
        if self._is_built and self._upkeep.is_done:
            # Not sooner: the index of a folder that was just moved here is of use until then.
            self._upkeep.tidy()
        in_vain = bool(work.noticed) and not has_changes
        return self._snapshot(), tiers.progress(self._is_built)._replace(noticed_in_vain=in_vain)

    def judge(self, path: str) -> FileType | Reason:
        verdict = self._tree.judge(path)
        return verdict if isinstance(verdict, Reason) else self._tiers.refusal(path) or verdict

    def _indexer(self, tier: Tier, files: SegmentSet | None = None) -> Indexer:
        pool = self._services.pool

        def submit(indexer: Indexer, job: Job) -> None:
            pool.submit(
                job, lambda job, outcome: self._post(partial(self._accept, indexer, job, outcome)), indexer.model
            )

        return Indexer(
            files or SegmentSet(self._root), self._limits, tier, self._services.languages, submit, pool.is_queued
        )

    def _accept(self, indexer: Indexer, job: Job, outcome: Outcome) -> None:
        indexer.accept(job, outcome)
        if indexer in self._tiers.disk.values():
            self._upkeep.note_change()
            # A file that stood in for its open document may no longer hold the same text.
            self._tiers.recheck_documents(task.path for task in job.tasks)

    def _load(self, tier: Tier) -> None:
        indexer = self._indexer(tier, self._cache.load(tier))
        self._builds.append(SharedBuild(tier, indexer, self._cache, self._upkeep, self._services.pool))
        if self._tiers.activate(tier, indexer, self._services.models.local_model()):
            self._upkeep.note_change()

    def _location(self, path: str) -> str:
        return os.path.normpath(os.path.join(self._root, path))

    def _update(self, locations: Collection[str], urgent: bool) -> bool:
        """Returns whether any file may have new text."""
        has_changes = bool(locations and self._tiers.check_files(self._tree.update(locations), urgent))
        if has_changes:
            self._version = next(_versions)
        return has_changes

    def _poll(self) -> None:
        """Scan now and then where no event would tell of a change: a missing root has nothing to watch."""
        health, start = self._watcher.health, time.monotonic()
        if health == "off" or (health == "watching" and "" in self._tree.listings):
            self._next_poll = math.inf
        elif start >= self._next_poll:
            self._update([self._root], urgent=False)
            self._next_poll = start + max(_MIN_POLL_SECONDS, (time.monotonic() - start) / _POLL_SHARE)
        elif self._next_poll == math.inf:
            self._next_poll = start + _MIN_POLL_SECONDS

    def _snapshot(self) -> Snapshot:
        tiers = self._tiers
        indexers = tiers.disk.values()
        complete = tiers.caught_up().union(
            tier for tier, indexer in tiers.disk.items() if self._is_built and not indexer.lacks_files
        )
        skipped = sum((indexer.files.refusals for indexer in indexers), +self._tree.skipped)
        del skipped[Reason.OTHER_TIER]
        refused = {tier: indexer.files.reasons() for tier, indexer in tiers.disk.items()}
        self._inventory = self._inventory.updated(self._listings, refused)
        return Snapshot(
            root=self._root,
            version=self._version,
            segments={tier: tiers.segments(tier) for tier in tiers.disk},
            model=tiers.model,
            inventory=self._inventory,
            buffers=dict(tiers.buffers),
            pending=sum(indexer.waiting_files for indexer in indexers),
            incomplete=frozenset(TIERS) - complete,
            is_in_long_build=not self._is_built and any(indexer.has_bulk_work for indexer in indexers),
            skipped=skipped,
            root_problem=self._tree.root_problem,
            cache_problem=self._upkeep.cache_problem,
            watcher_health=self._watcher.health,
            watcher_problem=self._watcher.problem,
        )
