"""One build for all: before a tier indexes the files that it holds back, look for another that has them."""

import math
import time
from collections.abc import Callable
from contextlib import suppress

from fc_lsp.files.tree import Listing, Tree
from fc_lsp.index.cache.manifest import IndexCache
from fc_lsp.index.workers.pool import Pool
from fc_lsp.types import Tier
from fc_lsp.workspace.indexer import Indexer
from fc_lsp.workspace.upkeep import Upkeep

# How often a builder looks for followers.
_LEAD_SECONDS = 0.25
# How often a follower looks at the cache, and a builder that is followed saves. Both slow down as a build drags on.
_FOLLOW_SECONDS = (0.05, 0.5)
_CHECKPOINT_SECONDS = (1, 10)


def scanned(cache: IndexCache, make_tree: Callable[[dict[str, Listing]], Tree]) -> Tree:
    """A folder's first scan judges every file, so one process does that and the others only check its listings."""
    lease = cache.lease("scan")
    try:
        while not (listings := cache.load_listings()) and not lease.may_build():
            time.sleep(_FOLLOW_SECONDS[0])
        tree = make_tree(listings or cache.load_listings())
        tree.scan()
        if lease.is_held:
            with suppress(OSError):  # The save after the build will tell the user.
                cache.save(tree.listings, {})
        return tree
    finally:
        lease.release()


def _pause(since: float, share: float, bounds: tuple[float, float]) -> float:
    return min(max(share * (time.monotonic() - since), bounds[0]), bounds[1])


class SharedBuild:
    def __init__(self, tier: Tier, indexer: Indexer, cache: IndexCache, upkeep: Upkeep, pool: Pool) -> None:
        self._tier, self._indexer, self._cache, self._upkeep, self._pool = tier, indexer, cache, upkeep, pool
        self._lease = cache.lease(tier)
        self._jobs: set[int] | None = None  # Those that the lease was taken for, until they are done.
        self._began = self._next_look = self._next_checkpoint = 0.0

    def step(self) -> float:
        """Returns when the next step is due."""
        if self._indexer.held_back and time.monotonic() >= self._next_look:
            self._look()
        if self._indexer.held_back:
            return self._next_look
        if self._jobs is not None:
            return self._lead(self._jobs)
        self._began = 0
        return math.inf

    def close(self) -> None:
        self._pool.set_waiting(self, False)
        self._lease.release()

    def _look(self) -> None:
        indexer, self._began = self._indexer, self._began or time.monotonic()
        # Asked first: whatever the last builder saved before it let go is then read below.
        may_build = self._lease.may_build()
        if self._cache.has_news(self._tier):
            indexer.adopt(self._cache.load(self._tier))
        if not may_build:
            self._lease.show("followed")
            if self._pool.is_awaited:
                self._lease.show("awaited")
            self._next_look = time.monotonic() + _pause(self._began, 0.08, _FOLLOW_SECONDS)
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
            self._next_checkpoint = now + _pause(self._began, 0.2, _CHECKPOINT_SECONDS)
            self._upkeep.save_soon(lambda: None)
        return now + _LEAD_SECONDS

    def _saved(self) -> None:
        if self._jobs is None:
            self.close()
