"""One build for all: before a tier indexes the files that it holds back, look for another that has them."""

import math
import time

from fc_lsp.index.cache.manifest import IndexCache
from fc_lsp.index.workers.pool import Pool
from fc_lsp.types import Tier
from fc_lsp.workspace.indexer import Indexer
from fc_lsp.workspace.upkeep import Upkeep

# How often a follower looks at the cache, and a builder for followers.
_FOLLOW_SECONDS = 0.05
_LEAD_SECONDS = 0.25
# How often a builder that is followed saves what it has so far.
_CHECKPOINT_SECONDS = 1.0
# Following may take this share of a core.
_FOLLOW_SHARE = 0.1


class SharedBuild:
    def __init__(self, tier: Tier, indexer: Indexer, cache: IndexCache, upkeep: Upkeep, pool: Pool) -> None:
        self._tier, self._indexer, self._cache, self._upkeep, self._pool = tier, indexer, cache, upkeep, pool
        self._lease = cache.lease(tier)
        self._jobs: set[int] | None = None  # Those that the lease was taken for, until they are done.
        self._next_look = self._next_checkpoint = 0.0

    def step(self) -> float:
        """Returns when the next step is due."""
        if self._indexer.held_back and time.monotonic() >= self._next_look:
            self._look()
        if self._indexer.held_back:
            return self._next_look
        return math.inf if self._jobs is None else self._lead(self._jobs)

    def close(self) -> None:
        self._pool.set_waiting(self, False)
        self._lease.release()

    def _look(self) -> None:
        indexer, start = self._indexer, time.thread_time()
        # Asked first: whatever the last builder saved before it let go is then read below.
        may_build = self._lease.may_build()
        if self._cache.has_news(self._tier):
            indexer.adopt(self._cache.load(self._tier))
        if not may_build:
            self._lease.show("followed")
            if self._pool.is_awaited:
                self._lease.show("awaited")
            self._next_look = time.monotonic() + max(
                _FOLLOW_SECONDS, min(1, (time.thread_time() - start) / _FOLLOW_SHARE)
            )
        elif not indexer.held_back and self._jobs is None:
            self._lease.release()
        else:
            if not indexer.files.segments and (similar := self._cache.load_similar(self._tier, indexer.count_matching)):
                indexer.adopt(similar)
            indexer.start_held_back()
            self._jobs = set(indexer.running)

    def _lead(self, jobs: set[int]) -> float:
        now = time.monotonic()
        if jobs.isdisjoint(self._indexer.running):
            self._jobs = None
            self._upkeep.save_soon(self._saved)
            return math.inf
        self._pool.set_waiting(self, self._lease.is_shown("awaited"))
        if now >= self._next_checkpoint and self._indexer.files.segments and self._lease.is_shown("followed"):
            self._next_checkpoint = now + _CHECKPOINT_SECONDS
            self._upkeep.save_soon(lambda: None)
        return now + _LEAD_SECONDS

    def _saved(self) -> None:
        if self._jobs is None:
            self.close()
