"""The definitions of a file as a tree, or the files of a folder with their main definitions."""

import sys
from collections.abc import Iterator

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from fc_lsp.cancellation import checkpoint
from fc_lsp.index.packed import is_among
from fc_lsp.index.segment import DefinitionField
from fc_lsp.search.corpus import Corpus
from fc_lsp.search.indexed_file import IndexedFile
from fc_lsp.types import TYPE_KINDS, Kind

_MAIN_DEFINITIONS = 8
_SIGNATURE_CHARACTERS = 160


class Entry(Struct, frozen=True, rename="camel"):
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

    def __init__(self, corpus: Corpus, file: int, entries: list[Entry] | None = None) -> None:
        self._indexed = indexed = corpus.file(file)
        self._entries = entries
        self.root, self.path = indexed.live_segment.root, indexed.segment.paths[indexed.row]
        self.roles: int = corpus.roles.item(file)
        self.has_definitions = indexed.end > indexed.first

    @property
    def entries(self) -> list[Entry]:
        if self._entries is None:
            self._entries = _main(self._indexed) if self.has_definitions else []
        return self._entries


class Outline(Struct, frozen=True):
    """Of one file, with all its definitions in order; or of a folder, with each file's main ones, the chief first."""

    is_folder: bool
    files: list[FileOutline]


def outline(corpus: Corpus, allowed: NDArray[np.bool_], root: str, path: str) -> Outline | None:
    """`path` is empty for the whole of `root`. None unless it is an allowed file, or a folder that has one."""
    file = corpus.find(root, path)
    if file is not None and allowed[file]:
        return Outline(False, [FileOutline(corpus, file, _tree(corpus.file(file)))])
    below = sorted(_files_below(corpus, allowed, root, f"{path}/" if path else ""))
    files = [FileOutline(corpus, file) for _, file in below]
    return Outline(True, files) if files else None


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


def _main(indexed: IndexedFile) -> list[Entry]:
    """The file's namesake, then public before private, types before the rest, and long before short."""
    checkpoint()
    segment, own = indexed.segment, slice(indexed.first, indexed.end)
    columns = segment.definitions[own].T
    is_type = is_among(columns[DefinitionField.KIND], TYPE_KINDS)
    length = columns[DefinitionField.LAST_LINE] - columns[DefinitionField.FIRST_LINE]
    owner_bytes = columns[DefinitionField.TITLE_BYTES] - columns[DefinitionField.NAME_BYTES]
    is_namesake = segment.name_hashes[own] == segment.file_name_hashes[indexed.row]
    name_starts = segment.title_starts[indexed.row] + segment.title_offsets[own] + owner_bytes
    is_private = segment.titles.take(name_starts) == ord("_")
    order = np.lexsort((-length, ~is_type, is_private, ~is_namesake))
    found: dict[str, Entry] = {}
    for at in order[_outermost(columns, is_type, is_namesake).take(order)]:
        entry = _entry(indexed, indexed.first + int(at))
        found.setdefault(entry.name, entry)
        if len(found) == _MAIN_DEFINITIONS:
            break
    return list(found.values())


def _outermost(columns: NDArray[np.int32], is_type: NDArray[np.bool_], is_kept: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """A module that holds a type gives way to what it holds, and so does anything that holds a type alone."""
    kinds, parents = columns[DefinitionField.KIND], columns[DefinitionField.PARENT]
    children, types = (np.bincount(parents + 1, each, len(parents) + 1)[1:] for each in (None, is_type))
    is_wrapper = ((kinds == Kind.MODULE.value) | (children == 1)) & (types > 0) & ~is_kept
    shown: NDArray[np.bool_] = parents < 0
    while (opened := shown & is_wrapper).any():
        shown = shown & ~opened | opened.take(parents) & (parents >= 0)
    return shown
