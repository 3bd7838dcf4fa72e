"""One indexed file: its definitions and its lines, read as they are needed."""

import os
from bisect import bisect_right
from typing import NamedTuple

from fc_lsp.index.live_segment import LiveSegment
from fc_lsp.index.segment import PlaceField
from fc_lsp.types import FUNCTION_KINDS, MEMBER_KINDS, Kind


class DefinitionRow(NamedTuple):
    """Lines are 0-based and inclusive."""

    comment_line: int  # Where the comment above it starts.
    first_line: int
    last_line: int
    name_line: int
    kind: int
    parent: int  # Counted from the file's first definition; -1 for none.
    defines: int  # 0 for a prototype, or a block that extends a type.
    title_bytes: int
    name_bytes: int  # Those that end the title.


class IndexedFile:
    """Definitions are numbered through the segment; this file's run from `first` up to `end`."""

    def __init__(self, live_segment: LiveSegment, row: int) -> None:
        self.live_segment, self.row = live_segment, row
        self.segment = segment = live_segment.segment
        self.first: int = segment.definition_starts.item(row)
        self.end: int = segment.definition_starts.item(row + 1)
        self._definitions: dict[int, DefinitionRow] = {}

    @property
    def location(self) -> str:
        return f"{self.live_segment.root}/{self.segment.paths[self.row]}".replace(os.sep, "/")

    def definition(self, number: int) -> DefinitionRow:
        if number not in self._definitions:
            self._definitions[number] = DefinitionRow._make(self.segment.definitions[number].tolist())
        return self._definitions[number]

    def title(self, number: int) -> tuple[str, str]:
        """`Class.method`, and `method`."""
        segment, row = self.segment, self.definition(number)
        start = segment.title_starts.item(self.row) + segment.title_offsets.item(number)
        title = segment.titles[start : start + row.title_bytes].tobytes()
        return title.decode(), title[-row.name_bytes :].decode()

    def around(self, line: int) -> int | None:
        """The innermost definition that holds a line, its comment included.

        A member is part of its type or value, and a variable of its function. Keys that nothing else holds count.
        """
        number = bisect_right(self.segment.comment_lines, line, self.first, self.end) - 1
        found = None
        while number >= self.first:
            row = self.definition(number)
            if row.last_line >= line:
                if row.kind not in MEMBER_KINDS and not self._is_local(row):
                    return number
                found = number if found is None else found
            number = self.first + row.parent
        return found

    def _is_local(self, row: DefinitionRow) -> bool:
        is_held_variable = row.kind == Kind.VARIABLE and row.parent >= 0
        return is_held_variable and self.definition(self.first + row.parent).kind in FUNCTION_KINDS

    def last_code_line(self) -> int:
        fields = self.segment.places[self.segment.place_starts.item(self.row + 1) - 1].tolist()
        return int(fields[PlaceField.FIRST_LINE] + max(0, fields[PlaceField.CODE_LINES].bit_length() - 1))

    def place_at(self, line: int) -> int:
        """Counted from the file's first place."""
        start, end = self.segment.place_starts[self.row : self.row + 2].tolist()
        return bisect_right(self.segment.first_lines, line, start, end) - 1 - int(start)

    def place_text(self, line: int) -> str:
        """The whole of the place that holds a line."""
        place = self.segment.places[self.segment.place_starts.item(self.row) + self.place_at(line)].tolist()
        return self.live_segment.read(self.row, place[PlaceField.START_BYTE], place[PlaceField.END_BYTE]).decode()

    def lines(self, first: int, last: int) -> list[str]:
        """Those lines, as far as the file has them."""
        segment = self.segment
        start, end = segment.place_starts[self.row : self.row + 2].tolist()
        top = bisect_right(segment.first_lines, first, start, end) - 1
        bottom = bisect_right(segment.first_lines, last, top, end) - 1
        span = self.live_segment.read(
            self.row, segment.places.item(top, PlaceField.START_BYTE), segment.places.item(bottom, PlaceField.END_BYTE)
        )
        above = segment.first_lines[top]
        return span.decode().split("\n")[first - above : last + 1 - above]
