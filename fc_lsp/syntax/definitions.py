"""A definition, and how those of one file nest."""

from dataclasses import dataclass

from fc_lsp.types import TYPE_KINDS, Kind

MAX_NAME = 120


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
    parent: int = -1


def nest(found: list[Definition], join_clauses: bool) -> list[Definition]:
    """Order the definitions, join the clauses of one function, and give each its parent and owner."""
    nested: list[Definition] = []
    enclosing: list[int] = []
    for each in sorted(found, key=lambda each: (each.first, -each.last)):
        while enclosing and nested[enclosing[-1]].last < each.last:
            enclosing.pop()
        each.parent = enclosing[-1] if enclosing else -1
        previous = nested[-1] if nested else None
        if previous and join_clauses and (previous.name, previous.parent) == (each.name, each.parent):
            previous.last = max(previous.last, each.last)
            continue
        parent = nested[each.parent] if enclosing else None
        if parent and not each.owner and (parent.kind in TYPE_KINDS or parent.kind is Kind.VARIABLE):
            each.owner = parent.name
        if each.owner and each.kind is Kind.FUNCTION and not (parent and parent.kind is Kind.MODULE):
            each.kind = Kind.METHOD
        enclosing.append(len(nested))
        nested.append(each)
    return nested
