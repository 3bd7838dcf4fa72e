"""A small neural network that turns signals into each place's chance of being the answer.

It has two outputs for each place. One shares a file's chance out among its places, and the other, averaged by those
shares, scores the file. So a file gains nothing from the mere number of its places.
"""

from functools import cache
from itertools import accumulate, pairwise, starmap
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from fc_lsp.search.signals.evidence import Signals, side_by_side

NETWORKS_FOLDER = Path(__file__).with_name("networks")
REFINED = "refined"
OUTPUTS = 2
_LEAST_PART = 0.05

# Where each signal lies in a row.
Columns = dict[str, slice]


class Inputs(NamedTuple):
    """A row for each place. Those of one file are neighbours."""

    columns: Columns
    rows: NDArray[np.float64]
    slots: NDArray[np.intp]  # Each place's file, counted from 0 with none left out.
    tie_breakers: NDArray[np.float64]  # Fixed by each place's path.

    def signal(self, name: str) -> NDArray[np.float64]:
        return self.rows[:, self.columns[name]]

    def of_query(self, name: str) -> float:
        return float(self.rows.item(0, self.columns[name].start))


class Stored(msgspec.Struct):
    """For each column of each signal, its weights towards the outputs and then towards the hidden units."""

    signals: dict[str, list[list[float]]]
    bias: list[float]
    outputs: list[list[float]]  # From each hidden unit.
    confidence: dict[str, float] = {}  # The weights by which its answers are judged weak.
    specialists: dict[str, "Stored"] = {}


class Network:
    def __init__(self, stored: Stored) -> None:
        self.columns = columns_of(tuple(stored.signals), tuple(map(len, stored.signals.values())))
        self.confidence = stored.confidence
        self.specialists = {name: Network(each) for name, each in stored.specialists.items()}
        self._first = np.array([column for columns in stored.signals.values() for column in columns])
        self._bias, self._second = np.array(stored.bias), np.array(stored.outputs).reshape(-1, OUTPUTS)

    def chances(self, inputs: Inputs) -> NDArray[np.float64]:
        assert inputs.columns == self.columns, "the signals have changed since the fit"
        sums = inputs.rows @ self._first
        sums += self._bias
        outputs = sums[:, :OUTPUTS] + np.maximum(sums[:, OUTPUTS:], 0) @ self._second
        # Rounded, so that the last bits of a sum never decide an order.
        within, score = outputs.round(6).T
        starts = run_starts(inputs.slots)
        shares = softmax(within, starts, inputs.slots)
        file_scores = np.add.reduceat(shares * score, starts)
        odds = np.exp(file_scores - file_scores.max())
        chances: NDArray[np.float64] = shares * (odds / odds.sum()).take(inputs.slots)
        return chances

    def parts(self, inputs: Inputs, place: int) -> dict[str, float]:
        """What each signal adds to a place's score, beside the average candidate."""
        row = inputs.rows[place]
        is_active = (row @ self._first + self._bias)[OUTPUTS:] > 0
        slopes = self._first @ np.append(np.ones(OUTPUTS), is_active * self._second.sum(axis=1))
        starts = [each.start for each in self.columns.values()]
        parts = np.add.reduceat(slopes * (row - inputs.rows.mean(axis=0)), starts).round(2).tolist()
        ranked = sorted(zip(self.columns, parts, strict=True), key=lambda pair: -abs(pair[1]))
        return {name: part for name, part in ranked if abs(part) >= _LEAST_PART}


def instant_name(has_model: bool) -> str:
    return "instant" if has_model else "instant-without-model"


@cache
def shipped(name: str) -> Network:
    """One of the networks that `python -m benchmarks.fit` writes."""
    return Network(msgspec.json.decode((NETWORKS_FOLDER / f"{name}.json").read_bytes(), type=Stored))


def inputs_of(
    slots: NDArray[np.intp],
    tie_breakers: NDArray[np.float64],
    of_files: Signals,
    of_places: Signals,
    of_query: dict[str, float],
) -> Inputs:
    widths = [values.shape[1] if values.ndim > 1 else 1 for values in (*of_files.values(), *of_places.values())]
    columns = columns_of((*of_files, *of_places, *of_query), (*widths, *[1] * len(of_query)))
    blocks = [side_by_side(*of_files.values()).take(slots, axis=0)] if of_files else []
    query = np.array([[*of_query.values()]], np.float64).repeat(len(slots), axis=0)
    return Inputs(columns, side_by_side(*blocks, *of_places.values(), query), slots, tie_breakers)


@cache
def columns_of(names: tuple[str, ...], widths: tuple[int, ...]) -> Columns:
    return dict(zip(names, starmap(slice, pairwise(accumulate(widths, initial=0))), strict=True))


def run_starts(groups: NDArray[np.intp]) -> NDArray[np.intp]:
    return groups.searchsorted(np.arange(groups[-1] + 1))


def softmax(scores: NDArray[np.float64], starts: NDArray[np.intp], groups: NDArray[np.intp]) -> NDArray[np.float64]:
    """Within each run of one group."""
    odds = np.exp(scores - np.maximum.reduceat(scores, starts).take(groups))
    shares: NDArray[np.float64] = odds / np.add.reduceat(odds, starts).take(groups)
    return shares
