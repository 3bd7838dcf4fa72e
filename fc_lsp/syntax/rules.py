"""The form of a language's table. The tables themselves are in `languages/`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple

from fc_lsp.syntax.definitions import Definition
from fc_lsp.types import Kind

if TYPE_CHECKING:
    from tree_sitter import Node


class Passage(Enum):
    """How the walk passes a node that defines nothing itself."""

    ORDINARY = auto()  # Entered if it is long enough to hold a definition. So is any node that a table leaves out.
    MEMBERS = auto()  # Entered however short it is, except in a function.
    WRAPPER = auto()  # Belongs to the range of the definition that it holds.
    GROUP = auto()  # A wrapper of one definition, or a list of several with a range each.
    CLOSURE = auto()  # The variables in it are local.
    OPAQUE = auto()  # Never holds a definition.
    ERROR = auto()


class Scope(NamedTuple):
    """Where a node stands."""

    text: bytes
    in_function: bool = False
    type_kind: Kind | None = None  # Set directly inside a type.


class Embedded(NamedTuple):
    """Bytes of a file that are parsed on their own."""

    language: str
    start: int
    end: int


@dataclass(slots=True)
class Reading:
    """What one node defines."""

    name: "Node | None"  # None if it defines nothing after all.
    kind: Kind
    inside: "Node | None" = None  # Where to look for more definitions.
    defines: bool = True
    owner: str = ""
    span: "tuple[Node, Node] | None" = None  # Its first and last node, if it is not the node that was read.
    others: "Sequence[Reading]" = ()  # What else the node defines.
    embedded: Sequence[Embedded] = ()
    misparsed: bool = False


Reader = Callable[["Node", Scope], Reading]
Meaning = Passage | Reader


class LinePattern(NamedTuple):
    """A definition that the start of a line shows. The pattern's one group holds its name, or a list of names.

    A field counts only inside a type, and a field or variable only where it is first given a value.
    """

    kind: Kind
    pattern: bytes
    rest: bytes | None = None  # Matches on to its end. Without this, indentation tells.


class Skim(NamedTuple):
    """Patterns that find the body of a function without parsing it. In the header, group 1 is its indentation."""

    header: bytes
    closer: bytes = rb"\}"
    # A body with one of these is parsed. It may open a string that hides the real end.
    doubts: tuple[bytes, ...] = ()


class Quoting(NamedTuple):
    """Patterns that find the strings in triple quotes. In them, `.` also matches a line end."""

    long: bytes
    others: bytes  # Comments and short strings, in which triple quotes open nothing.
    docstring_lead: bytes | None = None  # What stands before a docstring on its line.


@dataclass(frozen=True, eq=False, kw_only=True)
class Rules:
    """All that is particular to one language. Patterns are compiled when they are first used."""

    # Lines.
    comment_marks: tuple[bytes, ...]  # What a line of comment starts with.
    annotation_marks: tuple[bytes, ...]  # What a line starts with that belongs to the definition below it.
    imports: bytes  # Matches an import statement, from its first word.
    quoting: Quoting | None = None

    # Definitions by the grammar.
    nodes: Mapping[str, Meaning]  # By the grammar's name for a type of node.
    uses_grammar: bool = True  # False where the text alone tells more, or costs much less.
    dialects: tuple[tuple[bytes, str], ...] = ()  # A file that matches a pattern is parsed as the other language.
    masks: tuple[bytes, ...] = ()  # In each match, the group is hidden from the parser, which would trip on it.
    skim: Skim | None = None
    local_definitions: bytes | None = None  # A function is entered only if its body matches.
    has_clauses: bool = False  # One function is written as several clauses.

    # Definitions by the text.
    has_keywords: bool = True  # Where the grammar fails, a line that starts with `class` or `def` defines something.
    line_patterns: tuple[LinePattern, ...] = ()
    scanner: Callable[[bytes], Iterable[Definition]] | None = None
    embedded: Callable[[bytes], Iterable[Embedded]] | None = None


def by_node_type(meanings: Mapping[Meaning, str]) -> dict[str, Meaning]:
    """Each meaning is given with the names of its node types, parted by spaces."""
    return {name: meaning for meaning, names in meanings.items() for name in names.split()}
