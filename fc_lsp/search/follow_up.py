"""Terms worth searching next."""

import re
from collections.abc import Sequence

from fc_lsp.types import Hit, Kind

_CALLED = re.compile(r"\b(\w{6,60}+)\(")
_TOP_HITS, _CALLS, _TERMS = 2, 3, 5
_READ_CHARACTERS = 800


def follow_up(hits: Sequence[Hit], query: str) -> tuple[str, ...]:
    """What the best hits call, which leads deeper, and then what the hits define, which leads to their users."""
    titles = {hit.title.rpartition(".")[2]: hit.title for hit in hits if hit.kind not in (Kind.FILE, Kind.STRING)}
    called = (name for hit in hits[:_TOP_HITS] for name in _CALLED.findall(hit.preview, 0, _READ_CHARACTERS))
    # A name of one word is most often the language's own.
    calls = [
        name
        for name in dict.fromkeys(called)
        if ("_" in name.strip("_") or not name[1:].islower()) and name not in titles
    ]
    terms = [*calls[:_CALLS], *titles.values()]
    return tuple(term for term in terms if term.rpartition(".")[2] not in query)[:_TERMS]
