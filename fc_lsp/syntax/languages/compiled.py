"""C#, Dart, Fortran, Go, Rust, Solidity, Swift and Zig."""

import re
from typing import TYPE_CHECKING

from fc_lsp.syntax.languages.common import (
    ANYWHERE,
    C_STYLE_HEADER,
    CHARACTER,
    CLASS,
    CONSTANT,
    ENUM,
    ENUM_MEMBER,
    FIELD,
    FUNCTION,
    INTERFACE,
    MODIFIERS,
    NAMES_IN_PARENTHESES,
    PROPERTY,
    SHORT_DOUBLE,
    SHORT_SINGLE,
    SLASH_COMMENT,
    SLASH_MARKS,
    STRUCT,
    TRIPLE_DOUBLE,
    TRIPLE_RAW,
    TRIPLE_SINGLE,
    UP_TO_BRACE,
    quoting,
    table,
)
from fc_lsp.syntax.readers import (
    TYPE_ARGUMENTS,
    attribute,
    binding,
    child_of_type,
    each_name,
    extension,
    itself,
    keyword_constructor,
    spelling,
    with_body,
    with_parameters,
)
from fc_lsp.syntax.rules import Embedded, LinePattern, Passage, Reading, Scope, Skim
from fc_lsp.types import Kind

if TYPE_CHECKING:
    from tree_sitter import Node


_GO_TYPES = {"struct_type": Kind.STRUCT, "interface_type": Kind.INTERFACE}
_SWIFT_TYPES = {"struct": Kind.STRUCT, "enum": Kind.ENUM}
_RUST_ITEM = rb"\b(?:fn|struct|enum|union|trait|impl|mod|type|const|static|macro_rules!)[ <]"


def _dart_function(signature: "Node", scope: Scope) -> Reading:
    """The body is a node beside the signature."""
    reading, body = FUNCTION(signature, scope), signature.next_named_sibling
    if reading.name and body and body.type == "function_body":
        reading.span = signature, body
    return reading


def _go_method(node: "Node", scope: Scope) -> Reading:
    reading = FUNCTION(node, scope)
    if receiver := node.child_by_field_name("receiver"):
        reading.owner = "".join(re.findall(r"\w+", TYPE_ARGUMENTS.sub("", spelling(receiver, scope)))[-1:])
    return reading


def _go_type(node: "Node", scope: Scope) -> Reading:
    value = node.child_by_field_name("type")
    return Reading(node.child_by_field_name("name"), _GO_TYPES.get(value.type if value else "", Kind.CLASS), node)


def _go_variables(node: "Node", scope: Scope) -> Reading:
    is_list = len(node.children_by_field_name("name")) > 1
    return each_name(Kind.VARIABLE)(node, scope) if is_list and not scope.in_function else binding(node, scope)


def _rust_variant(node: "Node", scope: Scope) -> Reading:
    return Reading(node.child_by_field_name("name"), Kind.ENUM_MEMBER, node.child_by_field_name("body"))


def _rust_macro(node: "Node", scope: Scope) -> Reading:
    """The grammar takes what a macro is given for bare tokens, so a block that holds items is parsed on its own."""
    tokens = child_of_type(node, "token_tree")
    if scope.in_function or not tokens or not re.compile(_RUST_ITEM).search(scope.text, *tokens.byte_range):
        return Reading(None, Kind.VARIABLE)
    blocks = [tokens]
    if re.compile(rb".\s*if\b").match(scope.text, tokens.start_byte):
        blocks = [each for each in tokens.named_children if scope.text.startswith(b"{", each.start_byte)]
    parts = [Embedded("rust", block.start_byte + 1, block.end_byte - 1) for block in blocks]
    return Reading(None, Kind.VARIABLE, embedded=parts)


def _zig_field(node: "Node", scope: Scope) -> Reading:
    return Reading(node.child_by_field_name("name"), Kind.ENUM_MEMBER if scope.type_kind is Kind.ENUM else Kind.FIELD)


def _swift_type(node: "Node", scope: Scope) -> Reading:
    """An extension has the same type of node as the class that it extends."""
    reading = CLASS(node, scope)
    reading.defines = not (reading.name and reading.name.type == "user_type")
    if keyword := node.child_by_field_name("declaration_kind"):
        reading.kind = _SWIFT_TYPES.get(keyword.type, Kind.CLASS)
    return reading


TABLES = {
    "csharp": table(
        {
            FUNCTION: "local_function_statement",
            CLASS: "delegate_declaration",
            with_parameters(CLASS): "record_declaration",
            PROPERTY: "event_declaration",
            ENUM_MEMBER: "enum_member_declaration",
            attribute: "variable_declarator",
            Passage.WRAPPER: "event_field_declaration",
            Passage.OPAQUE: "attribute_list accessor_list assignment_expression",
        },
        comment_marks=SLASH_MARKS,
        annotation_marks=(b"@", b"#[", b"["),
        quoting=quoting(
            (rb'""""".*?"{5,}', rb'"""".*?"{4,}', TRIPLE_RAW),
            (SLASH_COMMENT, rb'@\$?"(?:[^"]++|"")*+"?', SHORT_DOUBLE, CHARACTER),
        ),
        imports=rb"(?:global )?using (?:static |\w+ = )?[\w.<>]+;",
        skim=Skim(C_STYLE_HEADER, doubts=(b'@"', b'"""')),
    ),
    "dart": table(
        {
            _dart_function: "function_signature method_signature",
            CLASS: "mixin_declaration",
            attribute: "initialized_identifier static_final_declaration",
            Passage.MEMBERS: "initialized_identifier_list",
            Passage.CLOSURE: "function_body",
            extension: "extension_declaration",
        },
        comment_marks=SLASH_MARKS,
        quoting=quoting((TRIPLE_DOUBLE, TRIPLE_SINGLE), (SLASH_COMMENT, SHORT_DOUBLE, SHORT_SINGLE)),
        imports=rb"""(?:import|export|part) ["']""",
    ),
    "fortran": table(
        {FUNCTION: "function subroutine preproc_function_def", CONSTANT: "preproc_def"}, comment_marks=(b"!",)
    ),
    "go": table(
        {
            _go_method: "method_declaration",
            FUNCTION: "method_elem",
            _go_type: "type_spec",
            each_name(Kind.CONSTANT): "const_spec",
            each_name(Kind.FIELD): "field_declaration",
            _go_variables: "var_spec",
            Passage.MEMBERS: "struct_type interface_type",
            Passage.GROUP: "type_declaration const_declaration var_declaration var_spec_list expression_statement",
            Passage.CLOSURE: "func_literal",
        },
        comment_marks=SLASH_MARKS,
        imports=rb"import\b" + NAMES_IN_PARENTHESES,
        skim=Skim(MODIFIERS + rb"func " + UP_TO_BRACE, doubts=(b"`",)),
        local_definitions=rb"\n\t++type [\w(]",
    ),
    "rust": table(
        {
            FUNCTION: "function_item function_signature_item",
            CLASS: "type_item associated_type",
            STRUCT: "struct_item union_item",
            INTERFACE: "trait_item",
            ENUM: "enum_item",
            with_body(Kind.MODULE): "mod_item",
            CONSTANT: "const_item static_item",
            FIELD: "field_declaration",
            _rust_variant: "enum_variant",
            Passage.MEMBERS: "field_declaration_list",
            extension: "impl_item",
            _rust_macro: "macro_invocation",
            Passage.OPAQUE: "attribute_item token_tree",
        },
        comment_marks=SLASH_MARKS,
        imports=rb"(?:pub(?:\([\w :]+\))? )?(?:use|extern crate) [^;]{1,4000}+;",
        skim=Skim(rb"(?:pub\(\w+\) )?" + MODIFIERS + rb"fn " + UP_TO_BRACE, doubts=(b'#"',)),
        local_definitions=rb"\n\s++(?:pub |async |unsafe |const |extern \S++ )*+(?:fn|struct|enum|impl|trait|type)[ <]",
        # What `bitflags!` adds to the language.
        line_patterns=(LinePattern(Kind.CONSTANT, rb"const (\w++) *="),),
    ),
    "solidity": table(
        {
            FUNCTION: "modifier_definition event_definition error_declaration",
            FIELD: "state_variable_declaration struct_member",
            itself(Kind.ENUM_MEMBER): "enum_value",
            keyword_constructor: "constructor_definition",
            CLASS: "contract_declaration library_declaration",
        }
    ),
    "swift": table(
        {
            FUNCTION: "protocol_function_declaration",
            keyword_constructor: "init_declaration",
            _swift_type: "class_declaration",
            CLASS: "typealias_declaration associatedtype_declaration",
            each_name(Kind.ENUM_MEMBER): "enum_entry",
            Passage.OPAQUE: "multiline_comment",
        },
        comment_marks=SLASH_MARKS,
        quoting=quoting(
            (rb'(?<=#)""".*?(?:"""#|\Z)', TRIPLE_DOUBLE), (SLASH_COMMENT, rb'#++"(?!"")[^\n]*?"#', SHORT_DOUBLE)
        ),
        imports=rb"(?:@\w+ )?import ",
        skim=Skim(MODIFIERS + rb"func " + UP_TO_BRACE, doubts=(b'"""',)),
    ),
    "zig": table(
        {
            FUNCTION: "test_declaration",
            binding: "variable_declaration",
            _zig_field: "container_field",
            Passage.ORDINARY: "struct_declaration enum_declaration",
        },
        comment_marks=(b"//",),
        imports=rb"(?:pub )?const \w+ = @import\(",
        local_definitions=ANYWHERE,
    ),
}
