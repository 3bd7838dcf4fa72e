"""The segments that one search covers, seen as a single numbered list of files."""

import zlib
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from fc_lsp.embedding.model import Model
from fc_lsp.index.live_segment import LiveSegment
from fc_lsp.index.roles import ASIDE
from fc_lsp.index.segment import FileField, Segment, starts_of
from fc_lsp.search.indexed_file import IndexedFile

_ASIDE_PRIOR = 0.6
_tie_breakers: WeakKeyDictionary[Segment, NDArray[np.float64]] = WeakKeyDictionary()
_path_lists: WeakKeyDictionary[Segment, tuple[bytes, memoryview]] = WeakKeyDictionary()


class Corpus:
    """Everything here depends on the live files alone, never on how they are spread over segments."""

    def __init__(self, segments: Sequence[LiveSegment], model: Model | None) -> None:
        self.segments = tuple(segments)
        self.model = model if model and all(each.segment.model == model.digest for each in segments) else None
        self.starts: list[int] = starts_of([len(each.live) for each in segments]).tolist()
        self.size = self.starts[-1]
        self.live: NDArray[np.bool_] = np.concatenate([each.live for each in segments])
        self.live_count = sum(each.live_count for each in segments)
        self.all_live = self.live_count == self.size
        self.files = np.concatenate([each.segment.files for each in segments])
        self.roles: NDArray[np.int32] = self.files[:, FileField.ROLES].copy()
        self.tie_breakers = np.concatenate([_tie_breaker(each.segment) for each in segments])
        # The first pass multiplies by this, which also settles its ties.
        self.priors = np.where(self.roles & ASIDE, _ASIDE_PRIOR, 1.0) + self.tie_breakers
        self._by_roles: dict[int, NDArray[np.bool_]] = {}

    def having(self, roles: int) -> NDArray[np.bool_]:
        """The files with any of those roles. The mask is kept, so it must not be changed."""
        if roles not in self._by_roles:
            self._by_roles[roles] = self.roles & roles > 0
        return self._by_roles[roles]

    def release_pages(self) -> None:
        for each in self.segments:
            each.segment.release_pages()

    def locate(self, file: int) -> tuple[LiveSegment, int]:
        number = bisect_right(self.starts, file) - 1
        return self.segments[number], file - self.starts[number]

    def file(self, file: int) -> IndexedFile:
        return IndexedFile(*self.locate(file))

    def path(self, file: int) -> str:
        live_segment, row = self.locate(file)
        return live_segment.segment.paths[row]

    def location(self, file: int) -> str:
        return self.file(file).location

    def find(self, root: str, path: str) -> int | None:
        for each, start in zip(self.segments, self.starts, strict=False):
            if each.root == root and (row := each.segment.rows.get(path)) is not None and each.live[row]:
                return start + row
        return None

    def files_ending_with(self, ending: str) -> Iterator[int]:
        """The live files whose path is that, or ends in it after a `/`, in any letter case."""
        return self.files_containing(f"/{ending.lower().lstrip('/')}\0")

    def files_containing(self, wanted: str) -> Iterator[int]:
        """The live files with that text in their path, which is taken in lower case and with a `/` in front."""
        needle = wanted.encode()
        for each, start in zip(self.segments, self.starts, strict=False):
            text, offsets = _path_list(each.segment)
            at = -1
            while (at := text.find(needle, at + 1)) >= 0:
                if each.live[row := bisect_right(offsets, at) - 1]:
                    yield start + row

    def by_segment(self, files: NDArray[np.intp]) -> Iterator[tuple[Segment, slice, NDArray[np.intp]]]:
        """Cut ascending file numbers by segment: the segment, the slice of `files`, and the rows."""
        if len(self.segments) == 1:
            yield self.segments[0].segment, slice(None), files
            return
        cuts = files.searchsorted(self.starts).tolist()
        for each, start, first, end in zip(self.segments, self.starts, cuts, cuts[1:], strict=False):
            if end > first:
                yield each.segment, slice(first, end), files[first:end] - start


def _tie_breaker(segment: Segment) -> NDArray[np.float64]:
    """Far below any real difference of score, and fixed by the path."""
    if segment not in _tie_breakers:
        _tie_breakers[segment] = np.array([zlib.crc32(path.encode()) for path in segment.paths]) * 2.0**-52
    return _tie_breakers[segment]


def _path_list(segment: Segment) -> tuple[bytes, memoryview]:
    """All paths as one text, which is far quicker to search, and where each starts."""
    if segment not in _path_lists:
        paths = [f"/{path.lower()}\0".encode() for path in segment.paths]
        _path_lists[segment] = b"".join(paths), starts_of([len(path) for path in paths]).data
    return _path_lists[segment]


def joined(arrays: Sequence[NDArray[Any]]) -> NDArray[Any]:
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)
