"""The kinds of query that have an exact answer. A new kind is a module here and a line in `FINDERS`."""

from collections.abc import Callable

from fc_lsp.search.context import Context
from fc_lsp.search.exact import definitions, file_names, literals, messages, output, rare_names, screen_texts
from fc_lsp.search.exact.match import Exact
from fc_lsp.search.exact.translation_keys import with_uses

# The first that finds more than a topic answers the query.
FINDERS: tuple[Callable[[Context], list[Exact]], ...] = (
    file_names.find,
    output.find,
    screen_texts.find,
    messages.find,  # Before literals, since quotes in a pasted message are around its values.
    literals.find_quoted,
    screen_texts.find_quoted,
    definitions.find,
    literals.find_other_script,
    rare_names.find,
)


def exact_matches(context: Context) -> list[Exact]:
    topics: list[Exact] = []
    for find in FINDERS:
        found = find(context)
        if not all(each.is_topic for each in found):
            return with_uses(context, found) + topics
        topics += found
    return topics
