"""C#, Dart, Fortran, Go, Rust, Solidity, Swift and Zig."""

import re
from typing import TYPE_CHECKING

from fc_lsp.syntax.languages.common import (
    C_STYLE_HEADER,
    CHARACTER,
    CLASS,
    CONSTANT,
    ENUM,
    FUNCTION,
    INTERFACE,
    MODIFIERS,
    NAMES_IN_PARENTHESES,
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
from fc_lsp.syntax.readers import TYPE_ARGUMENTS, binding, extension, keyword_constructor, spelling, with_body
from fc_lsp.syntax.rules import Passage, Reading, Scope, Skim
from fc_lsp.types import Kind

if TYPE_CHECKING:
    from tree_sitter import Node


def _dart_function(signature: "Node", scope: Scope) -> Reading:
    """The body is a node beside the signature."""
    reading, body = FUNCTION(signature, scope), signature.next_named_sibling
    if reading.name and body and body.type == "function_body":
        reading.end = body
    return reading


def _go_method(node: "Node", scope: Scope) -> Reading:
    reading = FUNCTION(node, scope)
    if receiver := node.child_by_field_name("receiver"):
        reading.owner = "".join(re.findall(r"\w+", TYPE_ARGUMENTS.sub("", spelling(receiver, scope)))[-1:])
    return reading


def _swift_type(node: "Node", scope: Scope) -> Reading:
    """An extension has the same type of node as the class that it extends."""
    reading = CLASS(node, scope)
    reading.defines = not (reading.name and reading.name.type == "user_type")
    return reading


TABLES = {
    "csharp": table(
        {FUNCTION: "local_function_statement", CLASS: "delegate_declaration"},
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
            CLASS: "type_spec",
            CONSTANT: "const_spec",
            binding: "var_spec",
            Passage.GROUP: "type_declaration const_declaration var_declaration field_declaration expression_statement",
            Passage.CLOSURE: "func_literal",
        },
        comment_marks=SLASH_MARKS,
        imports=rb"import\b" + NAMES_IN_PARENTHESES,
        skim=Skim(MODIFIERS + rb"func " + UP_TO_BRACE, doubts=(b"`",)),
    ),
    "rust": table(
        {
            FUNCTION: "function_item function_signature_item",
            CLASS: "type_item type_binding",
            STRUCT: "struct_item union_item",
            INTERFACE: "trait_item",
            ENUM: "enum_item",
            with_body(Kind.MODULE): "mod_item",
            CONSTANT: "const_item static_item",
            extension: "impl_item",
            Passage.OPAQUE: "attribute_item token_tree",
        },
        comment_marks=SLASH_MARKS,
        imports=rb"(?:pub(?:\([\w :]+\))? )?(?:use|extern crate) [^;]{1,4000}+;",
        skim=Skim(rb"(?:pub\(\w+\) )?" + MODIFIERS + rb"fn " + UP_TO_BRACE, doubts=(b'#"',)),
    ),
    "solidity": table(
        {
            FUNCTION: "modifier_definition",
            keyword_constructor: "constructor_definition",
            CLASS: "contract_declaration library_declaration",
        }
    ),
    "swift": table(
        {
            FUNCTION: "protocol_function_declaration",
            keyword_constructor: "init_declaration",
            _swift_type: "class_declaration",
            CLASS: "typealias_declaration",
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
            Passage.ORDINARY: "struct_declaration enum_declaration",
        },
        comment_marks=(b"//",),
        imports=rb"(?:pub )?const \w+ = @import\(",
        nests_functions=True,
    ),
}
