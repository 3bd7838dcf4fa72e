"""Python, Ruby, PHP, Lua, R, Julia and the shells."""

import re
from typing import TYPE_CHECKING

from fc_lsp.syntax.languages.common import (
    ANYWHERE,
    CHARACTER,
    CLASS,
    CONSTANT,
    ENUM_MEMBER,
    FUNCTION,
    HASH_COMMENT,
    HASH_MARKS,
    INTERFACE,
    MODIFIERS,
    MODULE,
    NAMES_IN_BRACES,
    NAMES_IN_PARENTHESES,
    SHORT_DOUBLE,
    SHORT_SINGLE,
    SLASH_MARKS,
    STRUCT,
    TRIPLE_DOUBLE,
    TRIPLE_SINGLE,
    UP_TO_BRACE,
    quoting,
    table,
)
from fc_lsp.syntax.notebooks import NOTEBOOK, NOTEBOOK_SOURCE
from fc_lsp.syntax.readers import (
    binding,
    field_kind,
    key,
    name_node,
    several,
    spelling,
    with_parameters,
)
from fc_lsp.syntax.rules import LinePattern, Passage, Reading, Scope, Skim
from fc_lsp.types import Kind

if TYPE_CHECKING:
    from tree_sitter import Node


def _python_class(node: "Node", scope: Scope) -> Reading:
    bases = node.child_by_field_name("superclasses")
    is_enum = bases and re.search(r"(?:Enum|Flag|Choices)\b", spelling(bases, scope))
    return Reading(node.child_by_field_name("name"), Kind.ENUM if is_enum else Kind.CLASS, node)


def _python_assignment(node: "Node", scope: Scope) -> Reading:
    """Each name of `a, b = c = value`. Only a dictionary is entered, for its keys."""
    names: list[Node] = []
    value = None if scope.in_function else node
    while value and value.type == "assignment" and (target := value.child_by_field_name("left")):
        names += target.named_children if target.type in ("pattern_list", "tuple_pattern") else [target]
        value = value.child_by_field_name("right")
    inside = value if value and value.type == "dictionary" and len(names) == 1 else None
    return several([Reading(name, _python_kind(name, scope), inside) for name in names if name.type == "identifier"])


def _python_kind(name: "Node", scope: Scope) -> Kind:
    if scope.type_kind is Kind.ENUM:
        return Kind.ENUM_MEMBER
    return field_kind(name, scope) if scope.type_kind else Kind.VARIABLE


def _python_alias(node: "Node", scope: Scope) -> Reading:
    return Reading(node.child_by_field_name("left"), Kind.CLASS)


def _php_properties(node: "Node", scope: Scope) -> Reading:
    elements = (each for each in node.named_children if each.type == "property_element")
    return several([Reading(name_node(each), Kind.FIELD) for each in elements])


_SHELL = table(
    comment_marks=HASH_MARKS,
    imports=rb"(?:source|\.) ",
    local_definitions=ANYWHERE,
    line_patterns=(
        LinePattern(Kind.VARIABLE, rb"(?:export|readonly|(?:declare|typeset)(?: -\w++)*+) ++(\w++)="),
        # Not for one command only, and not the working variables of a function.
        LinePattern(Kind.VARIABLE, rb"""((?<=\n)[A-Za-z_]\w*+|[A-Z_][A-Z0-9_]++)=(?![^\s"'$(`]*+ ++[^\s#;&|])"""),
        LinePattern(Kind.VARIABLE, rb""": "?\$\{(\w++):?="""),
        LinePattern(Kind.FUNCTION, rb"alias ([\w-]++)="),
    ),
)
_STARLARK = table(
    {
        _python_assignment: "assignment",
        key: "pair",
        Passage.MEMBERS: "block dictionary",
        Passage.WRAPPER: "decorated_definition",
        Passage.OPAQUE: "import_from_statement argument_list",
    },
    imports=rb"(?=load\()" + NAMES_IN_PARENTHESES,
    comment_marks=HASH_MARKS,
    quoting=quoting((TRIPLE_DOUBLE, TRIPLE_SINGLE), (HASH_COMMENT, SHORT_DOUBLE, SHORT_SINGLE), rb"[rRuU]?"),
)

TABLES = {
    "bash": _SHELL,
    "zsh": _SHELL,
    "julia": table(
        {STRUCT: "struct_definition"},
        comment_marks=HASH_MARKS,
        quoting=quoting(
            (TRIPLE_DOUBLE,), (rb"#=.*?(?:=#|\Z)", HASH_COMMENT, SHORT_DOUBLE, CHARACTER), rb"(?:@doc )?(?:raw)?"
        ),
    ),
    "lua": table(
        {key: "field"},
        imports=rb"(?:local [\w, ]+= *)?require\b",
        skim=Skim(
            rb"(?:(?:local )?function |[^\n=]*+= function\()[^\n]*+(?<=\))",
            rb"end\b",
            (b"[[",),
        ),
        local_definitions=rb"= function|\n\s++(?:local )?function ",
    ),
    "php": table(
        {
            INTERFACE: "trait_declaration",
            with_parameters(FUNCTION, rb"\b(?:public|protected|private|readonly) "): "method_declaration",
            CONSTANT: "const_element",
            ENUM_MEMBER: "enum_case",
            _php_properties: "property_declaration",
            key: "array_element_initializer",
            Passage.ORDINARY: "array_creation_expression",
            Passage.WRAPPER: "const_declaration",
            Passage.OPAQUE: "attribute_list",
        },
        comment_marks=SLASH_MARKS + HASH_MARKS,
        imports=rb"use [\w\\]" + NAMES_IN_BRACES + rb"|(?:require|include)(?:_once)?\b",
        skim=Skim(MODIFIERS + rb"function " + UP_TO_BRACE, doubts=(b"<<<",)),
        local_definitions=rb"\n\s++(?:\w++ )*?function \w",
        line_patterns=(LinePattern(Kind.CONSTANT, rb"""define\( *["'](\w++)"""),),
    ),
    "powershell": table({FUNCTION: "class_method_definition", CLASS: "class_statement type_spec"}),
    "python": table(
        {_python_class: "class_definition", _python_alias: "type_alias_statement"},
        _STARLARK,
        imports=rb"import [\w.]|from [\w.]+ import\b(?:[^\n]*+(?<=\\)\n)*+" + NAMES_IN_PARENTHESES,
        local_definitions=rb"\n\s++(?:async )?(?:def|class) ",
        line_patterns=(LinePattern(Kind.FIELD, rb"self\.(\w++)(?:: [^\n=]++| )= "),),
    ),
    **dict.fromkeys((NOTEBOOK, NOTEBOOK_SOURCE), table(quoting=_STARLARK.quoting, comment_marks=(b"#", b"//", b"--"))),
    "r": table({binding: "binary_operator"}, imports=rb"(?:library|require|source)\(", local_definitions=ANYWHERE),
    "ruby": table(
        {
            FUNCTION: "method singleton_method",
            MODULE: "module",
            Passage.CLOSURE: "do_block block",
        },
        comment_marks=HASH_MARKS,
        imports=rb"(?:require(?:_\w+)?|autoload)[ (]",
        skim=Skim(rb"(?:def [^\n]*+|(?:test|it) [^\n]*+(?<= do))(?<![,(])", rb"end\b", (b"<<-",)),
        local_definitions=rb"\n\s++def ",
        line_patterns=(
            LinePattern(Kind.FIELD, rb"(?:[cm]?attr_\w++|class_attribute)[ (]((?::\w++(?:, *)?)++)"),
            LinePattern(Kind.FIELD, rb"(?:belongs_to|has_\w++|attribute|enum)[ (]:(\w++)"),
            LinePattern(Kind.FUNCTION, rb"(?:alias |(?:alias_method|define_method|scope|task)[ (]:):?(\w++[?!]?)"),
            # Tables and columns, in the schema and migrations of Rails.
            LinePattern(Kind.STRUCT, rb"""create_table[ (][:"'](\w++)"""),
            LinePattern(Kind.FIELD, rb"""t\.(?!index)\w++ [:"'](\w++)"""),
        ),
    ),
    "starlark": _STARLARK,
}
