"""A result as compact text within a budget, for coding agents."""

import math

from fc_lsp.errors import UserError
from fc_lsp.navigate.budget import CHARACTERS_A_TOKEN, PathNamer, as_text, size
from fc_lsp.navigate.fitting import hits_text
from fc_lsp.navigate.listings import uses_text
from fc_lsp.present.status import describe_notice
from fc_lsp.types import SearchResult

# Lesser hits cost only a line each, so a budget has room for more than a screen has.
BUDGETED_HITS = 30


def result_text(result: SearchResult, name_path: PathNamer, room: float, *, with_notices: bool) -> str:
    """Notices come last, and take at most half of the room."""
    notices = list(map(describe_notice, result.notices)) if with_notices else []
    if not result.hits:
        return as_text(["No hits." if result.total is None else "No uses.", *notices], room)
    if size(notices) > room / 2:
        notices = [as_text([" ".join(notice.code for notice in result.notices)], room / 2)]
    room -= size(notices)
    text = hits_text(result.hits, name_path, room) if result.total is None else uses_text(result, name_path, room)
    return "\n".join([text, *notices])


def room_of(budget: int | None) -> float:
    """In characters."""
    if budget is not None and budget < 1:
        raise UserError("The budget must be at least 1 token.")
    return math.inf if budget is None else budget * CHARACTERS_A_TOKEN
