"""The linear model that orders related files. `python -m benchmarks.fit.related` writes its weights."""

import json
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from fc_lsp.search.signals.evidence import Signals

Weights = dict[str, float]
WEIGHTS_FILE = Path(__file__).with_name("weights.json")
VARIANTS = {True: "with a model", False: "without a model"}


@cache
def shipped(has_model: bool) -> Weights:
    weights: Weights = json.loads(WEIGHTS_FILE.read_bytes())[VARIANTS[has_model]]
    return weights


def score(signals: Signals, weights: Weights) -> NDArray[np.float64]:
    """Rounded, so that the last bits of a sum never decide an order."""
    total: NDArray[np.float64] = np.array(list(weights.values())) @ np.array(
        [signals[name] for name in weights], np.float64
    )
    return total.round(5)


def parts(signals: Signals, weights: Weights, at: int) -> dict[str, float]:
    shares = {name: round(weight * float(signals[name][at]), 3) for name, weight in weights.items()}
    return {name: share for name, share in shares.items() if share}
