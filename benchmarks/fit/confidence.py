"""Fitting `FC_WEAK_MATCH`: a logistic regression of whether a question's hits meet its answer within 100 lines."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from benchmarks.fit.examples import Example
from benchmarks.fit.folds import FOLDS
from benchmarks.fit.scores import hits_of
from benchmarks.fit.stages import Chances, Reading
from benchmarks.harness.metrics import lines_met
from fc_lsp.search.rank.confidence import confidence_signals, is_weak

_SETS = ("questions", "more")
# The share of the successes that may be called weak.
_FALSE_ALARMS = 0.145
_NEWTON_STEPS, _RIDGE = 10, 0.1


class Confidence(NamedTuple):
    weights: dict[str, float]
    rates: dict[str, float]  # Cross-validated.


def fit_confidence(
    way: str, chances: Chances, readings: Mapping[Example, Reading], folds: Mapping[str, int]
) -> Confidence:
    examples = [each for each in chances if each.set_name in _SETS]
    met = np.array([lines_met(hits_of(each, way, chances), each.query.targets) for each in examples], bool)
    signals = [
        confidence_signals(
            each.found[way].inputs, own, readings[each].closeness if each in readings else np.zeros((len(own), 2))
        )
        for each in examples
        for own in [chances[each]]
    ]
    rows, fold_of = (
        np.array([[*each.values()] for each in signals]),
        np.array([folds[each.repository] for each in examples]),
    )

    def without(fold: int | None) -> dict[str, float]:
        return dict(
            zip(signals[0], _regression(rows[fold_of != fold], met[fold_of != fold]).round(3).tolist(), strict=True)
        )

    held_out = [without(fold) for fold in range(FOLDS)]
    weak = np.array(
        [
            not each.found[way].exact and is_weak(own, held_out[fold])
            for each, own, fold in zip(examples, signals, fold_of, strict=True)
        ]
    )
    rates = {
        f"{name}: weak, of the {outcome}": weak[(met == is_met) & [each.set_name == name for each in examples]].mean()
        for name in _SETS
        for outcome, is_met in (("misses", False), ("successes", True))
    }
    return Confidence(without(None), rates)


def _regression(rows: np.ndarray, met: np.ndarray) -> np.ndarray:
    """The first column is constant. Its weight is then moved, so that 0 is the threshold."""
    weights = np.zeros(rows.shape[1])
    for _ in range(_NEWTON_STEPS):
        chance = 1 / (1 + np.exp(-rows @ weights))
        curvature = rows.T * (chance * (1 - chance)) @ rows + _RIDGE * np.eye(len(weights))
        weights -= np.linalg.solve(curvature, (chance - met) @ rows + _RIDGE * weights)
    weights[0] -= np.quantile(rows[met] @ weights, _FALSE_ALARMS)
    return weights
