"""The lines behind a program's output: the frames of its traces, then the lines that logged or raised its messages.

A bug report gets no such answer, even if it holds a trace, since its fix is often elsewhere.
"""

from fc_lsp.search.context import Context
from fc_lsp.search.exact.match import Exact
from fc_lsp.search.exact.messages import CALL_LINES, lines_saying
from fc_lsp.search.sites.resolving import Site

_LINES_PER_MESSAGE = 3


def find(context: Context) -> list[Exact]:
    query = context.query
    is_one_path = bool(query.mentions) and len(query.text.split()) == 1
    if not (query.is_output or is_one_path):
        return []
    said = [lines_saying(context, message)[:_LINES_PER_MESSAGE] for message in query.messages]
    spoken = [lines[rank] for rank in range(_LINES_PER_MESSAGE) for lines in said if rank < len(lines)]
    places = [
        (site.file, _line_of(site, spoken), "frame")
        for site in context.sites
        if site.mention.is_frame or site.mention.is_link or is_one_path
    ]
    places += [(file, line, "message") for file, line in spoken]
    return [Exact(file, line, kind, (-rank,)) for rank, (file, line, kind) in enumerate(places)]


def _line_of(site: Site, spoken: list[tuple[int, int]]) -> int:
    """A line number without a function cannot be checked, but a message from the same file shows where it went."""
    lines = [line for file, line in spoken if file == site.file and not site.mention.function.name]
    has_moved = lines and all(abs(line - (site.mention.line or 0)) > CALL_LINES for line in lines)
    return lines[0] if has_moved else site.line or 0
