"""The definitions in a source file, found with tree-sitter and none of fc-lsp's code."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import PurePath
from typing import NamedTuple

from semble.index.files import detect_language
from semble_grammars import get_language, get_parser
from tree_sitter import Node, Query, QueryCursor

from benchmarks.harness.metrics import Place

_DEFINING_KIND = re.compile(
    r"(abstract_)?(function|method|class|struct|trait|interface|protocol|enum|object|module|type_alias|type)"
    r"_(definition|declaration|item|spec)|method|singleton_method|class|module|data_type|newtype"
)
_OWNING_KIND = re.compile("class|struct|trait|interface|protocol|enum|object|module|impl")
_FUNCTION_KIND = re.compile("function|method|variable_declarator|call|assignment")
_FUNCTION_VARIABLE = "(variable_declarator value: [(arrow_function) (function_expression)]) @it"
_C_DEFINITIONS = "[(struct_specifier body: (_)) (enum_specifier body: (_)) (preproc_function_def)] @it"
_EXTRA_PATTERNS = {
    **dict.fromkeys(["javascript", "typescript", "tsx"], _FUNCTION_VARIABLE),
    "c": _C_DEFINITIONS,
    "cpp": f"{_C_DEFINITIONS} (class_specifier body: (_)) @it",
    "elixir": '((call target: (identifier) @word) @it (#any-of? @word "def" "defp" "defmacro" "defmodule"))',
    "haskell": "(declarations [(function) (bind) (signature)] @it)",
    "lua": "(assignment_statement (expression_list value: (function_definition))) @it",
    "rust": "(impl_item) @it",
}
_NAME = re.compile(r"(?:(\w+)(?:\.|::?))?([A-Za-z_][\w-]*[?!']?)$")


class Definition(NamedTuple):
    name: str
    owner: str
    place: Place
    body: range  # The lines after its name, if it is a function.


def find(path: str, text: str) -> Iterator[Definition]:
    """Each definition's place is the line of its name."""
    language = detect_language(PurePath(path))
    root = get_parser(language).parse(text.encode()).root_node
    nodes = QueryCursor(_query(language)).captures(root).get("it", [])
    enclosing: list[tuple[int, str]] = []
    for node in sorted(nodes, key=lambda node: node.start_byte):
        label = _label(node)
        if not label or not (match := _NAME.search(label.text.decode())):
            continue
        enclosing = [(end, name) for end, name in enclosing if end > node.start_byte]
        owner = match[1] or _receiver(node) or (enclosing[-1][1] if enclosing else "")
        owns_members = _OWNING_KIND.search(node.type) or node.text.startswith(b"defmodule")
        enclosing.append((node.end_byte, match[2] if owns_members else ""))
        if node.type != "impl_item":
            line = label.start_point[0] + 1
            is_function = _FUNCTION_KIND.search(node.type) and not owns_members
            body = range(line + 1, node.end_point[0] + 2 if is_function else 0)
            yield Definition(match[2], owner, Place(path, line, line), body)


@cache
def _query(language: str) -> Query:
    grammar = get_language(language)
    ids = (i for i in range(grammar.node_kind_count) if grammar.node_kind_is_named(i))
    kinds = sorted(filter(_DEFINING_KIND.fullmatch, set(map(grammar.node_kind_for_id, ids))))
    return Query(grammar, " ".join([*(f"({kind}) @it" for kind in kinds), _EXTRA_PATTERNS.get(language, "")]))


def _label(node: Node) -> Node | None:
    if node.type == "impl_item":
        label = node.child_by_field_name("type")
        return label.child_by_field_name("type") or label
    if node.type == "assignment_statement":
        return node.named_children[0]
    if node.type == "call":  # Elixir: `def name(arguments) when guard`.
        label = node.named_children[1] if node.named_child_count > 1 else None
        while label and label.named_children:
            label = label.named_children[0]
        return label
    if label := node.child_by_field_name("declarator"):
        while inner := label.child_by_field_name("declarator"):
            label = inner
        return label
    return node.child_by_field_name("name")


def _receiver(node: Node) -> str:
    """The type of a Go method."""
    receiver = node.child_by_field_name("receiver")
    match = receiver and re.search(r"(\w+)(\[.*\])?\)", receiver.text.decode())
    return match[1] if match else ""
