"""The definitions of a file as a tree, or the files of a folder with their main definitions."""

import sys
from collections.abc import Iterator

import msgspec
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from fc_lsp.cancellation import checkpoint
from fc_lsp.index.roles import known_name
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


class FileOutline(Struct, frozen=True):
    root: str
    path: str
    roles: int
    entries: list[Entry]


class Outline(Struct, frozen=True):
    """Of one file, with all its definitions in order; or of a folder, with each file's main ones, the chief first."""

    is_folder: bool
    files: list[FileOutline]


def outline(corpus: Corpus, allowed: NDArray[np.bool_], root: str, path: str) -> Outline | None:
    """`path` is empty for the whole of `root`. None unless it is an allowed file, or a folder that has one."""
    file = corpus.find(root, path)
    if file is not None and allowed[file]:
        indexed = corpus.file(file)
        entries = _tree(indexed, indexed.lines(0, sys.maxsize))
        return Outline(False, [FileOutline(root, path, corpus.roles.item(file), entries)])
    files = [
        FileOutline(root, each, corpus.roles.item(file), _main(_tree(corpus.file(file), None), each))
        for each, file in sorted(_files_below(corpus, allowed, root, f"{path}/" if path else ""))
    ]
    return Outline(True, files) if files else None


def _files_below(corpus: Corpus, allowed: NDArray[np.bool_], root: str, folder: str) -> Iterator[tuple[str, int]]:
    for each, start in zip(corpus.segments, corpus.starts, strict=False):
        for file, path in enumerate(each.segment.paths if each.root == root else (), start):
            if path.startswith(folder) and allowed[file]:
                yield path, file


def _tree(indexed: IndexedFile, lines: list[str] | None) -> list[Entry]:
    checkpoint()
    top: list[Entry] = []
    entries: list[Entry] = []
    for number in range(indexed.first, indexed.end):
        row = indexed.definition(number)
        parent = entries[row.parent] if row.parent >= 0 else None
        title = indexed.title(number)[0]
        name = title.removeprefix(indexed.title(indexed.first + row.parent)[1] + ".") if parent else title
        signature = lines[row.name_line].strip()[:_SIGNATURE_CHARACTERS] if lines else ""
        entries.append(
            Entry(name, Kind(row.kind), row.first_line + 1, row.last_line + 1, row.name_line + 1, signature, [])
        )
        (parent.children if parent else top).append(entries[-1])
    return top


def _main(entries: list[Entry], path: str) -> list[Entry]:
    """The file's namesake, then public before private, types before the rest, and long before short."""
    namesake = known_name(path).replace("_", "").replace("-", "").lower()
    found: dict[str, Entry] = {}
    pending = entries[::-1]
    while pending:
        entry = pending.pop()
        is_wrapper = entry.kind is Kind.MODULE or len(entry.children) == 1
        if is_wrapper and entry.name.lower() != namesake and any(each.kind in TYPE_KINDS for each in entry.children):
            pending += entry.children[::-1]
        else:
            found.setdefault(entry.name, msgspec.structs.replace(entry, children=[]))

    def standing(entry: Entry) -> tuple[bool, bool, bool, int]:
        is_private, lines = entry.name.startswith("_"), entry.end_line - entry.start_line
        return entry.name.lower() != namesake, is_private, entry.kind not in TYPE_KINDS, -lines

    return sorted(found.values(), key=standing)[:_MAIN_DEFINITIONS]
