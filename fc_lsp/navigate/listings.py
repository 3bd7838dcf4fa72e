"""Uses and outlines as compact text. `room` is in characters, and may be infinite."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fc_lsp.index.roles import ASIDE
from fc_lsp.navigate.budget import PathNamer, as_text, excerpt, leading, size
from fc_lsp.navigate.outline import Entry, FileOutline, Outline
from fc_lsp.text import counted
from fc_lsp.types import MEMBER_KINDS, Hit, Kind, SearchResult

_LINE_CHARACTERS = 160
# Of the room, the part that names the files whose uses are cut.
_SHARE_OF_CUT_FILES = 0.2
_DEEPEST = 100


class _Detail(NamedTuple):
    depth: int
    signatures: bool
    members: bool


_DETAILS = (
    _Detail(_DEEPEST, signatures=True, members=True),
    _Detail(_DEEPEST, signatures=False, members=True),
    *(_Detail(depth, signatures=False, members=False) for depth in (_DEEPEST, 3, 2, 1)),
)


def uses_text(result: SearchResult, name_path: PathNamer, room: float) -> str:
    """Each use under its file: the line's number, the kind of use, the definition around it, and the line."""
    total, hits = result.total or 0, result.hits
    paths = [name_path(hit.root, hit.path) for hit in hits]
    blocks = [
        [*([path] if path != previous else []), _use_line(hit)]
        for hit, path, previous in zip(hits, paths, ["", *paths], strict=False)
    ]
    lines = [counted(total, "use") + ":", *(line for block in blocks for line in block)]
    if total == len(hits) and size(lines) <= room:
        return as_text(lines, room)
    left, shown = room * (1 - _SHARE_OF_CUT_FILES) - size([lines[0], f"Cut: {total:,} more."]), 0
    while shown < len(blocks) and (left := left - size(blocks[shown])) >= 0:
        shown += 1
    lines = [lines[0], *(line for block in blocks[:shown] for line in block), f"Cut: {total - shown:,} more."]
    for path, count in Counter(paths[shown:]).items():
        if size(lines) + len(line := f"  {count} in {path}") >= room:
            break
        lines.append(line)
    return as_text(lines, room)


def _use_line(hit: Hit) -> str:
    around = "" if hit.kind is Kind.FILE else f" {'of' if _is_named_here(hit) else 'in'} {hit.title}"
    around += f" ({hit.cell})" if hit.cell else ""
    return f"  {hit.cursor_line} {hit.use}{around}: {excerpt(hit.cursor_line_text, hit.selection[0], _LINE_CHARACTERS)}"


def _is_named_here(hit: Hit) -> bool:
    return hit.use == "definition" and hit.cursor_line_text[slice(*hit.selection)] in hit.title.rpartition(".")[2]


def outline_text(outline: Outline, name_path: PathNamer, room: float) -> str:
    """The most detailed form that fits."""
    if outline.is_folder:
        return as_text(_folder_lines(outline.files, name_path, room), room)
    (file,) = outline.files
    heading = name_path(file.root, file.path)
    if not file.entries:
        return as_text([f"{heading} has no definitions."], room)
    total = len(list(_entry_lines(file.entries, _DETAILS[0])))
    for detail in _DETAILS:
        lines = list(_entry_lines(file.entries, detail))
        cut = [f"Cut: {counted(total - len(lines), 'inner definition')}."] * (len(lines) < total)
        # One line for a class that fills the file would tell nothing.
        if size([heading, *lines, *cut]) <= room and (not cut or size(lines) > room / 8):
            return as_text([heading, *lines, *cut], room)
    blocks = [[heading], *([line] for line in _entry_lines(file.entries, _Detail(_DEEPEST, False, True)))]
    return as_text(leading(blocks, room, lambda count: f"Cut: the last {counted(count, 'definition')}."), room)


def _entry_lines(entries: Sequence[Entry], detail: _Detail, depth: int = 0) -> Iterator[str]:
    for entry in entries if depth < detail.depth else ():
        if entry.kind in MEMBER_KINDS and depth and not detail.members:
            continue
        lines = f"{entry.start_line}-{entry.end_line}" if entry.end_line > entry.start_line else entry.start_line
        is_telling = detail.signatures and entry.name.rpartition(".")[2] in entry.signature
        yield f"{'  ' * depth}{lines} {entry.signature.rstrip('{:( ') if is_telling else entry.name}"
        yield from _entry_lines(entry.children, detail, depth + 1)


def _folder_lines(files: Sequence[FileOutline], name_path: PathNamer, room: float) -> list[str]:
    """Short of room, it gives fewer definitions, and then only counts the files of some folders."""
    tree = _Folders(files, name_path)
    if tree.least_size(*tree.files) <= room:
        for definitions, cut in ((_DEEPEST, []), (3, ["Cut: all but three definitions of each file."])):
            lines = [*(line for folder in sorted(tree.files) for line in tree.listing(folder, definitions)), *cut]
            if size(lines) <= room:
                return lines
    ending = "Cut: the files of counted folders, and lesser definitions. Outline a folder or file for more."
    blocks = tree.opened(tree.top)
    left = room - size([ending]) - sum(map(size, blocks.values()))
    if left < 0:
        subfolders_first = [[line] for block in blocks.values() for line in block]
        return leading(subfolders_first, room, lambda count: f"Cut: {count:,} more. Outline a file or subfolder.")
    for folder in sorted(tree.below, key=tree.urgency):
        if folder in blocks and folder != tree.top and tree.least_size(folder) <= left + size(blocks[folder]):
            opened = tree.opened(folder)
            cost = sum(map(size, opened.values())) - size(blocks[folder])
            if cost <= left:
                left -= cost
                blocks |= opened
    return [*(line for folder in sorted(blocks) for line in blocks[folder]), ending]


class _Folders:
    def __init__(self, files: Sequence[FileOutline], name_path: PathNamer) -> None:
        self._root, self._name_path = files[0].root, name_path
        self.files: defaultdict[str, list[FileOutline]] = defaultdict(list)
        for file in files:
            self.files[file.path.rpartition("/")[0]].append(file)
        self.top = posixpath.commonpath(list(self.files))
        self.below: defaultdict[str, list[FileOutline]] = defaultdict(list)  # At any depth.
        self._children: defaultdict[str, set[str]] = defaultdict(set)
        for folder, own in self.files.items():
            while folder != self.top:
                self.below[folder] += own
                self._children[posixpath.dirname(folder)].add(folder)
                folder = posixpath.dirname(folder)

    def least_size(self, *folders: str) -> int:
        """Of their listings. This is known without choosing any file's definitions."""
        return sum(len(file.path) - len(folder) for folder in folders for file in self.files.get(folder, ()))

    def listing(self, folder: str, definitions: int) -> list[str]:
        lines = [self._name(folder)] if folder in self.files else []
        for file in self.files.get(folder, ()):
            names = ", ".join(entry.name for entry in file.entries[:definitions])
            lines.append(f"  {posixpath.basename(file.path)}{': ' * bool(names)}{names}")
        return lines

    def opened(self, folder: str) -> dict[str, list[str]]:
        """The lines of each subfolder, which only count its files, and of the folder itself."""
        return {
            child: [f"{self._name(child)} ({counted(len(self.below[child]), 'file')})"]
            for child in sorted(self._children[folder])
        } | {folder: self.listing(folder, 2)}

    def urgency(self, folder: str) -> tuple[bool, int, int]:
        """Folders of the implementation are opened first, level by level."""
        implementing = sum(file.has_definitions and not file.roles & ASIDE for file in self.below[folder])
        return 4 * implementing < len(self.below[folder]), folder.count("/"), -implementing

    def _name(self, folder: str) -> str:
        return (self._name_path(self._root, folder).removesuffix("/") or ".") + "/"
