"""C and the languages that extend it."""

import re
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from fc_lsp.syntax.definitions import MAX_NAME, Definition
from fc_lsp.syntax.languages.common import (
    C_STYLE_HEADER,
    CLASS,
    CONSTANT,
    FUNCTION,
    SLASH_MARKS,
    table,
)
from fc_lsp.syntax.readers import (
    field_kind,
    several,
    spelling,
    with_body,
)
from fc_lsp.syntax.rules import LinePattern, Passage, Reading, Scope, Skim
from fc_lsp.types import Kind

if TYPE_CHECKING:
    from tree_sitter import Node

_COMMENT = rb"//[^\n]*+|/\*(?s:.*?)(?:\*/|\Z)"
_PARENTHESES = rb"\((?:[^()]++|\((?:[^()]++|\([^()]*+\))*+\))*+\)"
_MACRO = rb"[A-Z][A-Z0-9]*+_[A-Z0-9_]++"
# The group is the list of members. Grammars trip on the macros and conditions that such lists often hold.
_MEMBERS = rb"(?:\s++|%b)*+\{((?:[^{}/']++|%b|'\\?.'|[/']|\{\w*+\})*+)(?:\}|\Z)" % (_COMMENT, _COMMENT)
_ENUM = rb"enum(?<!\wenum)(?: ++\w++){0,3}+(?: *+: *+[\w: ]++)?" + _MEMBERS
_OBJC_ENUM = rb"NS_(?:ENUM|OPTIONS)\([\w, ]++\)" + _MEMBERS
# One item of that list: its name (1), or else the first name (2) in the macro that wraps it.
_ENUMERATOR = (
    rb"(?:[\s,]++|%(comment)b|\#(?:[^\n\\]++|\\(?s:.))*+)*+"
    rb"(?:(\w++)(?! *\()|(?=\w++ *\(\s*+(\w++))\w++ *%(parentheses)b|)"
    rb"(?(2)|(?:[^,/#(']++|%(comment)b|%(parentheses)b|'\\?.'|[/('])*+)"
) % {b"comment": _COMMENT, b"parentheses": _PARENTHESES}
_MACRO_CALL = rb"%b(?:%b)?" % (_MACRO, _PARENTHESES)
_BEFORE_TYPE_NAME = rb" ((?:[A-Z][A-Z0-9_]++(?:%b)?\s++)+)(?!final\b)\w++(?: final)?\s*+(?:\{|:(?!:))" % _PARENTHESES
_AFTER_DECLARATOR = rb"\s((?:\s*+%b){1,6}+)(?=\s*+[;{=:])" % _MACRO_CALL
# Each starts with a literal, which is several times faster to search for than a choice.
_MASKS = (
    _ENUM,
    rb"struct" + _BEFORE_TYPE_NAME,
    # A macro on a line of its own, or before a type and a name.
    rb"\n[ \t]*+(?=[A-Zsiev])(?:(%b)(?=[ \t]*+(?://[^\n]*+)?\n(?!\s*+[{)]))" % _MACRO_CALL
    + rb"|(?:(?:static|inline|extern|virtual) )*+((?:%b )+)(?!const\b)(?=[\w:]++(?:<|[\s*&]++[\w:~])))" % _MACRO_CALL,
    rb"\)(?: const| noexcept| override)*+" + _AFTER_DECLARATOR,
    # Between a type and the name.
    rb"\* ?(\w*(?:[nN]onnull|[nN]ullable|restrict)\w*+)\s++\w",
    rb"([A-Z](?<=[a-z*] .)[A-Z0-9_]{3,}+)\s++\**+[a-z]\w*+ ?\(",
)
_CPP_MASKS = (
    *_MASKS,
    rb"class" + _BEFORE_TYPE_NAME,
    rb"_(?<=[a-z0-9].)" + _AFTER_DECLARATOR,
    # Qt's labels.
    rb"\n[ \t]*+(?:((?:signals|Q_SIGNALS):)|p[a-z]++ (slots|Q_SLOTS) ?:)",
)
_LOCAL_TYPE = rb"\n\s++(?:static |typedef |const )*+(?:struct|class|union|enum)\b[^\n;=()]*+(?:(?<=\{)|\n\s*+\{)"
_LINE_PATTERNS = (
    # A function that the grammar misses, as it may where the branches of an `#if` each open a block.
    LinePattern(
        Kind.FUNCTION,
        rb"(?<=\n)(?=\w[^\n;]*+\n)(?:[\w:<>]++[ *&]++)*+(?:\w++::)*+(?=\w*?[a-z])(\w++)(?=%b(?: const)?\s*+\{)"
        % _PARENTHESES,
    ),
    # Macros that define the name that they are given.
    LinePattern(Kind.VARIABLE, rb"(?:static )?(?:ABSL_FLAG\([^,\n]++,\s*+|DEFINE_[A-Za-z0-9_]++\()(\w++)(?=[,)])"),
    LinePattern(Kind.PROPERTY, rb"Q_PROPERTY\([\w:<>]++[ *]++(\w++)"),
)


def _enumerators(text: bytes, enums: tuple[bytes, ...] = (_ENUM,)) -> Iterator[Definition]:
    item = re.compile(_ENUMERATOR)
    for enum in enums:
        line, counted = 0, 0
        for match in (each for members in re.finditer(enum, text) for each in item.finditer(text, *members.span(1))):
            if group := match.lastindex:
                line, counted = line + text.count(b"\n", counted, match.start(group)), match.start(group)
                yield Definition(line, line, line, match[group][:MAX_NAME].decode(), "", Kind.ENUM_MEMBER)


def _declared(declarator: "Node") -> "tuple[Node, bool]":
    """The name in a declarator, and whether it is a function's rather than a value's or a pointer's."""
    is_function = False
    while declarator.type.endswith("declarator") and declarator.named_child_count:
        if declarator.type != "parenthesized_declarator":
            is_function = declarator.type == "function_declarator"
        declarator = declarator.child_by_field_name("declarator") or declarator.named_children[-1]
    return declarator, is_function


def _declaration(node: "Node", scope: Scope) -> Reading:
    """Fields, variables or prototypes, whose type may be defined on the spot."""
    readings = [_type_of(node, scope)]
    for declarator in () if scope.in_function else node.children_by_field_name("declarator"):
        name, is_function = _declared(declarator)
        if is_function:
            readings.append(Reading(name, Kind.FUNCTION, defines=False))
        elif scope.type_kind:
            readings.append(Reading(name, field_kind(name, scope)))
        else:
            readings.append(Reading(name, Kind.VARIABLE, defines=not scope.text.startswith(b"extern", node.start_byte)))
    return several(readings)


def _type_of(declaration: "Node", scope: Scope) -> Reading:
    node = declaration.child_by_field_name("type")
    if node is None or node.type not in _TYPE_KINDS or not node.child_by_field_name("body"):
        return Reading(None, Kind.VARIABLE)
    return Reading(node.child_by_field_name("name"), _TYPE_KINDS[node.type], node, span=(node, node))


def _typedef(node: "Node", scope: Scope) -> Reading:
    names = [Reading(_declared(each)[0], Kind.CLASS) for each in node.children_by_field_name("declarator")]
    return several([*names, _type_of(node, scope)])


def _function(node: "Node", scope: Scope) -> Reading:
    """A macro may wrap the name, as in `PHP_FUNCTION(strlen) {` and `int SYMBOL(open)(void) {`."""
    reading, declarator = FUNCTION(node, scope), node.child_by_field_name("declarator")
    if declarator is None or declarator.type.endswith("identifier"):
        return Reading(None, Kind.VARIABLE, node, misparsed=True)
    if reading.name and re.fullmatch(r"[A-Z][A-Z0-9]*_\w+|TEST", spelling(reading.name, scope)):
        reading.name = _wrapped_name(reading.name, scope) or reading.name
    return reading


def _wrapped_name(macro: "Node", scope: Scope) -> "Node | None":
    """The last of one or two bare words in its parentheses, or else the first of more."""
    arguments = macro.next_named_sibling
    words = [each for each in (arguments.named_children if arguments else ()) if spelling(each, scope).isidentifier()]
    if not spelling(macro, scope).isupper() or not words or spelling(words[0], scope) == "void":
        return None
    return words[-1] if len(words) <= 2 else words[0]


_TYPE_KINDS = {
    "struct_specifier": Kind.STRUCT,
    "union_specifier": Kind.STRUCT,
    "class_specifier": Kind.CLASS,
    "enum_specifier": Kind.ENUM,
}
_SHARED = table(
    {
        FUNCTION: "preproc_function_def",
        _function: "function_definition",
        _declaration: "declaration field_declaration",
        _typedef: "type_definition",
        CONSTANT: "preproc_def",
        Passage.OPAQUE: "assignment_expression",
        **{with_body(kind): node_type for node_type, kind in _TYPE_KINDS.items()},
    },
    comment_marks=SLASH_MARKS,
    imports=rb"\# *(?:include|import)\b|@?import |using (?![^\n=]*+=)",
    masks=_MASKS,
    local_definitions=_LOCAL_TYPE,
    line_patterns=_LINE_PATTERNS,
    scanner=_enumerators,
)

TABLES = {
    # A `.h` file is taken for C, and may be C++ or Objective-C.
    "c": table(
        base=_SHARED,
        dialects=(
            (rb"\n(?:@interface|@protocol|#import) ", "objc"),
            (rb"\n(?:namespace|template ?<|class )", "cpp"),
            (rb"public:", "cpp"),
            (rb"std::", "cpp"),
        ),
        skim=Skim(C_STYLE_HEADER),
    ),
    "cpp": table(
        {CLASS: "alias_declaration concept_definition", Passage.WRAPPER: "template_declaration"},
        _SHARED,
        masks=_CPP_MASKS,
        skim=Skim(C_STYLE_HEADER, doubts=(b'R"',)),
    ),
    "cuda": table(base=_SHARED, dialects=((b"", "cpp"),)),
    "objc": table(
        {CLASS: "class_interface class_implementation"},
        _SHARED,
        masks=(*_MASKS, _OBJC_ENUM),
        line_patterns=(*_LINE_PATTERNS, LinePattern(Kind.ENUM, rb"typedef NS_(?:ENUM|OPTIONS)\([\w ]++, *(\w++)")),
        scanner=partial(_enumerators, enums=(_ENUM, _OBJC_ENUM)),
    ),
}
