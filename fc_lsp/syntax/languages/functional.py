"""Elixir, Erlang, Haskell and OCaml."""

from typing import TYPE_CHECKING

from fc_lsp.syntax.languages.common import (
    CLASS,
    FUNCTION,
    HASH_COMMENT,
    HASH_MARKS,
    INTERFACE,
    MODULE,
    NAMES_IN_BRACES,
    SHORT_DOUBLE,
    SHORT_SINGLE,
    STRUCT,
    quoting,
    table,
)
from fc_lsp.syntax.readers import (
    extension,
    spelling,
)
from fc_lsp.syntax.rules import LinePattern, Passage, Reading, Scope, Skim
from fc_lsp.types import Kind

if TYPE_CHECKING:
    from tree_sitter import Node

_ELIXIR_OWN_ATTRIBUTES = rb"(?:\w*doc|\w*tag|spec|impl|\w*callback|behaviour|derive|deprecated|compile|dialyzer) "
_ELIXIR_MACROS = {
    **dict.fromkeys(
        ("def", "defp", "defmacro", "defmacrop", "defguard", "defguardp", "defdelegate", "defn"), Kind.FUNCTION
    ),
    **dict.fromkeys(("defmodule", "defimpl"), Kind.MODULE),
    "defprotocol": Kind.INTERFACE,
}


def _elixir_call(node: "Node", scope: Scope) -> Reading:
    """Elixir defines everything by calling a macro."""
    target, *arguments = node.named_children
    kind = _ELIXIR_MACROS.get(spelling(target, scope))
    name = arguments[0] if kind and arguments else None
    while name is not None and name.type in ("arguments", "binary_operator", "call"):
        name = name.named_child(0) if name.named_child_count else None
    return Reading(name, kind or Kind.FUNCTION, node)


def _haskell_function(node: "Node", scope: Scope) -> Reading:
    """Without a name, the same nodes are the type of a function or the binding of a pattern."""
    return Reading(node.child_by_field_name("name"), Kind.FUNCTION, node)


def _haskell_constructor(node: "Node", scope: Scope) -> Reading:
    form = node.child_by_field_name("constructor")
    return Reading(form and form.child_by_field_name("name"), Kind.ENUM_MEMBER, form)


def _haskell_field(node: "Node", scope: Scope) -> Reading:
    return Reading(node.child_by_field_name("name"), Kind.FIELD)


TABLES = {
    "elixir": table(
        {_elixir_call: "call", Passage.OPAQUE: "pair"},
        imports=rb"(?:alias|import|require|use) [A-Z_:]" + NAMES_IN_BRACES,
        skim=Skim(rb"(?:defp?|test) [^\n]*+(?<= do)", rb"end\b", (b'"""',)),
        comment_marks=HASH_MARKS,
        # A heredoc opens at the end of a line and closes at the start of one.
        quoting=quoting(
            (rb'""" *\n.*?(?:(?<=\n) *"""|\Z)', rb"''' *\n.*?(?:(?<=\n) *'''|\Z)"),
            (HASH_COMMENT, SHORT_DOUBLE, SHORT_SINGLE),
            docstring_lead=rb"@\w*doc *(?:~[sS])?",
        ),
        has_clauses=True,
        line_patterns=(
            LinePattern(Kind.CLASS, rb"@(?:typep?|opaque) (\w++)"),
            LinePattern(Kind.FIELD, rb"(?:field|belongs_to|has_many|has_one|many_to_many|embeds_\w++)[ (]:(\w++)"),
            LinePattern(Kind.CONSTANT, rb"@(?!%b)(\w++) " % _ELIXIR_OWN_ATTRIBUTES),
        ),
    ),
    "erlang": table({FUNCTION: "function_clause"}, imports=rb"-(?:import|include(?:_lib)?)\(", has_clauses=True),
    "haskell": table(
        {
            _haskell_function: "function bind signature",
            CLASS: "type_synomym type_family",
            STRUCT: "data_type newtype",
            INTERFACE: "class",
            extension: "instance",
            _haskell_constructor: "data_constructor",
            _haskell_field: "field",
            Passage.MEMBERS: "data_constructors newtype_constructor record fields",
            Passage.OPAQUE: "haddock imports",
        },
        imports=rb"import [^\n]*+(?:\n +[^\n]++)*+",
        has_clauses=True,
    ),
    "ocaml": table(
        {
            FUNCTION: "let_binding",
            CLASS: "type_binding",
            MODULE: "module_binding",
            Passage.WRAPPER: "type_definition value_definition",
        },
        imports=rb"(?:open|include)!? [A-Z]",
    ),
}
