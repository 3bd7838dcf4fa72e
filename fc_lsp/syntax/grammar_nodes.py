"""What the node types of Semble's grammars mean. The grammars share most names, so one table serves them all."""

from enum import Enum, auto

from fc_lsp.types import Kind


class Role(Enum):
    DEFINITION = auto()
    EXTENSION = auto()  # Adds members to a type that is defined elsewhere.
    BINDING = auto()  # Gives a name to a value, which may be a function or a type.
    WRAPPER = auto()  # Belongs to the range of the definition that it holds.
    OPAQUE = auto()  # Never holds a definition.
    CLOSURE = auto()  # The variables in it are local.
    MACRO_CALL = auto()
    ERROR = auto()


def _table(kinds: dict[Kind, str]) -> dict[str, Kind]:
    return {name: kind for kind, names in kinds.items() for name in names.split()}


DEFINITIONS = _table(
    {
        Kind.FUNCTION: """function_definition function_declaration function_item function_signature_item
            function_signature generator_function_declaration method method_definition method_declaration method_elem
            method_signature abstract_method_signature singleton_method protocol_function_declaration macro_definition
            preproc_function_def function_statement class_method_definition local_function_statement function_clause
            function_def macro_def modifier_definition mixin_statement given_definition test_declaration rpc
            create_function subroutine""",
        Kind.CONSTRUCTOR: "constructor_declaration init_declaration secondary_constructor constructor_definition",
        Kind.CLASS: """class class_definition class_declaration abstract_class_declaration class_specifier
            class_statement class_interface class_implementation object_definition object_declaration
            record_declaration contract_declaration library_declaration mixin_declaration type_definition type_item
            type_alias type_alias_declaration typealias_declaration alias_declaration delegate_declaration type_spec
            type_synomym type_family type_binding concept_definition create_table""",
        Kind.STRUCT: """struct_specifier union_specifier struct_item union_item struct_declaration struct_definition
            data_type newtype message""",
        Kind.INTERFACE: """interface_declaration trait_definition trait_declaration trait_item protocol_declaration
            annotation_type_declaration service""",
        Kind.ENUM: "enum_declaration enum_definition enum_item enum_specifier",
        Kind.MODULE: "mod_item internal_module package_object module_binding",
        Kind.CONSTANT: "preproc_def const_item static_item const_spec const_element",
        Kind.PROPERTY: "property_declaration",
    }
)
# Names that mean a definition in one grammar only.
LOCAL_DEFINITIONS = {
    "haskell": _table({Kind.FUNCTION: "function bind signature", Kind.INTERFACE: "class"}),
    "ruby": _table({Kind.MODULE: "module"}),
    "fortran": _table({Kind.FUNCTION: "function"}),
    "ocaml": _table({Kind.FUNCTION: "let_binding"}),
    "make": _table({Kind.FUNCTION: "rule"}),
    "markdown": _table({Kind.STRING: "section"}),
}
ELIXIR_MACROS = _table(
    {
        Kind.FUNCTION: "def defp defmacro defmacrop defguard defguardp defdelegate defn",
        Kind.MODULE: "defmodule defimpl",
        Kind.INTERFACE: "defprotocol",
    }
)
# What a binding defines, by the type of its value.
VALUES = _table(
    {
        Kind.FUNCTION: "arrow_function function_expression function_definition generator_function func_literal",
        Kind.CLASS: "class",
        Kind.STRUCT: "struct_declaration union_declaration opaque_declaration",
        Kind.ENUM: "enum_declaration error_set_declaration",
    }
)
_ROLES = {
    Role.EXTENSION: "impl_item instance extension_declaration",
    Role.BINDING: """variable_declarator assignment assignment_expression assignment_statement pair field
        field_definition public_field_definition val_definition var_definition var_spec init_declarator""",
    Role.WRAPPER: """decorated_definition export_statement template_declaration lexical_declaration
        variable_declaration expression_statement declaration field_declaration type_declaration ambient_declaration
        const_declaration var_declaration value_definition""",
    Role.OPAQUE: """comment line_comment block_comment multiline_comment haddock string string_literal template_string
        heredoc_body imports import import_statement import_from_statement import_declaration use_declaration
        preproc_include parameters formal_parameters parameter_list modifiers decorator attribute_item token_tree
        initializer_list array_creation_expression dictionary list unary_operator paragraph fenced_code_block""",
    Role.CLOSURE: "arrow_function function_expression lambda_literal lambda_expression anonymous_function func_literal",
    Role.ERROR: "ERROR",
}
ROLES = {name: role for role, names in _ROLES.items() for name in names.split()}
LOCAL_ROLES: dict[str, dict[str, Role | None]] = {
    "elixir": {"call": Role.MACRO_CALL, "pair": Role.OPAQUE},
    "zig": {"variable_declaration": Role.BINDING, "struct_declaration": None, "enum_declaration": None},
    "ruby": {"do_block": Role.CLOSURE, "block": Role.CLOSURE},
    "r": {"binary_operator": Role.BINDING},
    "ocaml": {"type_definition": Role.WRAPPER},
    "cpp": {"function_declarator": Role.EXTENSION},
    "c": {"function_declarator": Role.EXTENSION},
}
# A function in these often holds others that are worth finding.
NESTS_FUNCTIONS = frozenset({"javascript", "typescript", "tsx", "python", "lua", "r", "zig", "bash"})
# These write one function as several clauses.
HAS_CLAUSES = frozenset({"haskell", "elixir", "erlang"})
