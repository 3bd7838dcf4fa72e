"""A folder drawn as an indented tree that shrinks to a budget: the repository map, and the `tree` tool."""

from collections import deque
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from fc_lsp.deep.codebase import Codebase, Place

_ENTRIES_PER_FOLDER = 60
_INDENT = "  "
_PARTLY_SHOWN = " ..."


class Outline(NamedTuple):
    lines: list[str]
    depth: int
    whole: bool


def outline(
    codebase: Codebase, top: Place, *, levels: int, max_lines: int, max_bytes: int, focus: Sequence[Place] = ()
) -> Outline:
    """The way to each focus file comes first, then its neighbours, then the rest level by level."""
    drawing = _Drawing(codebase, top, max_lines, max_bytes)
    ways = [drawing.way_to(file) for file in focus]
    for way in ways:
        all(drawing.show(place) for place in way)
    near = [way[-2] for way in ways if len(way) > 1] + [folder for way in ways for folder in way[:-2]]
    for folder in dict.fromkeys([top, *near]):
        drawing.open(folder)
    queue = deque([top])
    while queue and not drawing.full:
        queue += (child for child in drawing.open(queue.popleft()) if drawing.depth(child) < levels)
    return drawing.finish()


class _Drawing:
    def __init__(self, codebase: Codebase, top: Place, max_lines: int, max_bytes: int) -> None:
        self.full = False
        self._codebase = codebase
        self._top = top
        self._max_lines = max_lines
        self._bytes_left = max_bytes - len(top.path.encode()) - len(_PARTLY_SHOWN)
        self._shown = {top}
        self._partly_shown: set[Place] = set()

    def depth(self, place: Place) -> int:
        return place.path.count("/") - self._top.path.count("/")

    def way_to(self, file: Place) -> list[Place]:
        parts = file.path.split("/")
        folders = ("/".join(parts[:end]) for end in range(len(parts) - self.depth(file) + 1, len(parts)))
        return [*filter(None, map(self._codebase.locate, folders)), file]

    def show(self, place: Place) -> bool:
        if place in self._shown:
            return True
        cost = len(self._line(place).encode()) + 1 + place.is_folder * len(_PARTLY_SHOWN)
        if self.full or cost > self._bytes_left or len(self._shown) >= self._max_lines:
            self.full = True
            return False
        self._bytes_left -= cost
        self._shown.add(place)
        return True

    def open(self, folder: Place) -> list[Place]:
        """Show as many entries as fit, folders first, and return those folders."""
        if folder not in self._shown:
            return []
        children = sorted(self._codebase.children(folder), key=lambda child: not child.is_folder)
        listed = filter(self._codebase.is_listed, children)
        if not all(self.show(child) for child in islice(listed, _ENTRIES_PER_FOLDER)) or any(listed):
            self._partly_shown.add(folder)
        return [child for child in children if child.is_folder and child in self._shown]

    def finish(self) -> Outline:
        places = sorted(self._shown, key=lambda place: place.path.split("/"))
        lines = [self._line(place) + _PARTLY_SHOWN * (place in self._partly_shown) for place in places]
        return Outline(lines, max(map(self.depth, places)), whole=not self._partly_shown)

    def _line(self, place: Place) -> str:
        return place.path if place == self._top else _INDENT * self.depth(place) + place.name + "/" * place.is_folder
