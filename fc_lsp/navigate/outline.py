"""The definitions of a file as a tree, or the files of a folder with their main definitions."""

import sys
from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from fc_lsp.cancellation import checkpoint
from fc_lsp.navigate.main_definitions import chief_first
from fc_lsp.search.corpus import Corpus
from fc_lsp.search.indexed_file import IndexedFile
from fc_lsp.types import Kind

_MAIN_DEFINITIONS = 8
_BATCH_FILES = 64
_SIGNATURE_CHARACTERS = 160


class Entry(Struct, frozen=True, rename="camel", gc=False):
    """A definition. Lines are 1-based and inclusive."""

    name: str  # With its owner, unless that is the entry above it.
    kind: Kind
    start_line: int
    end_line: int
    name_line: int
    signature: str  # The line that names it. Empty in a folder's outline, which reads no file.
    children: list["Entry"]


class FileOutline:
    """A budget leaves most files of a big folder out, so their main definitions are chosen only when asked for."""

    def __init__(self, corpus: Corpus, file: int, entries: Callable[[int], list[Entry]]) -> None:
        """`entries` is given the file's number."""
        indexed = corpus.file(file)
        self._file, self._entries = file, entries
        self.root, self.path = indexed.live_segment.root, indexed.segment.paths[indexed.row]
        self.roles: int = corpus.roles.item(file)
        self.has_definitions = indexed.end > indexed.first

    @cached_property
    def entries(self) -> list[Entry]:
        return self._entries(self._file)


class Outline(Struct, frozen=True):
    """Of one file, with all its definitions in order; or of a folder, with each file's main ones, the chief first."""

    is_folder: bool
    files: list[FileOutline]


def outline(corpus: Corpus, allowed: NDArray[np.bool_], root: str, path: str) -> Outline | None:
    """`path` is empty for the whole of `root`. None unless it is an allowed file, or a folder that has one."""
    file = corpus.find(root, path)
    if file is not None and allowed[file]:
        tree = _tree(corpus.file(file))
        return Outline(False, [FileOutline(corpus, file, lambda _: tree)])
    below = [file for _, file in sorted(_files_below(corpus, allowed, root, f"{path}/" if path else ""))]
    outlines: list[FileOutline] = []
    for start in range(0, len(below), _BATCH_FILES):
        batch = below[start : start + _BATCH_FILES]
        entries = _Batch(corpus, batch).entries
        outlines += (FileOutline(corpus, file, entries) for file in batch)
    return Outline(True, outlines) if outlines else None


class _Batch:
    """Neighbouring files, whose main definitions are chosen together at a fraction of the cost."""

    def __init__(self, corpus: Corpus, files: list[int]) -> None:
        self._corpus, self._files = corpus, files

    def entries(self, file: int) -> list[Entry]:
        indexed, found = self._corpus.file(file), dict[str, Entry]()
        for number in self._ranked[file]:
            entry = _entry(indexed, int(number))
            found.setdefault(entry.name, entry)
            if len(found) == _MAIN_DEFINITIONS:
                break
        return list(found.values())

    @cached_property
    def _ranked(self) -> dict[int, NDArray[np.int64]]:
        checkpoint()
        files = np.sort(self._files)
        ranked = (each for segment, _, rows in self._corpus.by_segment(files) for each in chief_first(segment, rows))
        return dict(zip(files.tolist(), ranked, strict=True))


def _files_below(corpus: Corpus, allowed: NDArray[np.bool_], root: str, folder: str) -> Iterator[tuple[str, int]]:
    for each, start in zip(corpus.segments, corpus.starts, strict=False):
        for file, path in enumerate(each.segment.paths if each.root == root else (), start):
            if path.startswith(folder) and allowed[file]:
                yield path, file


def _tree(indexed: IndexedFile) -> list[Entry]:
    lines = indexed.lines(0, sys.maxsize)
    top: list[Entry] = []
    entries: list[Entry] = []
    for number in range(indexed.first, indexed.end):
        row = indexed.definition(number)
        entries.append(_entry(indexed, number, lines[row.name_line].strip()[:_SIGNATURE_CHARACTERS]))
        (entries[row.parent].children if row.parent >= 0 else top).append(entries[-1])
    return top


def _entry(indexed: IndexedFile, number: int, signature: str = "") -> Entry:
    row, name = indexed.definition(number), indexed.title(number)[0]
    if row.parent >= 0:
        name = name.removeprefix(indexed.title(indexed.first + row.parent)[1] + ".")
    return Entry(name, Kind(row.kind), row.first_line + 1, row.last_line + 1, row.name_line + 1, signature, [])
