"""The form of a language's table. The tables themselves are in `languages/`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple

from fc_lsp.types import Kind

if TYPE_CHECKING:
    from tree_sitter import Node


class Passage(Enum):
    """How the walk passes a node that defines nothing itself."""

    ORDINARY = auto()  # Entered if it is long enough to hold a definition. So is any node that a table leaves out.
    WRAPPER = auto()  # Belongs to the range of the definition that it holds.
    GROUP = auto()  # A wrapper of one definition, or a list of several with a range each.
    CLOSURE = auto()  # The variables in it are local.
    OPAQUE = auto()  # Never holds a definition.
    ERROR = auto()


class Scope(NamedTuple):
    """Where a node stands."""

    text: bytes
    in_function: bool


@dataclass(slots=True)
class Reading:
    """What one node defines."""

    name: "Node | None"  # None if it defines nothing after all.
    kind: Kind
    inside: "Node | None"  # Where to look for more definitions.
    defines: bool = True
    owner: str = ""
    end: "Node | None" = None  # Where the definition ends, if not with its node.
    misparsed: bool = False


Reader = Callable[["Node", Scope], Reading]
Meaning = Passage | Reader


class Skim(NamedTuple):
    """Patterns that find the body of a function without parsing it. In the header, group 1 is its indentation."""

    header: bytes
    closer: bytes = rb"\}"
    # A body with one of these is parsed. It may open a string that hides the real end, or define a local function.
    doubts: tuple[bytes, ...] = ()


class Quoting(NamedTuple):
    """Patterns that find the strings in triple quotes. In them, `.` also matches a line end."""

    long: bytes
    others: bytes  # Comments and short strings, in which triple quotes open nothing.
    docstring_lead: bytes | None = None  # What stands before a docstring on its line.


@dataclass(frozen=True, eq=False, kw_only=True)
class Rules:
    """All that is particular to one language. Patterns are compiled when they are first used."""

    nodes: Mapping[str, Meaning]  # By the grammar's name for a type of node.
    comment_marks: tuple[bytes, ...]  # What a line of comment starts with.
    annotation_marks: tuple[bytes, ...]  # What a line starts with that belongs to the definition below it.
    imports: bytes  # Matches an import statement, from its first word.
    quoting: Quoting | None = None
    skim: Skim | None = None
    dialect: tuple[bytes, str] | None = None  # A file that matches the pattern is parsed as the other language.
    nests_functions: bool = False  # A function often holds others that are worth finding.
    has_clauses: bool = False  # One function is written as several clauses.
    is_prose: bool = False  # A line that starts with `class` or `function` defines nothing.
    hides_code: bool = False  # The grammar leaves the scripts in a file unparsed.


def by_node_type(meanings: Mapping[Meaning, str]) -> dict[str, Meaning]:
    """Each meaning is given with the names of its node types, parted by spaces."""
    return {name: meaning for meaning, names in meanings.items() for name in names.split()}
