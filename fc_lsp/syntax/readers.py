"""The ways to read a definition off a node that several languages share."""

import re
from typing import TYPE_CHECKING

from fc_lsp.syntax.definitions import MAX_NAME
from fc_lsp.syntax.rules import Reader, Reading, Scope
from fc_lsp.types import Kind

if TYPE_CHECKING:
    from tree_sitter import Node

TYPE_ARGUMENTS = re.compile(r"<.*>|\[.*\]", re.DOTALL)

_NAME_FIELDS = ("left", "lhs", "key", "property", "pattern", "function")
_NAME_NODES = re.compile(r"identifier|name$|^word$|^inline$|^string$|^unquoted_argument$|^alias$")
_NOT_NAME_NODES = frozenset({"modifiers", "attribute_list", "annotation", "type_parameters", "method_type"})
_PLAIN_NAME = re.compile(r"[\w$.:-]+")
_IMPORTED = re.compile(rb"(?:await )?(?:require|@import|import)\b")
# What a binding defines, by the type of its value.
_VALUE_KINDS = {
    **dict.fromkeys(
        ("arrow_function", "function_expression", "function_definition", "generator_function", "func_literal"),
        Kind.FUNCTION,
    ),
    **dict.fromkeys(("struct_declaration", "union_declaration", "opaque_declaration"), Kind.STRUCT),
    **dict.fromkeys(("enum_declaration", "error_set_declaration"), Kind.ENUM),
    "class": Kind.CLASS,
}


def named(kind: Kind) -> Reader:
    return lambda node, scope: Reading(name_node(node), kind, node)


def with_body(kind: Kind) -> Reader:
    """For a node that only mentions the name when it has no body, as `struct point` does."""
    return lambda node, scope: Reading(
        node.child_by_field_name("body") and node.child_by_field_name("name"), kind, node
    )


def keyword_constructor(node: "Node", scope: Scope) -> Reading:
    """A constructor that has a keyword, such as `init`, in place of a name."""
    return Reading(next((child for child in node.children if not child.is_named), None), Kind.CONSTRUCTOR, node)


def extension(node: "Node", scope: Scope) -> Reading:
    """Adds members to a type that is defined elsewhere."""
    name = node.child_by_field_name("type") or node.child_by_field_name("name")
    return Reading(name, Kind.CLASS, node, defines=False)


def binding(node: "Node", scope: Scope) -> Reading:
    """Gives a name to a value, which may be a function or a type. A local variable does not count."""
    children = node.named_children
    if not children:
        return Reading(None, Kind.VARIABLE, None)
    value = children[-1]
    while value.type in ("expression_list", "assignment_expression") and value.named_child_count:
        value = value.named_children[-1]
    kind = _VALUE_KINDS.get(value.type, Kind.VARIABLE)
    if kind is Kind.VARIABLE and (scope.in_function or _IMPORTED.match(scope.text, value.start_byte)):
        return Reading(None, kind, node)
    name = name_node(node) or children[0]
    return Reading(name if _PLAIN_NAME.fullmatch(spelling(name, scope).strip("'\"")) else None, kind, value)


def entry(node: "Node", scope: Scope) -> Reading:
    """A key and its value in a literal, which count only if the value is a function or a type."""
    return binding(node, Scope(scope.text, in_function=True))


def name_node(node: "Node") -> "Node | None":
    if name := node.child_by_field_name("name"):
        return name
    if declarator := node.child_by_field_name("declarator"):
        while declarator.type.endswith("declarator") and declarator.named_child_count:
            declarator = declarator.child_by_field_name("declarator") or declarator.named_children[-1]
        return declarator
    for field in _NAME_FIELDS:
        if name := node.child_by_field_name(field):
            return name
    level = [child for child in node.named_children if child.type not in _NOT_NAME_NODES]
    for _ in range(4):
        if name := next((child for child in level if _NAME_NODES.search(child.type)), None):
            return name
        level = [grandchild for child in level[:2] for grandchild in child.named_children]
    return None


def spelling(node: "Node", scope: Scope) -> str:
    return scope.text[node.start_byte : min(node.end_byte, node.start_byte + 2 * MAX_NAME)].decode(errors="ignore")
