"""A match that outranks any score."""

from typing import NamedTuple


class Exact(NamedTuple):
    file: int
    line: int  # From 0.
    kind: str  # What `explain` calls it.
    precedence: tuple[float, ...]  # The highest goes first. Their files' scores settle a tie.
    focus: str = ""  # Text on the line for the cursor to land on.
    definition: int | None = None
    is_type: bool = False
    length: int = 0  # The definition's lines after its first.
    is_topic: bool = False  # Then it outranks nothing, and only chooses the line in its file.
