"""The languages that describe data: SQL, Protobuf, GraphQL, Prisma and Thrift."""

from typing import TYPE_CHECKING

from fc_lsp.syntax.languages.common import (
    CLASS,
    ENUM,
    ENUM_MEMBER,
    FIELD,
    FUNCTION,
    HASH_COMMENT,
    HASH_MARKS,
    INTERFACE,
    SHORT_DOUBLE,
    SLASH_MARKS,
    STRUCT,
    TRIPLE_DOUBLE,
    quoting,
    table,
)
from fc_lsp.syntax.readers import child_of_type, first_identifier, name_node
from fc_lsp.syntax.rules import LinePattern, Passage, Reading, Scope
from fc_lsp.types import Kind

if TYPE_CHECKING:
    from tree_sitter import Node

_SQL_NAME = rb"""(?:[\w.$"`\[\]]++)"""
# To the semicolon, past strings, comments and bodies in dollar quotes; or to the next statement.
_SQL_STATEMENT = (
    rb"(?is)(?:[^;$'\n-]++|--[^\n]*+|'[^']*+'|\$\w*+\$.*?(?:\$\w*+\$|\Z)|\nbegin\b.*?(?:\nend\b|\Z)"
    rb"|\n(?!create\b|go\b)|[$'-])*+;?"
)
_SQL_TYPES = (
    rb"[\[\"]?(?:(?:big|small|tiny|medium|long|n?var|n)?(?:int|serial|text|char|blob|binary)|bool|bit|byte|date|time"
    rb"|dec|num|float|double|real|money|json|uuid|unique|enum|citext|inet|string|uint|\w+\.\w+"
    rb"|\w+ (?:not null|default))"
)
_SQL_NOT_COLUMNS = rb"(?:constraint|primary|foreign|unique|check|key|index|fulltext|on|references|default|not|like)\b"


def _sql_create(kind: Kind, objects: bytes) -> LinePattern:
    start = (
        rb"(?i:create\s++(?:[\w=@`]++\s++){0,4}?(?:%b)\s++(?:concurrently\s++)?(?:if\s++not\s++exists\s++)?(?!on\b))"
    )
    return LinePattern(kind, start % objects + rb"(%b)" % _SQL_NAME, _SQL_STATEMENT)


def _graphql_operation(node: "Node", scope: Scope) -> Reading:
    return Reading(child_of_type(node, "name"), Kind.FUNCTION)


def _graphql_extension(node: "Node", scope: Scope) -> Reading:
    return Reading(name_node(node), Kind.CLASS, node, defines=False)


TABLES = {
    "graphql": table(
        {
            CLASS: "object_type_definition union_type_definition scalar_type_definition",
            STRUCT: "input_object_type_definition",
            INTERFACE: "interface_type_definition",
            ENUM: "enum_type_definition",
            FUNCTION: "directive_definition fragment_definition",
            _graphql_operation: "operation_definition",
            FIELD: "field_definition input_value_definition",
            ENUM_MEMBER: "enum_value",
            _graphql_extension: "object_type_extension interface_type_extension input_object_type_extension",
            Passage.MEMBERS: """document definition type_system_definition type_definition type_system_extension
                type_extension executable_definition fields_definition input_fields_definition enum_values_definition
                enum_value_definition""",
            Passage.OPAQUE: "arguments_definition selection_set description",
        },
        comment_marks=HASH_MARKS,
        quoting=quoting((TRIPLE_DOUBLE,), (HASH_COMMENT, SHORT_DOUBLE), docstring_lead=b""),
    ),
    "prisma": table(
        comment_marks=SLASH_MARKS,
        annotation_marks=(),
        line_patterns=(
            LinePattern(Kind.STRUCT, rb"(?:model|view|type) (\w++) *\{"),
            LinePattern(Kind.ENUM, rb"enum (\w++) *\{"),
            LinePattern(Kind.FIELD, rb"(\w++)[ \t]++\w"),
            LinePattern(Kind.ENUM_MEMBER, rb"(\w++)[ \t]*+(?=[\n@/])"),
        ),
    ),
    "proto": table(
        {
            FUNCTION: "rpc",
            STRUCT: "message",
            INTERFACE: "service",
            ENUM: "enum",
            first_identifier(Kind.FIELD): "field map_field oneof_field",
            first_identifier(Kind.ENUM_MEMBER): "enum_field",
            Passage.MEMBERS: "oneof",
        },
        comment_marks=SLASH_MARKS,
        has_keywords=False,
        # The grammar gives up on a file without a `syntax` line, such as one of a later edition.
        line_patterns=(
            LinePattern(Kind.STRUCT, rb"message ++(\w++)(?! *=)"),
            LinePattern(Kind.ENUM, rb"enum ++(\w++)"),
            LinePattern(Kind.INTERFACE, rb"service ++(\w++)"),
            LinePattern(Kind.FUNCTION, rb"rpc ++(\w++)"),
            LinePattern(Kind.ENUM_MEMBER, rb"(\w++) *= *-?\d"),
            LinePattern(Kind.FIELD, rb"(?!option )(?:map *<[^>\n]++> *|(?:[\w.]++[ \t]++)+)(\w++) *= *\d"),
        ),
    ),
    "sql": table(
        comment_marks=(b"--", *SLASH_MARKS, *HASH_MARKS),
        imports=rb"\\ir? ",
        uses_grammar=False,
        has_keywords=False,
        line_patterns=(
            _sql_create(Kind.STRUCT, b"table|view"),
            _sql_create(Kind.CLASS, b"type|domain"),
            _sql_create(Kind.FUNCTION, b"function|procedure|proc|trigger"),
            _sql_create(Kind.CONSTANT, b"index|sequence"),
            LinePattern(Kind.KEY, rb"(?i:(?:alter table [^\n;]*?)?add column (?:if not exists )?)(%b)" % _SQL_NAME),
            LinePattern(
                Kind.FIELD, rb"(?:, *)?(?!(?i:%b))(%b)[ \t]++(?=(?i:%b))" % (_SQL_NOT_COLUMNS, _SQL_NAME, _SQL_TYPES)
            ),
        ),
    ),
    "thrift": table(
        line_patterns=(
            LinePattern(Kind.INTERFACE, rb"service (\w++)"),
            LinePattern(Kind.STRUCT, rb"(?:union|exception) (\w++)"),
            LinePattern(Kind.FIELD, rb"\d++: *[^\n=;/]*? (\w++) *(?=[=,;/\n])"),
        )
    ),
}
