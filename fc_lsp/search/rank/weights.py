"""The fitted weights in `weights.json`, which `python -m benchmarks.fit` writes."""

import json
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from fc_lsp.search.signals.evidence import Signals

Weights = dict[str, float]
WEIGHTS_FILE = Path(__file__).with_name("weights.json")


@cache
def shipped(has_model: bool) -> dict[str, Weights]:
    """The weights for files, for places in them, and for related files."""
    sets: dict[str, Weights] = json.loads(WEIGHTS_FILE.read_bytes())["with a model" if has_model else "without a model"]
    return sets


def score(signals: Signals, weights: Weights) -> NDArray[np.float64]:
    """Rounded, so that the last bits of a sum never decide an order."""
    total: NDArray[np.float64] = np.array(list(weights.values())) @ np.array(
        [signals[name] for name in weights], np.float64
    )
    return total.round(5)


def parts(signals: Signals, weights: Weights, at: int) -> dict[str, float]:
    shares = {name: round(weight * float(signals[name][at]), 3) for name, weight in weights.items()}
    return {name: share for name, share in shares.items() if share}
