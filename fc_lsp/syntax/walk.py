"""Finds the definitions in a syntax tree, by the table of its language."""

import re
from typing import TYPE_CHECKING

from fc_lsp.syntax.definitions import MAX_NAME, Definition
from fc_lsp.syntax.readers import TYPE_ARGUMENTS, spelling
from fc_lsp.syntax.rules import Passage, Reading, Rules, Scope
from fc_lsp.types import TYPE_KINDS, Kind

if TYPE_CHECKING:
    from tree_sitter import Node

_NOT_OWNERS = frozenset({"self", "this", "prototype", "module", "exports", ""})
# How the names of node types end that hold members, however short they are.
_MEMBER_LISTS = ("body", "declarations", "declaration_list", "_declarator", "statement_list", "decl")


class Walk:
    """Visits only the nodes that can hold a definition: a query would visit them all, and is slow to compile."""

    def __init__(self, text: bytes, rules: Rules) -> None:
        self.found: list[Definition] = []
        self.unparsed: list[tuple[int, int]] = []  # Lines that the grammar could not read.
        self._rules = rules
        self._outside, self._in_function = Scope(text, in_function=False), Scope(text, in_function=True)
        # A node whose children are still to be seen, their scope, and the first line of its wrapper.
        self._pending: list[tuple[Node, Scope, int | None]] = []

    def run(self, root: "Node") -> None:
        pending, meanings = self._pending, self._rules.nodes
        pending.append((root, self._outside, None))
        while pending:
            parent, scope, wrapper_line = pending.pop()
            for node in parent.named_children:
                meaning = meanings.get(node.type, Passage.ORDINARY)
                if meaning is Passage.OPAQUE:
                    continue
                first, last = node.start_point[0], node.end_point[0]
                if meaning is Passage.ORDINARY:
                    if last - first > 2 * scope.in_function or node.type.endswith(_MEMBER_LISTS):
                        pending.append((node, scope, None))
                elif meaning is Passage.CLOSURE:
                    if last - first > 1:
                        pending.append((node, self._in_function, None))
                elif meaning is Passage.WRAPPER or meaning is Passage.GROUP:
                    if not scope.in_function or last > first:
                        is_list = meaning is Passage.GROUP and node.named_child_count > 1
                        first = first if wrapper_line is None else wrapper_line
                        pending.append((node, scope, None if is_list else first))
                elif meaning is Passage.ERROR:
                    self.unparsed.append((first, last))
                    pending.append((node, scope, None))
                else:
                    self._take(node, meaning(node, scope), scope, first if wrapper_line is None else wrapper_line)
                    wrapper_line = None

    def _take(self, node: "Node", reading: Reading, scope: Scope, first: int) -> None:
        name, kind, inside = reading.name, reading.kind, reading.inside
        last = _last_line(reading.end or node)
        if reading.misparsed:
            self.unparsed.append((node.start_point[0], node.end_point[0]))
        if name is not None:
            owner, own = _owner_and_name(spelling(name, scope), kind is Kind.STRING or name.type == "string")
            if own:
                line = min(name.start_point[0], last)
                self.found.append(
                    Definition(first, last, line, own[:MAX_NAME], reading.owner or owner, kind, reading.defines)
                )
        if inside is None:
            return
        if name is not None and (kind in TYPE_KINDS or kind is Kind.STRING):
            self._pending.append((inside, self._outside, None))
        elif name is None or kind is Kind.VARIABLE:
            if last > first:
                self._pending.append((inside, self._in_function if kind is Kind.FUNCTION else scope, None))
        elif last - first > 2 and self._rules.nests_functions:
            self._pending.append((inside, self._in_function, None))


def _owner_and_name(written: str, is_text: bool) -> tuple[str, str]:
    """`Stack<T>::push` gives `Stack` and `push`."""
    if is_text:
        return "", " ".join(written.strip("'\"").split())
    if written.isidentifier():
        return "", written
    if written[:1].isalpha() and "operator" not in written:
        written = TYPE_ARGUMENTS.sub("", written)
    *owners, own = re.split(r"::|[.:]", "".join(written.split()))
    if not own.strip("()"):
        return "", written
    return ".".join(each for each in owners if each not in _NOT_OWNERS), own.lstrip("$&*")


def _last_line(node: "Node") -> int:
    line, column = node.end_point
    return max(line - (column == 0), node.start_point[0])
