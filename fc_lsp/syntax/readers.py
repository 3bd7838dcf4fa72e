"""The ways to read a definition off a node that several languages share."""

import re
from collections.abc import Sequence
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
_PARAMETER_LISTS = ("formal_parameters", "parameter_list", "class_parameters")
_PLAIN_NAME = re.compile(r"#?[\w$.:-]+")
_PLAIN_KEY = re.compile(r"""["']?[A-Za-z_][\w.-]+["']?""")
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
        return Reading(None, Kind.VARIABLE)
    value = children[-1]
    while value.type in ("expression_list", "assignment_expression") and value.named_child_count:
        value = value.named_children[-1]
    kind = _VALUE_KINDS.get(value.type, Kind.VARIABLE)
    if kind is Kind.VARIABLE and (scope.in_function or _IMPORTED.match(scope.text, value.start_byte)):
        return Reading(None, kind, node)
    name = name_node(node) or children[0]
    return Reading(name if _PLAIN_NAME.fullmatch(spelling(name, scope).strip("'\"")) else None, kind, value)


def attribute(node: "Node", scope: Scope) -> Reading:
    """A binding that is a field or a constant where it stands in a type."""
    reading = binding(node, scope)
    if reading.name and reading.kind is Kind.VARIABLE and scope.type_kind not in (None, Kind.MODULE):
        reading.kind = field_kind(reading.name, scope)
    return reading


def field_kind(name: "Node", scope: Scope) -> Kind:
    written = spelling(name, scope)
    return Kind.CONSTANT if len(written) > 2 and written.isupper() else Kind.FIELD


def entry(node: "Node", scope: Scope) -> Reading:
    """A key and its value in a literal, which count only if the value is a function or a type."""
    return binding(node, Scope(scope.text, in_function=True))


def key(node: "Node", scope: Scope) -> Reading:
    """An entry whose key also counts by itself outside functions, where such literals are settings and schemas."""
    children = node.named_children
    if scope.in_function or len(children) < 2 or children[-1].type in _VALUE_KINDS:
        return entry(node, scope)
    is_plain = _PLAIN_KEY.fullmatch(spelling(children[0], scope))
    return Reading(children[0] if is_plain else None, Kind.KEY, children[-1])


def several(readings: Sequence[Reading], inside: "Node | None" = None) -> Reading:
    """For a node that defines any number of names."""
    return Reading(None, Kind.VARIABLE, inside, others=readings)


def each_name(kind: Kind) -> Reader:
    """For a node that lists names, as Go's `x, y int` does."""
    return lambda node, scope: several(
        [Reading(name, kind) for name in node.children_by_field_name("name") if name.type.endswith("identifier")], node
    )


def itself(kind: Kind) -> Reader:
    """For a node that is nothing but a name."""
    return lambda node, scope: Reading(node, kind)


def first_identifier(kind: Kind) -> Reader:
    """For a node whose name is in no field, and may follow a type."""
    return lambda node, scope: Reading(child_of_type(node, "identifier"), kind, node)


def with_parameters(reader: Reader, declares_field: bytes = b"") -> Reader:
    """For a record or a constructor, whose parameters are fields if they match the pattern."""

    def read(node: "Node", scope: Scope) -> Reading:
        reading = reader(node, scope)
        listing = child_of_type(child_of_type(node, "primary_constructor") or node, *_PARAMETER_LISTS)
        reading.others = [
            Reading(name_node(each), Kind.FIELD, span=(each, each))
            for each in (listing.named_children if listing else ())
            if "parameter" in each.type and re.search(declares_field, scope.text[each.start_byte : each.end_byte])
        ]
        return reading

    return read


def child_of_type(node: "Node", *types: str) -> "Node | None":
    return next((child for child in node.named_children if child.type in types), None)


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
