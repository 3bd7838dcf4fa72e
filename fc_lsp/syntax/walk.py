"""Finds the definitions in a syntax tree, by the table of its language."""

import re
from typing import TYPE_CHECKING

from fc_lsp.syntax.definitions import MAX_NAME, Definition
from fc_lsp.syntax.readers import TYPE_ARGUMENTS, spelling
from fc_lsp.syntax.rules import Embedded, Passage, Reading, Rules, Scope
from fc_lsp.types import TYPE_KINDS, VALUE_KINDS, Kind

if TYPE_CHECKING:
    from tree_sitter import Node

_HOLDERS = TYPE_KINDS | {Kind.STRING}  # A string is a section of a document.
_NOT_OWNERS = frozenset({"self", "this", "prototype", "module", "exports", ""})
# How the names of node types end that hold members, however short they are.
_MEMBER_LISTS = ("body", "declarations", "declaration_list", "_declarator", "statement_list", "decl")


class Walk:
    """Visits only the nodes that can hold a definition: a query would visit them all, and is slow to compile."""

    def __init__(self, text: bytes, rules: Rules) -> None:
        self.found: list[Definition] = []
        self.unparsed: list[tuple[int, int]] = []  # Lines that the grammar could not read.
        self.embedded: list[Embedded] = []
        self._rules = rules
        self._outside, self._in_function = Scope(text), Scope(text, in_function=True)
        self._local_definitions = None if rules.local_definitions is None else re.compile(rules.local_definitions)
        # A node whose children are still to be seen, their scope, and the first line of its wrapper.
        self._pending: list[tuple[Node, Scope, int | None]] = []

    def run(self, root: "Node") -> None:
        # Looking a member up in its enum costs as much as all else that is done for a node.
        ordinary, members, wrapper, group, closure, opaque, error = Passage
        pending, meanings = self._pending, self._rules.nodes
        pending.append((root, self._outside, None))
        while pending:
            parent, scope, wrapper_line = pending.pop()
            in_function = scope.in_function
            for node in parent.named_children:
                meaning = meanings.get(node.type, ordinary)
                if meaning is opaque or (meaning is ordinary and not node.named_child_count):
                    continue
                first = node.start_point[0]
                if callable(meaning):
                    self._take(node, meaning(node, scope), scope, first if wrapper_line is None else wrapper_line)
                    wrapper_line = None
                    continue
                more_lines = node.end_point[0] - first
                if meaning is ordinary:
                    if more_lines > 2 * in_function or node.type.endswith(_MEMBER_LISTS):
                        pending.append((node, scope, None))
                elif meaning is wrapper or meaning is group:
                    if more_lines or not in_function:
                        is_list = meaning is group and node.named_child_count > 1
                        first = first if wrapper_line is None else wrapper_line
                        pending.append((node, scope, None if is_list else first))
                elif meaning is members:
                    if more_lines > 2 or not in_function:
                        pending.append((node, scope, None))
                elif meaning is closure:
                    if more_lines > 1:
                        pending.append((node, self._in_function, None))
                elif meaning is error:
                    self.unparsed.append((first, first + more_lines))
                    pending.append((node, scope, None))

    def _take(self, node: "Node", reading: Reading, scope: Scope, first: int) -> None:
        name, span = reading.name, reading.span
        if name is None and not (reading.inside or reading.others or reading.embedded):
            return
        top, last = (span[0].start_point[0], _last_line(span[1])) if span else (first, _last_line(node))
        if name is not None:
            owner, own = _owner_and_name(spelling(name, scope), reading.kind, "string" in name.type)
            if own:
                line = min(name.start_point[0], last)
                owner, offsets = reading.owner or owner, (span[0] if span else node).byte_range
                self.found.append(
                    Definition(top, last, line, own[:MAX_NAME], owner, reading.kind, reading.defines, offsets)
                )
        if reading.misparsed:
            self.unparsed.append((top, last))
        self.embedded += reading.embedded
        for other in reading.others:
            self._take(node, other, scope, first)
        if reading.inside and (inner := self._scope_inside(reading, reading.inside, scope, last - top)):
            self._pending.append((reading.inside, inner, None))

    def _scope_inside(self, reading: Reading, inside: "Node", scope: Scope, more_lines: int) -> Scope | None:
        """None if it can hold no definition that counts."""
        if reading.kind in _HOLDERS:
            return Scope(scope.text, type_kind=reading.kind)
        if reading.kind in VALUE_KINDS:
            passage = self._rules.nodes.get(inside.type)
            if passage is Passage.OPAQUE or not (more_lines or passage is Passage.MEMBERS):
                return None
            if passage is Passage.CLOSURE:
                return self._in_function
            return scope if reading.name is None or scope.in_function else self._outside
        if reading.name is None:
            return (self._in_function if reading.kind is Kind.FUNCTION else scope) if more_lines else None
        local = self._local_definitions
        if more_lines > 2 and local and local.search(scope.text, inside.start_byte, inside.end_byte):
            return self._in_function
        return None


def _owner_and_name(written: str, kind: Kind, is_string: bool) -> tuple[str, str]:
    """`Stack<T>::push` gives `Stack` and `push`."""
    if written.isidentifier():
        return "", written
    if kind is Kind.KEY:
        owner, _, own = written.strip("'\"").rpartition(".")
        return owner, own
    if kind is Kind.STRING or is_string:
        return "", " ".join(written.strip("'\"").split())
    if written[:1].isalpha() and "operator" not in written:
        written = TYPE_ARGUMENTS.sub("", written)
    *owners, own = re.split(r"::|[.:]", "".join(written.split()))
    if not own.strip("()"):
        return "", written
    return ".".join(each for each in owners if each not in _NOT_OWNERS), own.lstrip("$&*#")


def _last_line(node: "Node") -> int:
    line, column = node.end_point
    return max(line - (column == 0), node.start_point[0])
