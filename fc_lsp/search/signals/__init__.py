"""What ranking weighs. A new signal is a module here and a line in `MEASURES`, and then a refit."""

from collections.abc import Callable

from fc_lsp.search.signals import (
    definitions,
    file_names,
    file_words,
    imports,
    meaning,
    place_kinds,
    place_words,
    query_style,
    sites,
    standing,
)
from fc_lsp.search.signals.evidence import Evidence

# Each adds signals of files or of places to the evidence, and may read those of the ones before it.
MEASURES: tuple[Callable[[Evidence], None], ...] = (
    place_words.measure,
    place_kinds.measure,
    file_words.measure,
    file_names.measure,
    definitions.measure,
    standing.measure,
    imports.measure,
    sites.measure,
    meaning.measure,
    query_style.measure,
)
