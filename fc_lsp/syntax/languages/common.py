"""What holds unless a language's table says otherwise. The grammars share many names for their nodes."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from fc_lsp.syntax.readers import binding, entry, named
from fc_lsp.syntax.rules import Meaning, Passage, Quoting, Rules, by_node_type
from fc_lsp.types import Kind

FUNCTION, CONSTRUCTOR = named(Kind.FUNCTION), named(Kind.CONSTRUCTOR)
CLASS, STRUCT, INTERFACE = named(Kind.CLASS), named(Kind.STRUCT), named(Kind.INTERFACE)
ENUM, MODULE = named(Kind.ENUM), named(Kind.MODULE)
CONSTANT, PROPERTY = named(Kind.CONSTANT), named(Kind.PROPERTY)
FIELD, ENUM_MEMBER = named(Kind.FIELD), named(Kind.ENUM_MEMBER)

# For a language whose long functions are all entered, to look for local definitions.
ANYWHERE = b""

SLASH_MARKS = (b"//", b"/*", b"* ", b"*/", b"*\n", b"**")
HASH_MARKS = (b"#",)

# Parts of a language's quoting. A short string that is left open ends with its line.
TRIPLE_DOUBLE = rb'"""(?:[^"\\]++|\\.|"(?!""))*+"""'
TRIPLE_SINGLE = TRIPLE_DOUBLE.replace(b'"', b"'")
TRIPLE_RAW = rb'""".*?"{3,}'
SHORT_DOUBLE = rb'"(?!"")(?:[^"\\\n]++|\\.)*+"?'
SHORT_SINGLE = SHORT_DOUBLE.replace(b'"', b"'")
CHARACTER = rb"'\\?.'"
HASH_COMMENT = rb"#[^\n]*+"
SLASH_COMMENT = rb"//[^\n]*+|/\*.*?(?:\*/|\Z)"

# Parts of the header of a function, for skimming.
MODIFIERS = rb"(?:[a-z]++ ){0,4}?"
UP_TO_BRACE = rb"[^\n]*+(?:(?<=\{)|\n\1\{)"
C_STYLE_HEADER = (
    rb"(?!(?:\w++ ){0,4}?(?:class|struct|union|enum|record|interface|namespace)\b|[#*/@])"
    rb"[^\n]*+(?:(?<=\) \{)|(?<=\) const \{)|(?<=Exception \{)|(?<=\))\n\1\{)"
)

# Parts of an import statement: a list of names, which may run over several lines.
NAMES_IN_BRACES = rb"(?:[^\n{]{0,200}+\{[^{}]{0,4000}+\})?"
NAMES_IN_PARENTHESES = rb"(?:[^\n(]{0,200}+\([^()]{0,4000}+\))?"

ANY_LANGUAGE = Rules(
    nodes=by_node_type(
        {
            FUNCTION: """function_definition function_declaration function_signature function_statement
                method_definition method_declaration method_signature macro_definition""",
            CONSTRUCTOR: "constructor_declaration",
            CLASS: "class class_definition class_declaration record_declaration type_definition type_alias",
            STRUCT: "struct_declaration",
            INTERFACE: "interface_declaration protocol_declaration",
            ENUM: "enum_declaration",
            PROPERTY: "property_declaration",
            ENUM_MEMBER: "enum_constant",
            binding: "variable_declarator init_declarator assignment assignment_expression assignment_statement",
            entry: "pair field",
            Passage.MEMBERS: "enum_body_declarations enum_case_definitions enum_variant_list",
            Passage.WRAPPER: "export_statement variable_declaration expression_statement declaration field_declaration",
            Passage.OPAQUE: """comment line_comment block_comment string string_literal heredoc_body import
                import_statement import_declaration use_declaration preproc_include parameters formal_parameters
                parameter_list modifiers decorator initializer_list array_creation_expression list unary_operator
                paragraph""",
            Passage.CLOSURE: "arrow_function function_expression lambda_literal lambda_expression anonymous_function",
            Passage.ERROR: "ERROR",
        }
    ),
    comment_marks=(*SLASH_MARKS, *HASH_MARKS, b"--", b";;", b"{-", b"% ", b"%%", b"<!--"),
    annotation_marks=(b"@", b"#["),
    imports=rb"""(?:@?import|@?use|using|\# *include|alias|require(?:_\w+)?)[ (]|from \S+ import|\} from ["']"""
    rb"|(?:const|let|var|local) [^\n=]{1,200}+= *require\b",
)


def quoting(long: tuple[bytes, ...], others: tuple[bytes, ...], docstring_lead: bytes | None = None) -> Quoting:
    return Quoting(b"|".join(long), b"|".join(others), docstring_lead)


def table(nodes: Mapping[Meaning, str] | None = None, base: Rules = ANY_LANGUAGE, **rules: Any) -> Rules:
    """The rules of a language, as what it adds to those of another."""
    return replace(base, nodes={**base.nodes, **by_node_type(nodes or {})}, **rules)
