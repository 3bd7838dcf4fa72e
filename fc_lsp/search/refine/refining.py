"""Which places the transformer reads, and the signals that come of it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from fc_lsp.embedding.transformer import Closeness
from fc_lsp.search.rank.network import Inputs, Network, inputs_of
from fc_lsp.search.rank.order import place_order
from fc_lsp.search.refine.describing import Excerpt
from fc_lsp.search.signals.evidence import side_by_side

_PLACES = 56
_REPEAT = 0.5
# What a place that was not read keeps of its chance.
_UNREAD = 0.3
_SHORTEST_CALLED_NAME = 4
# These let the second network make up for what the transformer favours, and tell how far to trust it.
_KEPT = (
    *(
        "kind of file",
        "test, example or vendored",
        "kind of definition",
        "size of place",
        "start of definition or file",
    ),
    *("length", "is long", "is a question", "share of stop words", "best path", "share in user interface"),
    *("words in its name", "words in path", "size of file", "against the best place", "length of definition"),
    "defines the query",
)


def places_to_read(inputs: Inputs, chances: NDArray[np.float64]) -> NDArray[np.intp]:
    return np.sort(place_order(inputs, chances, _REPEAT)[:_PLACES])


def second_inputs(
    first: Inputs,
    chances: NDArray[np.float64],
    read: NDArray[np.intp],
    excerpts: Sequence[Excerpt],
    closeness: Closeness,
) -> Inputs:
    file_chances = np.bincount(first.slots, chances).take(first.slots[read])
    shares = chances[read] / chances[read].sum()
    cosines = np.vstack(closeness).T.astype(np.float64).round(4)
    calls = np.array([[_mentions(caller, called.name) for called in excerpts] for caller in excerpts])
    signals = {
        "instant chance": np.log(side_by_side(chances[read] / file_chances, file_chances) + 1e-4),
        "meaning by the refiner": cosines - cosines.mean(axis=0),
        "called by likely places": side_by_side(shares @ calls, calls.max(axis=0)),
        "calls likely places": side_by_side(calls @ shares, calls.max(axis=1)),
        **{name: first.signal(name)[read] for name in _KEPT},
    }
    slots = np.unique(first.slots[read], return_inverse=True)[1]
    return inputs_of(slots, first.tie_breakers[read], {}, signals, {})


def refined_chances(
    network: Network, second: Inputs, chances: NDArray[np.float64], read: NDArray[np.intp]
) -> NDArray[np.float64]:
    refined = chances * _UNREAD
    refined[read] = 0
    refined[read] = network.chances(second) * (1 - refined.sum())
    return refined


def closeness_by_place(closeness: Closeness, read: NDArray[np.intp], place_count: int) -> NDArray[np.float64]:
    """The two cosines with what the query leads with. They are 0 for a place that was not read."""
    cosines = np.zeros((place_count, 2))
    cosines[read] = side_by_side(closeness.whole[0], closeness.by_token[0]).round(4)
    return cosines


def _mentions(caller: Excerpt, name: str) -> bool:
    return len(name) >= _SHORTEST_CALLED_NAME and name != caller.name and f" {name} " in caller.identifiers
