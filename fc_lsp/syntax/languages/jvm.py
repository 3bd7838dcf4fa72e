"""Java, Groovy, Kotlin and Scala."""

from typing import TYPE_CHECKING

from fc_lsp.syntax.languages.common import (
    C_STYLE_HEADER,
    CHARACTER,
    CLASS,
    ENUM,
    ENUM_MEMBER,
    FIELD,
    FUNCTION,
    INTERFACE,
    MODIFIERS,
    MODULE,
    NAMES_IN_BRACES,
    SHORT_DOUBLE,
    SHORT_SINGLE,
    SLASH_COMMENT,
    SLASH_MARKS,
    TRIPLE_DOUBLE,
    TRIPLE_RAW,
    TRIPLE_SINGLE,
    UP_TO_BRACE,
    quoting,
    table,
)
from fc_lsp.syntax.readers import (
    attribute,
    binding,
    child_of_type,
    first_identifier,
    keyword_constructor,
    with_parameters,
)
from fc_lsp.syntax.rules import Passage, Reading, Scope, Skim
from fc_lsp.types import Kind

if TYPE_CHECKING:
    from tree_sitter import Node


def _kotlin_class(node: "Node", scope: Scope) -> Reading:
    return (ENUM if child_of_type(node, "enum_class_body") else CLASS)(node, scope)


_RAW_QUOTING = quoting((TRIPLE_RAW,), (SLASH_COMMENT, SHORT_DOUBLE, CHARACTER))
_JVM = table(
    comment_marks=SLASH_MARKS,
    quoting=quoting((TRIPLE_DOUBLE, TRIPLE_SINGLE), (SLASH_COMMENT, SHORT_DOUBLE, SHORT_SINGLE)),
    imports=rb"import ",
)

TABLES = {
    "groovy": _JVM,
    "java": table(
        {
            INTERFACE: "annotation_type_declaration",
            FUNCTION: "annotation_type_element_declaration",
            with_parameters(CLASS): "record_declaration",
            attribute: "variable_declarator",
            Passage.WRAPPER: "constant_declaration",
            Passage.CLOSURE: "static_initializer block",
        },
        _JVM,
        skim=Skim(C_STYLE_HEADER, doubts=(b'"""',)),
    ),
    "kotlin": table(
        {
            keyword_constructor: "secondary_constructor",
            CLASS: "object_declaration",
            with_parameters(_kotlin_class, rb"\bva[lr] "): "class_declaration",
            first_identifier(Kind.ENUM_MEMBER): "enum_entry",
            Passage.MEMBERS: "companion_object",
        },
        _JVM,
        quoting=_RAW_QUOTING,
        skim=Skim(MODIFIERS + rb"fun " + UP_TO_BRACE, doubts=(b'"""',)),
    ),
    "scala": table(
        {
            FUNCTION: "given_definition",
            CLASS: "object_definition",
            with_parameters(CLASS): "class_definition",
            ENUM_MEMBER: "simple_enum_case full_enum_case",
            FIELD: "val_declaration",
            INTERFACE: "trait_definition",
            ENUM: "enum_definition",
            MODULE: "package_object",
            binding: "val_definition var_definition",
            Passage.WRAPPER: "var_declaration",
        },
        _JVM,
        quoting=_RAW_QUOTING,
        imports=rb"import " + NAMES_IN_BRACES,
        skim=Skim(rb"(?:" + MODIFIERS + rb"def |test\()" + UP_TO_BRACE, doubts=(b'"""',)),
    ),
}
