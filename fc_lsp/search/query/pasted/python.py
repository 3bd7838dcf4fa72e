"""Python's traces: they end with the failing frame, and show the source of each line."""

import re

from fc_lsp.search.query.pasted.functions import function_at
from fc_lsp.search.query.pasted.paste import Function, Mention

_PYTEST = re.compile(r": ?(?:in \S|[ \t]*+(?:\n|$|_ _)|[A-Z]\w*+[ \t]*+(?:\n|$|[=_-]{3}))")
_PYTEST_SOURCE = re.compile(r"^>(.*)|\bdef (\w+)\(", re.MULTILINE)
_NOTEBOOK = re.compile(r",? in [\w.<>]++\((?s:.*?)-> ?(\d{1,7}) (.*)")
# On the next line, unless a picker has joined the two.
_SOURCE = re.compile(r"[,:] in \S++\n?(.{0,300})")


def calls_next(before: str, after: str) -> bool:
    if before.endswith('File "'):
        # A dump of threads has no comma there, and starts with the innermost frame.
        return not after.startswith(" in ")
    return after.startswith((", in ", " in ")) or bool(_PYTEST.match(after))


def completed(mention: Mention, before: str, after: str) -> Mention:
    """With what the source beside it tells."""
    if arrow := _NOTEBOOK.match(after):
        line = max(int(arrow[1]) - 1, 0) if mention.line is None else mention.line
        return mention._replace(line=line, echo=arrow[2], function=function_at("py", before, after))
    if source := _SOURCE.match(after):
        return mention._replace(echo=source[1])
    if mention.line is not None and _PYTEST.match(after):
        # pytest's long form prints the function above its path, and marks the line with `>`.
        marks = _PYTEST_SOURCE.findall(before)
        function = Function(next((name for _, name in marks if name), ""))
        return mention._replace(function=function, echo=next((echo for echo, _ in reversed(marks) if echo), ""))
    return mention
