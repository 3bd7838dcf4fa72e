"""A definition, and how those of one file nest."""

from dataclasses import dataclass
from math import inf

from fc_lsp.types import FUNCTION_KINDS, MEMBER_KINDS, TYPE_KINDS, VALUE_KINDS, Kind

MAX_NAME = 120
# More fields, keys and enum members than this in one file are data.
MAX_MEMBERS = 20_000
_MAX_OWNER = 200
_NOT_OWNERS_OF_FIELDS = FUNCTION_KINDS | {Kind.KEY}


@dataclass(slots=True)
class Definition:
    """Lines are 0-based and inclusive."""

    first: int
    last: int
    name_line: int
    name: str
    owner: str
    kind: Kind
    defines: bool = True  # False for a prototype, or a block that extends a type.
    offsets: tuple[int, int] | None = None  # Of its node. They tell how definitions on one line nest.
    parent: int = -1
    is_assignment: bool = False  # Then it counts only if it is the first of its name.

    @property
    def title(self) -> str:
        """An owner may end in a colon, as the key `test:unit` gives it."""
        return self.owner + self.name if self.owner[-1:] in ":" else f"{self.owner}.{self.name}"


def nest(found: list[Definition], join_clauses: bool) -> list[Definition]:
    """Order the definitions, join the clauses of one function, and give each its parent and owner."""
    nested: list[Definition] = []
    enclosing: list[int] = []
    members = 0
    assigned: set[tuple[str, str]] = set()
    for each in sorted(found, key=lambda each: (each.first, -each.last, each.offsets[0] if each.offsets else inf)):
        while enclosing and not _encloses(nested[enclosing[-1]], each):
            enclosing.pop()
        each.parent = enclosing[-1] if enclosing else -1
        if join_clauses and nested and (nested[-1].name, nested[-1].parent) == (each.name, each.parent):
            nested[-1].last = max(nested[-1].last, each.last)
            continue
        if not each.owner and enclosing:
            each.owner = _owner(each, nested)[-_MAX_OWNER:]
        holder = nested[each.parent].kind if enclosing else None
        if each.kind is Kind.FUNCTION and each.owner and holder is not Kind.MODULE:
            each.kind = Kind.METHOD
        if each.is_assignment:
            if (each.owner, each.name) in assigned or (each.kind is Kind.FIELD and not each.owner):
                continue
        elif holder in FUNCTION_KINDS and each.kind is Kind.VARIABLE:
            continue  # The grammar has missed the function, and taken its variables for the file's.
        if each.kind in MEMBER_KINDS and (members := members + 1) > MAX_MEMBERS:
            continue
        if each.kind in VALUE_KINDS and each.kind is not Kind.KEY:
            assigned.add((each.owner, each.name))
        enclosing.append(len(nested))
        nested.append(each)
    return nested


def _encloses(outer: Definition, inner: Definition) -> bool:
    if outer.last != inner.last:
        return outer.last > inner.last
    if outer.first < inner.first:
        return True
    # On the same lines they may stand side by side, as in `int x, y`.
    if not outer.offsets or not inner.offsets:
        return outer.kind not in VALUE_KINDS
    return outer.offsets != inner.offsets and inner.offsets[1] <= outer.offsets[1]


def _owner(each: Definition, nested: list[Definition]) -> str:
    parent = nested[each.parent]
    if each.kind is Kind.KEY:
        return parent.title if parent.kind in TYPE_KINDS or parent.kind in VALUE_KINDS else ""
    # A method may set a field of its type, and a function may be the value of a key.
    passed = _NOT_OWNERS_OF_FIELDS if each.kind is Kind.FIELD else (Kind.KEY,)
    while parent.parent >= 0 and parent.kind in passed:
        parent = nested[parent.parent]
    owns = parent.kind in TYPE_KINDS or (parent.kind in VALUE_KINDS and not each.is_assignment)
    return parent.name if owns and parent.kind is not Kind.KEY else ""
