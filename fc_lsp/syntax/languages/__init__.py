"""One table of rules for each language, grouped by family. To teach fc-lsp a language, add its table."""

from fc_lsp.syntax.languages import (
    c_family,
    common,
    compiled,
    config,
    documents,
    functional,
    jvm,
    schemas,
    scripting,
    web,
)
from fc_lsp.syntax.rules import Rules

_TABLES = (
    c_family.TABLES
    | compiled.TABLES
    | config.TABLES
    | documents.TABLES
    | schemas.TABLES
    | functional.TABLES
    | jvm.TABLES
    | scripting.TABLES
    | web.TABLES
)


def rules_of(language: str) -> Rules:
    return _TABLES.get(language, common.ANY_LANGUAGE)
