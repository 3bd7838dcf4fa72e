"""JavaScript, TypeScript, style sheets, and the pages that hold them."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from fc_lsp.syntax.languages.common import (
    ANYWHERE,
    CLASS,
    FIELD,
    FUNCTION,
    MODULE,
    SLASH_MARKS,
    UP_TO_BRACE,
    table,
)
from fc_lsp.syntax.readers import (
    attribute,
    binding,
    child_of_type,
    key,
    several,
    spelling,
    with_parameters,
)
from fc_lsp.syntax.rules import Embedded, LinePattern, Passage, Reading, Scope, Skim
from fc_lsp.types import Kind

if TYPE_CHECKING:
    from tree_sitter import Node


def _assignment(node: "Node", scope: Scope) -> Reading:
    """`module.exports` is no name, but its value may have one. `Chart.displayName = …` only sets a key."""
    reading = binding(node, scope)
    written = spelling(reading.name, scope) if reading.name else ""
    if reading.inside and written == "module.exports":
        reading.name = reading.inside.child_by_field_name("name")
    elif reading.kind is Kind.VARIABLE and "." in written and not written.startswith(("exports.", "module.")):
        reading.kind = Kind.KEY
    return reading


def _variable(node: "Node", scope: Scope) -> Reading:
    pattern = node.child_by_field_name("name")
    if pattern is None or not pattern.type.endswith("_pattern"):
        return binding(node, scope)
    if scope.in_function or re.compile(_LOADS).match(scope.text, pattern.end_byte):
        return Reading(None, Kind.VARIABLE, node)
    return several([Reading(name, Kind.VARIABLE) for name in _destructured(pattern)], node.child_by_field_name("value"))


def _function_expression(node: "Node", scope: Scope) -> Reading:
    return Reading(node.child_by_field_name("name"), Kind.FUNCTION, node)


def _destructured(pattern: "Node") -> "Iterator[Node]":
    pending = [pattern]
    while pending:
        node = pending.pop()
        if node.type in ("identifier", "shorthand_property_identifier_pattern"):
            yield node
        elif part := node.child_by_field_name("value") or node.child_by_field_name("left"):
            pending.append(part)
        else:
            pending += reversed(node.named_children)


def _property(node: "Node", scope: Scope) -> Reading:
    """`run: () => void` declares a method, as `run(): void` does."""
    annotation = node.child_by_field_name("type")
    return (FUNCTION if annotation and child_of_type(annotation, "function_type") else FIELD)(node, scope)


def _enum_members(body: "Node", scope: Scope) -> Reading:
    members = (each for each in body.named_children if each.type != "comment")
    return several(
        [Reading(each.child_by_field_name("name") or each, Kind.ENUM_MEMBER, span=(each, each)) for each in members]
    )


def _scripts(page: bytes) -> Iterator[Embedded]:
    for match in re.finditer(_SCRIPT_ELEMENT, page):
        attributes = (match[1] or b"").lower()
        if not re.search(_DATA_SCRIPT, attributes):
            language = next((name for mark, name in _SCRIPT_LANGUAGES if re.search(mark, attributes)), "javascript")
            yield Embedded(language, *match.span(2))


def _astro_scripts(page: bytes) -> Iterator[Embedded]:
    """Every script is TypeScript, and so is the front matter."""
    if front := re.match(rb"\s*---(.*?)\n---", page, re.DOTALL):
        yield Embedded("typescript", *front.span(1))
    yield from (script._replace(language="typescript") for script in _scripts(page))


# Its attributes (1) and its text (2).
_SCRIPT_ELEMENT = (
    rb"""(?is)<script(\s(?:[^<>"']++|"[^"]*+"|'[^']*+'|<[%?].{0,200}?[%?]>)*+(?<!/))?>(.*?)(?:</script|\Z)"""
)
_DATA_SCRIPT = rb"""\stype=(?!["']?(?:module|[\w/]*(?:script|babel)))"""
_SCRIPT_LANGUAGES = ((rb"""lang=["']?tsx""", "tsx"), (rb"""lang=["']?ts|typescript""", "typescript"))
_LOADS = rb"\s*= *(?:await )?(?:require|import)\("
_IMPORTS = (
    rb"""(?:import|export) (?:type )?(?:[\w$]+, )?(?:\{[^{}]{0,4000}+\}|\*(?: as [\w$]+)?|[\w$]+) *from\b"""
    rb"""|import ["']|(?:(?:const|let|var|import) (?:\{[^{}]{0,4000}+\}|[\w$]+) *= *)?require\("""
)
_TSX = table(
    {
        FUNCTION: "generator_function_declaration abstract_method_signature",
        CLASS: "abstract_class_declaration type_alias_declaration",
        MODULE: "internal_module",
        with_parameters(FUNCTION, rb"\b(?:public|protected|private|readonly) "): "method_definition",
        attribute: "field_definition public_field_definition",
        _property: "property_signature",
        _enum_members: "enum_body",
        _function_expression: "function_expression",
        _variable: "variable_declarator",
        key: "pair",
        _assignment: "assignment_expression",
        Passage.WRAPPER: "lexical_declaration ambient_declaration",
        Passage.MEMBERS: "object object_type type_annotation intersection_type as_expression satisfies_expression",
        Passage.CLOSURE: "array jsx_element jsx_self_closing_element",
        Passage.OPAQUE: "template_string",
    },
    comment_marks=SLASH_MARKS,
    imports=_IMPORTS,
    local_definitions=ANYWHERE,
)
_SCRIPT = replace(_TSX, skim=Skim(rb"(?:it|test)\b" + UP_TO_BRACE, doubts=(b"`",)))
_STYLE_SHEET = table(
    {FUNCTION: "mixin_statement", Passage.OPAQUE: "rule_set"},
    comment_marks=SLASH_MARKS,
    imports=rb"@(?:import|use|forward) ",
    line_patterns=(LinePattern(Kind.KEY, rb"(?:--|\$|@)([\w-]++):"),),
)
_PAGE = table(
    comment_marks=(*SLASH_MARKS, b"<!--", b"{#", b"{{/*", b"{{!", b"{{--", b"<%#", b"@*"),
    annotation_marks=(),
    imports=_IMPORTS,
    uses_grammar=False,
    has_keywords=False,
    line_patterns=(
        LinePattern(Kind.FUNCTION, rb"\{%-? *macro (\w++)"),
        LinePattern(Kind.FUNCTION, rb"""\{\{-? *define "([\w-]++)"""),
    ),
    embedded=_scripts,
)
_PAGES = "blade eex embeddedtemplate gotmpl handlebars heex html jinja2 jsp liquid razor svelte tera twig vue"

TABLES = {
    "javascript": _SCRIPT,
    "typescript": _SCRIPT,
    "tsx": _TSX,
    **dict.fromkeys(("css", "scss", "sass", "less"), _STYLE_SHEET),
    **dict.fromkeys(_PAGES.split(), _PAGE),
    "astro": replace(_PAGE, embedded=_astro_scripts),
}
