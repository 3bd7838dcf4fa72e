"""JavaScript, TypeScript, style sheets, and the pages that hold them."""

from dataclasses import replace
from typing import TYPE_CHECKING

from fc_lsp.syntax.languages.common import CLASS, FUNCTION, MODULE, SLASH_MARKS, UP_TO_BRACE, table
from fc_lsp.syntax.readers import binding, spelling
from fc_lsp.syntax.rules import Passage, Reading, Scope, Skim

if TYPE_CHECKING:
    from tree_sitter import Node


def _assignment(node: "Node", scope: Scope) -> Reading:
    """`module.exports` is no name, but the value given to it may have one."""
    reading = binding(node, scope)
    if reading.name and reading.inside and spelling(reading.name, scope) == "module.exports":
        reading.name = reading.inside.child_by_field_name("name")
    return reading


_IMPORTS = (
    rb"""(?:import|export) (?:type )?(?:[\w$]+, )?(?:\{[^{}]{0,4000}+\}|\*(?: as [\w$]+)?|[\w$]+) *from\b"""
    rb"""|import ["']|(?:(?:const|let|var|import) (?:\{[^{}]{0,4000}+\}|[\w$]+) *= *)?require\("""
)
_TSX = table(
    {
        FUNCTION: "generator_function_declaration abstract_method_signature",
        CLASS: "abstract_class_declaration type_alias_declaration",
        MODULE: "internal_module",
        binding: "field_definition public_field_definition",
        _assignment: "assignment_expression",
        Passage.WRAPPER: "lexical_declaration ambient_declaration",
        Passage.OPAQUE: "template_string",
    },
    comment_marks=SLASH_MARKS,
    imports=_IMPORTS,
    nests_functions=True,
)
_SCRIPT = replace(_TSX, skim=Skim(rb"(?:it|test)\b" + UP_TO_BRACE, doubts=(b"`",)))
_STYLE_SHEET = table({FUNCTION: "mixin_statement"}, comment_marks=SLASH_MARKS, imports=rb"@(?:import|use|forward) ")

TABLES = {
    "javascript": _SCRIPT,
    "typescript": _SCRIPT,
    "tsx": _TSX,
    "css": _STYLE_SHEET,
    "scss": _STYLE_SHEET,
    **dict.fromkeys(
        ("astro", "svelte", "vue"), table(comment_marks=(*SLASH_MARKS, b"<!--"), imports=_IMPORTS, hides_code=True)
    ),
}
