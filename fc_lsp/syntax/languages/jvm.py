"""Java, Groovy, Kotlin and Scala."""

from fc_lsp.syntax.languages.common import (
    C_STYLE_HEADER,
    CHARACTER,
    CLASS,
    ENUM,
    FUNCTION,
    INTERFACE,
    MODIFIERS,
    MODULE,
    NAMES_IN_BRACES,
    SHORT_DOUBLE,
    SHORT_SINGLE,
    SLASH_COMMENT,
    SLASH_MARKS,
    TRIPLE_DOUBLE,
    TRIPLE_RAW,
    TRIPLE_SINGLE,
    UP_TO_BRACE,
    quoting,
    table,
)
from fc_lsp.syntax.readers import binding, keyword_constructor
from fc_lsp.syntax.rules import Passage, Skim

_RAW_QUOTING = quoting((TRIPLE_RAW,), (SLASH_COMMENT, SHORT_DOUBLE, CHARACTER))
_JVM = table(
    comment_marks=SLASH_MARKS,
    quoting=quoting((TRIPLE_DOUBLE, TRIPLE_SINGLE), (SLASH_COMMENT, SHORT_DOUBLE, SHORT_SINGLE)),
    imports=rb"import ",
)

TABLES = {
    "groovy": _JVM,
    "java": table({INTERFACE: "annotation_type_declaration"}, _JVM, skim=Skim(C_STYLE_HEADER, doubts=(b'"""',))),
    "kotlin": table(
        {keyword_constructor: "secondary_constructor", CLASS: "object_declaration"},
        _JVM,
        quoting=_RAW_QUOTING,
        skim=Skim(MODIFIERS + rb"fun " + UP_TO_BRACE, doubts=(b'"""',)),
    ),
    "scala": table(
        {
            FUNCTION: "given_definition",
            CLASS: "object_definition",
            INTERFACE: "trait_definition",
            ENUM: "enum_definition",
            MODULE: "package_object",
            binding: "val_definition var_definition",
            Passage.WRAPPER: "var_declaration",
        },
        _JVM,
        quoting=_RAW_QUOTING,
        imports=rb"import " + NAMES_IN_BRACES,
        skim=Skim(rb"(?:" + MODIFIERS + rb"def |test\()" + UP_TO_BRACE, doubts=(b'"""',)),
    ),
}
