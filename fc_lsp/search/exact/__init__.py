"""The kinds of query that have an exact answer. A new kind is a module here and a line in `FINDERS`."""

from collections.abc import Callable

from fc_lsp.search.context import Context
from fc_lsp.search.exact import definitions, file_names, literals, messages, output
from fc_lsp.search.exact.match import Exact

# The first that finds anything answers the query.
FINDERS: tuple[Callable[[Context], list[Exact]], ...] = (
    file_names.find,
    output.find,
    messages.find,  # Before literals, since quotes in a pasted message are around its values.
    literals.find_quoted,
    definitions.find,
    literals.find_other_script,
)


def exact_matches(context: Context) -> list[Exact]:
    return next(filter(None, (find(context) for find in FINDERS)), [])
