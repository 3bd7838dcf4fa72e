"""Python, Ruby, PHP, Lua, the shells, and the languages of build tools."""

from fc_lsp.syntax.languages.common import (
    CHARACTER,
    CLASS,
    CONSTANT,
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
from fc_lsp.syntax.readers import binding
from fc_lsp.syntax.rules import Passage, Skim

_STARLARK = table(
    {Passage.WRAPPER: "decorated_definition", Passage.OPAQUE: "import_from_statement dictionary"},
    imports=rb"(?=load\()" + NAMES_IN_PARENTHESES,
    comment_marks=HASH_MARKS,
    quoting=quoting((TRIPLE_DOUBLE, TRIPLE_SINGLE), (HASH_COMMENT, SHORT_DOUBLE, SHORT_SINGLE), rb"[rRuU]?"),
)

TABLES = {
    "bash": table(comment_marks=HASH_MARKS, imports=rb"(?:source|\.) ", nests_functions=True),
    "cmake": table({FUNCTION: "function_def macro_def"}, imports=rb"include ?\("),
    "julia": table(
        {STRUCT: "struct_definition"},
        comment_marks=HASH_MARKS,
        quoting=quoting(
            (TRIPLE_DOUBLE,), (rb"#=.*?(?:=#|\Z)", HASH_COMMENT, SHORT_DOUBLE, CHARACTER), rb"(?:@doc )?(?:raw)?"
        ),
    ),
    "lua": table(
        imports=rb"(?:local [\w, ]+= *)?require\b",
        skim=Skim(
            rb"(?:(?:local )?function |[^\n=]*+= function\()[^\n]*+(?<=\))",
            rb"end\b",
            (b"[[", b"= function", b"local function"),
        ),
        nests_functions=True,
    ),
    "make": table({FUNCTION: "rule"}, imports=rb"-?include "),
    "php": table(
        {INTERFACE: "trait_declaration", CONSTANT: "const_element", Passage.WRAPPER: "const_declaration"},
        comment_marks=SLASH_MARKS + HASH_MARKS,
        imports=rb"use [\w\\]" + NAMES_IN_BRACES + rb"|(?:require|include)(?:_once)?\b",
        skim=Skim(MODIFIERS + rb"function " + UP_TO_BRACE, doubts=(b"<<<",)),
    ),
    "powershell": table({FUNCTION: "class_method_definition", CLASS: "class_statement type_spec"}),
    "python": table(
        base=_STARLARK,
        imports=rb"import [\w.]|from [\w.]+ import\b(?:[^\n]*+(?<=\\)\n)*+" + NAMES_IN_PARENTHESES,
        nests_functions=True,
    ),
    "r": table({binding: "binary_operator"}, imports=rb"(?:library|require|source)\(", nests_functions=True),
    "ruby": table(
        {FUNCTION: "method singleton_method", MODULE: "module", Passage.CLOSURE: "do_block block"},
        comment_marks=HASH_MARKS,
        imports=rb"(?:require(?:_\w+)?|autoload)[ (]",
        skim=Skim(rb"(?:def [^\n]*+|(?:test|it) [^\n]*+(?<= do))(?<![,(])", rb"end\b", (b"<<-",)),
    ),
    "starlark": _STARLARK,
}
