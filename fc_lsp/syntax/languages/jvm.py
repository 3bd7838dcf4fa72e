"""Java, Kotlin and Scala."""

from fc_lsp.syntax.languages.common import (
    C_STYLE_HEADER,
    CLASS,
    ENUM,
    FUNCTION,
    INTERFACE,
    MODIFIERS,
    MODULE,
    NAMES_IN_BRACES,
    UP_TO_BRACE,
    table,
)
from fc_lsp.syntax.readers import binding, keyword_constructor
from fc_lsp.syntax.rules import Passage, Skim

TABLES = {
    "java": table(
        {INTERFACE: "annotation_type_declaration"}, imports=rb"import ", skim=Skim(C_STYLE_HEADER, doubts=(b'"""',))
    ),
    "kotlin": table(
        {keyword_constructor: "secondary_constructor", CLASS: "object_declaration"},
        imports=rb"import ",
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
        imports=rb"import " + NAMES_IN_BRACES,
        skim=Skim(rb"(?:" + MODIFIERS + rb"def |test\()" + UP_TO_BRACE, doubts=(b'"""',)),
    ),
}
