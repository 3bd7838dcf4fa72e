"""C and the languages that extend it."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from fc_lsp.syntax.languages.common import C_STYLE_HEADER, CLASS, CONSTANT, FUNCTION, SLASH_MARKS, table
from fc_lsp.syntax.readers import binding, name_node, with_body
from fc_lsp.syntax.rules import Passage, Reading, Scope, Skim
from fc_lsp.types import Kind

if TYPE_CHECKING:
    from tree_sitter import Node

_CLASS_AND_MACRO = re.compile(rb"\bclass [A-Z_]+ $")


def _prototype(node: "Node", scope: Scope) -> Reading:
    return Reading(None if scope.in_function else name_node(node), Kind.FUNCTION, None, defines=False)


def _cpp_function(node: "Node", scope: Scope) -> Reading:
    """A macro between `class` and the name makes a class look like a function."""
    declarator, returns = node.child_by_field_name("declarator"), node.child_by_field_name("type")
    if not (declarator and returns and declarator.type == "identifier"):
        return FUNCTION(node, scope)
    if returns.type.endswith("_specifier"):
        return Reading(declarator, Kind.CLASS, node)
    return Reading(None, Kind.FUNCTION, node, misparsed=True)


def _variable(node: "Node", scope: Scope) -> Reading:
    """That macro can also make it look like a variable with a list of values."""
    value = node.child_by_field_name("value")
    start = node.start_byte
    if value and value.type == "initializer_list" and _CLASS_AND_MACRO.search(scope.text, max(0, start - 60), start):
        return Reading(name_node(node), Kind.CLASS, value)
    return binding(node, scope)


_SHARED = table(
    {
        FUNCTION: "preproc_function_def",
        with_body(Kind.STRUCT): "struct_specifier union_specifier",
        with_body(Kind.ENUM): "enum_specifier",
        CONSTANT: "preproc_def",
    },
    comment_marks=SLASH_MARKS,
    imports=rb"\# *(?:include|import)\b|@?import |using (?![^\n=]*+=)",
)
_C = table({_prototype: "function_declarator"}, _SHARED, skim=Skim(C_STYLE_HEADER))

TABLES = {
    # A `.h` file is taken for C, and may be C++.
    "c": replace(_C, dialect=(rb"\n(?:namespace|template ?<|class )", "cpp")),
    "cpp": table(
        {
            _cpp_function: "function_definition",
            _variable: "init_declarator",
            with_body(Kind.CLASS): "class_specifier",
            CLASS: "alias_declaration concept_definition",
            Passage.WRAPPER: "template_declaration",
        },
        _C,
        skim=Skim(C_STYLE_HEADER, doubts=(b'R"',)),
    ),
    "cuda": _SHARED,
    "objc": table({CLASS: "class_interface class_implementation"}, _SHARED),
}
