"""One table of rules for each language, grouped by family. To teach fc-lsp a language, add its table."""

from fc_lsp.syntax.languages import c_family, common, compiled, documents, functional, jvm, scripting, web
from fc_lsp.syntax.rules import Rules

_TABLES = (
    c_family.TABLES
    | compiled.TABLES
    | documents.TABLES
    | functional.TABLES
    | jvm.TABLES
    | scripting.TABLES
    | web.TABLES
)


def rules_of(language: str) -> Rules:
    return _TABLES.get(language, common.ANY_LANGUAGE)
