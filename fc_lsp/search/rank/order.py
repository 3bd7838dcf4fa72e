"""The order of the hits: exact matches first, then places by their chances."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from fc_lsp.search.exact.match import Exact
from fc_lsp.search.rank.network import Inputs, run_starts
from fc_lsp.search.signals.coverage import LEAD

# How much of its chance a further place in a file keeps. Less finds more files, and fewer lines. The fix for a report
# may lie anywhere in a file, while a file whose path answers a question is the answer itself.
_REPEAT, _REPEAT_IF_LONG, _FALL_WITH_PATH, _FALL_WITH_EACH = 0.15, 1.0, 4.0, 0.85


def exact_order(exact: list[Exact], file_chances: Mapping[int, float]) -> list[Exact]:
    answers = (each for each in exact if not each.is_topic)
    return sorted(
        answers, key=lambda each: (each.precedence, file_chances[each.file], each.is_type, each.length), reverse=True
    )


def place_order(inputs: Inputs, chances: NDArray[np.float64], repeat: float | None = None) -> NDArray[np.intp]:
    """A file's best place stands for the whole file. Places with no chance are left out."""
    slots, starts = inputs.slots, run_starts(inputs.slots)
    if repeat is None and inputs.of_query("is long"):
        repeat = _REPEAT_IF_LONG
    by_file = np.lexsort((-chances, slots))
    worth = chances * (repeat or _REPEAT * np.exp(-_FALL_WITH_PATH * inputs.signal("words in path")[:, LEAD]))
    worth[by_file] *= _FALL_WITH_EACH ** (np.arange(len(slots)) - starts.take(slots) - 1)
    worth[by_file.take(starts)] = np.add.reduceat(chances, starts)
    order = np.lexsort((inputs.tie_breakers, -np.log(worth + 1e-300).round(4)))
    return order[worth.take(order) > 0]
