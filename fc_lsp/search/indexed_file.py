"""One indexed file: its definitions and its lines, read as they are needed."""

from bisect import bisect_right
from typing import NamedTuple

from fc_lsp.index.live_segment import LiveSegment
from fc_lsp.index.segment import DefinitionField, PlaceField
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


class IndexedFile:
    """Definitions are numbered through the segment; this file's run from `first` up to `end`."""

    def __init__(self, live_segment: LiveSegment, row: int) -> None:
        self.live_segment, self.row = live_segment, row
        self.segment = segment = live_segment.segment
        self.first, self.end = segment.definition_starts[row : row + 2].tolist()

    def definition(self, number: int) -> DefinitionRow:
        return DefinitionRow(*self.segment.definitions[number, : DefinitionField.TITLE_BYTES].tolist())

    def title(self, number: int) -> tuple[str, str]:
        """`Class.method`, and `method`."""
        segment, table = self.segment, self.segment.definitions
        start = segment.title_starts.item(self.row) + segment.title_offsets.item(number)
        title = segment.titles[start : start + table.item(number, DefinitionField.TITLE_BYTES)].tobytes()
        return title.decode(), title[-table.item(number, DefinitionField.NAME_BYTES) :].decode()

    def around(self, line: int) -> int | None:
        """The innermost definition that holds a line, its comment included.

        A member is part of its type or value, and a variable of its function. Keys that nothing else holds count.
        """
        table = self.segment.definitions
        number = bisect_right(table[:, DefinitionField.COMMENT_LINE].data, line, self.first, self.end) - 1
        found = None
        while number >= self.first:
            kind, parent = table.item(number, DefinitionField.KIND), table.item(number, DefinitionField.PARENT)
            if table.item(number, DefinitionField.LAST_LINE) >= line:
                is_local = kind == Kind.VARIABLE and parent >= 0 and self._kind(self.first + parent) in FUNCTION_KINDS
                if kind not in MEMBER_KINDS and not is_local:
                    return number
                found = number if found is None else found
            number = self.first + parent
        return found

    def _kind(self, number: int) -> int:
        return int(self.segment.definitions.item(number, DefinitionField.KIND))

    def last_code_line(self) -> int:
        fields = self.segment.places[self.segment.place_starts.item(self.row + 1) - 1].tolist()
        return int(fields[PlaceField.FIRST_LINE] + max(0, fields[PlaceField.CODE_LINES].bit_length() - 1))

    def place_at(self, line: int) -> int:
        """Counted from the file's first place."""
        start, end = self.segment.place_starts[self.row : self.row + 2].tolist()
        return bisect_right(self.segment.places[:, PlaceField.FIRST_LINE].data, line, start, end) - 1 - int(start)

    def place_text(self, line: int) -> str:
        """The whole of the place that holds a line."""
        place = self.segment.places[self.segment.place_starts.item(self.row) + self.place_at(line)].tolist()
        return self.live_segment.read(self.row, place[PlaceField.START_BYTE], place[PlaceField.END_BYTE]).decode()

    def lines(self, first: int, last: int) -> list[str]:
        """Those lines, as far as the file has them."""
        places = self.segment.places
        start, end = self.segment.place_starts[self.row : self.row + 2].tolist()
        first_lines = places[:, PlaceField.FIRST_LINE].data
        top = bisect_right(first_lines, first, start, end) - 1
        bottom = bisect_right(first_lines, last, top, end) - 1
        span = self.live_segment.read(
            self.row, places.item(top, PlaceField.START_BYTE), places.item(bottom, PlaceField.END_BYTE)
        )
        return span.decode().split("\n")[first - first_lines[top] : last + 1 - first_lines[top]]
