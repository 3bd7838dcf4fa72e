"""Runs any request for hits on snapshots that are fresh enough, and says what the answer may lack."""

import asyncio
import itertools
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Executor
from functools import partial

import msgspec
import numpy as np
from numpy.typing import NDArray

from fc_lsp.cancellation import run_cancellably
from fc_lsp.embedding.model import Model
from fc_lsp.embedding.model_source import ModelSource
from fc_lsp.index.live_segment import StaleError
from fc_lsp.notices import Code, notice
from fc_lsp.search.corpus import Corpus
from fc_lsp.search.coverage.reach import Reach
from fc_lsp.types import Options, SearchResult, Tier
from fc_lsp.workspace import reporting
from fc_lsp.workspace.snapshot import Snapshot
from fc_lsp.workspace.workspaces import Workspaces

_STALE_RETRIES = 3

# Finds hits among the files of a corpus that the mask allows. It may be run on a thread, and more than once.
Find = Callable[[Corpus, NDArray[np.bool_]], SearchResult]


class Answerer:
    def __init__(self, workspaces: Workspaces, models: ModelSource[Model]) -> None:
        self._workspaces, self._models = workspaces, models
        self._last_corpus: tuple[Hashable, Corpus] | None = None

    def forget(self) -> None:
        """Let go of the segments of a folder that was removed."""
        self._last_corpus = None

    async def answer(
        self, options: Options, reach: Reach, find: Find, *, slow: bool = False, threads: Executor | None = None
    ) -> SearchResult:
        """A hit in a file that has changed unnoticed has that file indexed again, and the search repeated."""
        restless: list[StaleError] = []
        for attempt in itertools.count():
            await self._workspaces.catch_up(reach.tiers, options.wait and not restless)
            snapshots = self._workspaces.snapshots()
            try:
                work = partial(self._find, snapshots, reach, restless, find)
                result = await run_cancellably(work, slow=slow, threads=threads)
                break
            except StaleError as stale:
                if attempt >= _STALE_RETRIES:
                    restless.append(stale)
                    await asyncio.sleep(0)
                elif workspace := self._workspaces.get(stale.root):
                    # One stale file hints at more, so a second has the whole folder looked over.
                    workspace.touch([stale.path, ""] if attempt else [stale.path])
        if self._last_corpus:
            # A timer, unlike `call_soon`, runs after the answer has been sent.
            asyncio.get_running_loop().call_later(0, self._last_corpus[1].release_pages)
        notices = list(reporting.notices(snapshots, self._workspaces.too_wide, self._models, reach.tiers))
        if restless:
            notices.append(notice(Code.FC_FILES_CHANGING, "Some files kept changing and were left out. Search again."))
        return msgspec.structs.replace(
            result,
            complete=result.complete and reporting.CUTS_RESULTS.isdisjoint(each.code for each in notices),
            notices=(*notices, *result.notices),
        )

    def _find(self, snapshots: list[Snapshot], reach: Reach, left_out: list[StaleError], find: Find) -> SearchResult:
        corpus = self.corpus(snapshots, reach.tiers)
        return find(corpus, _without(corpus, reach.mask(corpus), left_out)) if corpus else SearchResult()

    def corpus(self, snapshots: list[Snapshot], tiers: Sequence[Tier]) -> Corpus | None:
        segments = [each for snapshot in snapshots for tier in tiers for each in snapshot.segments.get(tier, ())]
        if not segments:
            return None
        inputs, last = (tuple(segments), self._models.model), self._last_corpus
        if last is None or last[0] != inputs:
            self._last_corpus = last = (inputs, Corpus(*inputs))
        return last[1]


def _without(corpus: Corpus, allowed: NDArray[np.bool_], stale: list[StaleError]) -> NDArray[np.bool_]:
    if stale:
        allowed = allowed.copy()
        allowed[[file for each in stale if (file := corpus.find(each.root, each.path)) is not None]] = False
    return allowed
