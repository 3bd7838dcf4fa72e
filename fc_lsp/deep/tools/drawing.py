"""A folder drawn as an indented tree that shrinks to a budget: the repository map, and the `tree` tool."""

from collections import deque
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from fc_lsp.deep.tools.codebase import Codebase, Entry

_ENTRIES_PER_FOLDER = 60
_INDENT = "  "
_PARTLY_SHOWN = " ..."


class Drawing(NamedTuple):
    lines: list[str]
    depth: int
    whole: bool


def draw(
    codebase: Codebase, top: Entry, *, levels: int, max_lines: int, max_bytes: int, focus: Sequence[Entry] = ()
) -> Drawing:
    """The way to each focus file comes first, then its neighbours, then the rest level by level."""
    canvas = _Canvas(codebase, top, max_lines, max_bytes)
    ways = [canvas.way_to(file) for file in focus]
    for way in ways:
        all(canvas.show(entry) for entry in way)
    near = [way[-2] for way in ways if len(way) > 1] + [folder for way in ways for folder in way[:-2]]
    for folder in dict.fromkeys([top, *near]):
        canvas.open(folder)
    queue = deque([top])
    while queue and not canvas.full:
        queue += (child for child in canvas.open(queue.popleft()) if canvas.depth(child) < levels)
    return canvas.finish()


class _Canvas:
    def __init__(self, codebase: Codebase, top: Entry, max_lines: int, max_bytes: int) -> None:
        self.full = False
        self._codebase = codebase
        self._top = top
        self._max_lines = max_lines
        self._bytes_left = max_bytes - len(top.path.encode()) - len(_PARTLY_SHOWN)
        self._shown = {top}
        self._partly_shown: set[Entry] = set()

    def depth(self, entry: Entry) -> int:
        return entry.path.count("/") - self._top.path.count("/")

    def way_to(self, file: Entry) -> list[Entry]:
        parts = file.path.split("/")
        folders = ("/".join(parts[:end]) for end in range(len(parts) - self.depth(file) + 1, len(parts)))
        return [*filter(None, map(self._codebase.locate, folders)), file]

    def show(self, entry: Entry) -> bool:
        if entry in self._shown:
            return True
        cost = len(self._line(entry).encode()) + 1 + entry.is_folder * len(_PARTLY_SHOWN)
        if self.full or cost > self._bytes_left or len(self._shown) >= self._max_lines:
            self.full = True
            return False
        self._bytes_left -= cost
        self._shown.add(entry)
        return True

    def open(self, folder: Entry) -> list[Entry]:
        """Show as many entries as fit, folders first, and return those folders."""
        if folder not in self._shown:
            return []
        children = sorted(self._codebase.children(folder), key=lambda child: not child.is_folder)
        listed = filter(self._codebase.is_listed, children)
        if not all(self.show(child) for child in islice(listed, _ENTRIES_PER_FOLDER)) or any(listed):
            self._partly_shown.add(folder)
        return [child for child in children if child.is_folder and child in self._shown]

    def finish(self) -> Drawing:
        entries = sorted(self._shown, key=lambda entry: entry.path.split("/"))
        lines = [self._line(entry) + _PARTLY_SHOWN * (entry in self._partly_shown) for entry in entries]
        return Drawing(lines, max(map(self.depth, entries)), whole=not self._partly_shown)

    def _line(self, entry: Entry) -> str:
        return entry.path if entry == self._top else _INDENT * self.depth(entry) + entry.name + "/" * entry.is_folder
