"""The index as a model may use it: the same as if only the files of the codebase existed, and only as masked.

Filtering the hits would not do. A withheld file would still count in the rarity of words, and a search for a guess at a
masked value would find its line.
"""

import re
import threading
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from concurrent.futures import Future, wait
from dataclasses import replace
from functools import cached_property, partial
from typing import TypeVar

import numpy as np

from fc_lsp.cancellation import run_until
from fc_lsp.deep.masking.mask import MASK
from fc_lsp.deep.tools.codebase import Codebase, Entry, Span
from fc_lsp.deep.tools.excerpts import Excerpt
from fc_lsp.deep.tools.local_index import LocalIndex
from fc_lsp.files.reading import Limits, digest_of
from fc_lsp.index import terms
from fc_lsp.index.live_segment import LiveSegment, StaleError, without
from fc_lsp.index.segment import FileField, Segment
from fc_lsp.index.workers.jobs import Job, Outcome, Task
from fc_lsp.navigate.listings import outline_text, uses_text
from fc_lsp.navigate.outline import outline
from fc_lsp.navigate.uses.finding import uses
from fc_lsp.navigate.uses.names import parse_name
from fc_lsp.search.corpus import Corpus
from fc_lsp.search.postings import Postings
from fc_lsp.syntax.notebooks import NOTEBOOK, NOTEBOOK_SOURCE
from fc_lsp.types import CONTENTS, Kind

_T = TypeVar("_T")

_MAX_USES = 200
_LISTING_CHARACTERS = 5_000
# More than this would hold up the indexing of edits.
_MAX_QUICK_BYTES = 300_000
_POLL_SECONDS = 0.1
_MASK = re.compile(re.escape(MASK.decode()))

# By workspace folder, the last segment of masked files, with what it was built from.
MaskedSegments = dict[str, tuple[Hashable, Segment | None]]


class Index:
    """Safe from any thread. Its first use reads every file."""

    def __init__(self, codebase: Codebase, local: LocalIndex, built: MaskedSegments) -> None:
        self._codebase = codebase
        self._local = local
        self._built = built
        self._lock = threading.Lock()

    def search(self, query: str, limit: int) -> list[Excerpt]:
        result = self._with_corpus(lambda corpus: self._local.search(corpus, _MASK.sub("", query).strip(), limit))
        excerpts = []
        for hit in result.hits if result else ():
            if entry := self._codebase.entry_of(hit):
                lines = (self._codebase.lines(entry) or [])[hit.start_line - 1 : hit.end_line]
                title = "" if hit.kind is Kind.FILE else hit.title
                excerpts.append(Excerpt(Span(entry.path, hit.start_line, hit.end_line), title, lines, hit.cursor_line))
        return excerpts

    def uses(self, written: str) -> str:
        name = parse_name(written)
        result = self._with_corpus(lambda corpus: uses(corpus, corpus.live, name, _MAX_USES))
        return uses_text(result, self._codebase.virtual_path, _LISTING_CHARACTERS) if result and result.hits else ""

    def outline(self, entry: Entry) -> str:
        texts = (
            outline_text(found, self._codebase.virtual_path, _LISTING_CHARACTERS)
            for root, path in self._codebase.origins(entry)
            if (found := self._with_corpus(lambda corpus: outline(corpus, corpus.live, root, path)))  # noqa: B023
        )
        return "\n".join(texts)

    def rarity(self, stems: Sequence[str]) -> Mapping[str, float]:
        """Of those stems that some file holds."""
        postings = self._with_corpus(lambda corpus: Postings(corpus, terms.term_keys(stems))) if stems else None
        if postings is None:
            return {}
        rarities = zip(stems, postings.rarity.tolist(), postings.counts.tolist(), strict=True)
        return {stem: rarity for stem, rarity, count in rarities if count}

    def _with_corpus(self, use: Callable[[Corpus], _T]) -> _T | None:
        """A file that changes during the search is left out."""
        while True:
            with self._lock:
                corpus = self._corpus
            try:
                return run_until(self._must_stop, partial(use, corpus)) if corpus else None
            except StaleError as stale:
                with self._lock:
                    self._corpus = self._corpus_of(without(corpus.segments if corpus else (), [stale.path]))

    def _must_stop(self) -> bool:
        self._codebase.budget.check_running()
        return False

    @cached_property
    def _corpus(self) -> Corpus | None:
        """A file keeps its row only if it was indexed from the very text that may be sent."""
        segments, changed = [], dict[str, list[Task]]()
        for each in self._local.corpus.segments if self._local.corpus else ():
            live = np.zeros_like(each.live)
            for row in np.flatnonzero(each.live).tolist():
                path, language = each.segment.paths[row], each.segment.languages[row]
                if (text := _sendable(self._codebase, each.root, path)) is None:
                    continue
                live[row] = digest_of(text) == each.segment.digests.item(row)
                if not live[row]:
                    content = CONTENTS[each.segment.files.item(row, FileField.CONTENT)]
                    language = NOTEBOOK_SOURCE if language == NOTEBOOK else language
                    changed.setdefault(each.root, []).append(Task(path, language, content, len(text), text=text))
            segments.append(replace(each, live=live, buffers=_Texts(self._codebase, each.root, each.segment)))
        for root, tasks in changed.items():
            if segment := self._segment_of(root, sorted(tasks)):
                live = np.ones(len(segment.paths), bool)
                texts = {task.path: task.text or b"" for task in tasks}
                segments.append(LiveSegment(root, segment, live, np.zeros(len(live), np.int64), ~live, texts))
        return self._corpus_of([each for each in segments if each.live_count])

    def _corpus_of(self, segments: Sequence[LiveSegment]) -> Corpus | None:
        return Corpus(segments, self._local.corpus.model) if segments and self._local.corpus else None

    def _segment_of(self, root: str, tasks: list[Task]) -> Segment | None:
        model = self._local.corpus.model if self._local.corpus else None
        chosen = (model.folder, model.digest) if model else None
        inputs = (chosen, *((task.path, task.language, digest_of(task.text or b"")) for task in tasks))
        if self._built.get(root, (None,))[0] != inputs:
            size = sum(task.size for task in tasks)
            done = Future[Outcome]()
            # The texts have passed the limits already.
            job = Job(-1, root, tasks, Limits(size, size), chosen, is_bulk=size > _MAX_QUICK_BYTES)
            self._local.pool.submit(job, lambda _, outcome: done.set_result(outcome))
            while not wait([done], _POLL_SECONDS).done:
                self._codebase.budget.check_running()
            self._built[root] = inputs, done.result().segment
        return self._built[root][1]


class _Texts(Mapping[str, bytes]):
    """Stands in for the disk, so that even a file that has just changed is read through the guard."""

    def __init__(self, codebase: Codebase, root: str, segment: Segment) -> None:
        self._codebase, self._root, self._segment = codebase, root, segment
        self._checked: dict[str, bytes] = {}

    def __getitem__(self, path: str) -> bytes:
        if path not in self._checked:
            text = _sendable(self._codebase, self._root, path)
            if text is None or digest_of(text) != self._segment.digests.item(self._segment.rows[path]):
                raise StaleError(self._root, path)
            self._checked[path] = text
        return self._checked[path]

    def __iter__(self) -> Iterator[str]:
        return iter(self._segment.paths)

    def __len__(self) -> int:
        return len(self._segment.paths)


def _sendable(codebase: Codebase, root: str, path: str) -> bytes | None:
    entry = codebase.entry_at(root, path)
    return codebase.read(entry, is_charged=False) if entry else None
