"""The plain values that pass between the layers."""

from collections.abc import Hashable, Sequence
from enum import IntEnum
from typing import Literal, Protocol, get_args

from msgspec import Struct, structs

Mode = Literal["local", "hybrid", "remote"]
# A language's kind of content.
Content = Literal["code", "docs", "config", "data"]
CONTENTS: tuple[Content, ...] = get_args(Content)
# The indexes of a workspace. The program's is built at the start, and each of the others on its first use.
Tier = Literal["program", "docs", "translations", "data"]
Use = Literal["definition", "call", "import", "reference", "text"]
TIERS: tuple[Tier, ...] = get_args(Tier)
# What a search may ask for.
AskedContent = Literal["auto", "code", "docs", "config", "all"]


class Kind(IntEnum):
    """What a hit is, numbered as LSP's `SymbolKind`."""

    FILE = 1
    MODULE = 2
    CLASS = 5
    METHOD = 6
    PROPERTY = 7
    FIELD = 8
    CONSTRUCTOR = 9
    ENUM = 10
    INTERFACE = 11
    FUNCTION = 12
    VARIABLE = 13
    CONSTANT = 14
    STRING = 15
    KEY = 20
    ENUM_MEMBER = 22
    STRUCT = 23


TYPE_KINDS = frozenset({Kind.CLASS, Kind.STRUCT, Kind.INTERFACE, Kind.ENUM, Kind.MODULE})
FUNCTION_KINDS = frozenset({Kind.FUNCTION, Kind.METHOD, Kind.CONSTRUCTOR})
# Found by their names, but shown and ranked as parts of the type or block that holds them.
MEMBER_KINDS = frozenset({Kind.FIELD, Kind.ENUM_MEMBER, Kind.KEY})
VALUE_KINDS = MEMBER_KINDS | {Kind.VARIABLE, Kind.CONSTANT, Kind.PROPERTY}
# A hit shows a whole definition of up to this many lines.
WHOLE_DEFINITION_LINES = 40
PREVIEW_CHARACTERS = 4000


class Options(Struct, frozen=True, kw_only=True):
    """What a search and a request for related code have in common."""

    limit: int = 10
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    languages: tuple[str, ...] = ()
    content: AskedContent = "auto"
    wait: bool = False
    explain: bool = False


class SearchRequest(Options, frozen=True, kw_only=True):
    query: str
    mode: Mode = "local"
    refine: bool | None = None

    @property
    def refines(self) -> bool:
        """Unless told, a request that waits for the index also waits for the best order."""
        return self.wait if self.refine is None else self.refine


class CellPlace(Struct, frozen=True, kw_only=True):
    """Where a hit lies in a notebook. Cells, and the lines of a cell, count from 1."""

    number: int
    line: int  # Of the cursor.
    preview_line: int  # The first.
    # The hit's fields of these names, as they are in the notebook's JSON. The texts may hold outputs.
    last_line_text: str
    cursor_line_text: str
    selection: tuple[int, int]
    matches: tuple[tuple[int, int], ...]

    def __str__(self) -> str:
        return f"cell {self.number}, line {self.line}"


class Hit(Struct, frozen=True, kw_only=True):
    """Whole lines of one file, 1-based and inclusive.

    Columns depend on the client's encoding, so a hit carries the text that they are measured on.
    """

    root: str
    path: str
    start_line: int
    end_line: int
    last_line_text: str
    cursor_line: int
    cursor_line_text: str
    selection: tuple[int, int]  # Indices into `cursor_line_text`.
    matches: tuple[tuple[int, int], ...] = ()  # Likewise, of each word that matched.
    title: str
    kind: Kind
    preview: str
    source: Literal["local", "remote"] = "local"
    use: Use | None = None
    explain: dict[str, float] | None = None
    cell: CellPlace | None = None

    def as_in_file(self) -> "Hit":
        """With the texts and columns that an editor finds in the file, which differ only in a notebook."""
        if (cell := self.cell) is None:
            return self
        return structs.replace(
            self,
            last_line_text=cell.last_line_text,
            cursor_line_text=cell.cursor_line_text,
            selection=cell.selection,
            matches=cell.matches,
        )


class Notice(Struct, frozen=True):
    """Something the user should know: a fixed `FC_*` code, and a message that says what to do."""

    code: str
    message: str


class SearchResult(Struct, frozen=True, kw_only=True):
    hits: tuple[Hit, ...] = ()
    complete: bool = True
    notices: tuple[Notice, ...] = ()
    follow_up: tuple[str, ...] = ()
    refined: bool = False
    total: int | None = None  # Of uses: how many there are, whatever the limit.


class WorkspaceView(Protocol):
    """One folder as the file policy shows it. Paths are relative and use `/`. Safe to use from any thread."""

    @property
    def root(self) -> str:
        """The folder's real path."""

    @property
    def version(self) -> Hashable:
        """Differs between two views of a folder if any file or buffer changed in between."""

    @property
    def repositories(self) -> Sequence[str]:
        """The folders below the root that are repositories of their own."""

    def paths(self) -> Sequence[str]:
        """Code, docs and config files, sorted. `read` may still refuse one for its content."""

    def read(self, path: str) -> bytes | None:
        """The present text, unsaved edits included, as UTF-8 with LF line ends. None unless the policy allows it."""

    def hit(self, path: str, start_line: int, end_line: int) -> Hit | None:
        """Those lines with their title and preview, or None unless all of them exist."""


class Selection(Struct, frozen=True):
    """Whole lines of a file, 0-based and inclusive. A single line stands for the code around it."""

    location: str
    first: int
    last: int
