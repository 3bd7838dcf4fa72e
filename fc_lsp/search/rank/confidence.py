"""Whether the first hits are likely to hold the answer."""

import numpy as np
from numpy.typing import NDArray

from fc_lsp.search.rank.network import Inputs, run_starts

_FIRST_HITS = 5
_AVERAGED = ("words in or over the place", "words in its path or names", "size of file", "share unknown", "length")
# The chances sum to 1 even where no candidate is any good, so a query that is half unknown is weak whatever they say.
_UNKNOWN_SHARE = 0.5


def confidence_signals(
    inputs: Inputs, chances: NDArray[np.float64], closeness: NDArray[np.float64]
) -> dict[str, float]:
    """`closeness` has the refiner's two cosines for each place, or zeros. Means are by the places' chances."""
    mean = inputs._replace(rows=(chances @ inputs.rows)[None])
    whole, by_token = (chances @ closeness / (chances @ closeness.any(axis=1) or 1)).tolist()
    return {
        "constant": 1.0,
        "chance of the likeliest places": float(np.log(np.sort(chances)[-_FIRST_HITS:].sum() + 1e-12)),
        "spread over places": _entropy(chances),
        "spread over files": _entropy(np.add.reduceat(chances, run_starts(inputs.slots))),
        "closeness": whole,
        "closeness by token": by_token,
        **{name: mean.of_query(name) for name in _AVERAGED},
    }


def _entropy(chances: NDArray[np.float64]) -> float:
    return float(-chances @ np.log(chances + 1e-12))


def is_weak(signals: dict[str, float], weights: dict[str, float]) -> bool:
    # One unknown word of two is a half, and the last bits of a sum must not decide which side of it.
    is_unknown = round(signals["share unknown"], 6) >= _UNKNOWN_SHARE
    return is_unknown or sum(weights[name] * signals[name] for name in weights) < 0
