"""Training the network of `fc_lsp.search.rank.network` by gradient descent."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fc_lsp.search.rank.network import OUTPUTS, Inputs, Stored, run_starts, softmax

_BATCH = 48
# A wrong label must not pull the weights without limit.
_LEAST_CHANCE = 1e-4


class Lesson(NamedTuple):
    """One query. Each goal is a set of places, of which any one will do, and how much it counts."""

    inputs: Inputs
    goals: list[tuple[np.ndarray, float]]


class Recipe(NamedTuple):
    hidden: int  # Units in each member.
    members: int  # Networks that are trained apart, and averaged into one.
    epochs: int
    decay: float
    rate: float = 6e-3


class _Batch:
    def __init__(self, lessons: Sequence[Lesson], mean: np.ndarray, spread: np.ndarray) -> None:
        self.rows = ((np.concatenate([each.inputs.rows for each in lessons]) - mean) / spread).astype(np.float32)
        file_counts = [each.inputs.slots[-1] + 1 for each in lessons]
        first_files = np.cumsum([0, *file_counts])
        self.files = np.concatenate(
            [each.inputs.slots + first for each, first in zip(lessons, first_files, strict=False)]
        )
        self.queries = np.arange(len(lessons)).repeat(file_counts)
        self.file_starts, self.query_starts = run_starts(self.files), run_starts(self.queries)
        first_rows = self.file_starts[self.query_starts]
        goals = [
            (np.flatnonzero(places) + first, weight)
            for each, first in zip(lessons, first_rows, strict=True)
            for places, weight in each.goals
        ]
        self.goal_rows = np.concatenate([rows for rows, _ in goals])
        self.goals = np.arange(len(goals)).repeat([len(rows) for rows, _ in goals])
        self.goal_weights = np.array([weight for _, weight in goals])

    def output_gradient(self, outputs: np.ndarray) -> np.ndarray:
        """Of the sum, over the goals, of minus the log of each one's chance."""
        files, (within, score) = self.files, outputs.T
        shares = softmax(within, self.file_starts, files)
        file_scores = np.add.reduceat(shares * score, self.file_starts)
        file_chances = softmax(file_scores, self.query_starts, self.queries)
        chances = (shares * file_chances[files])[self.goal_rows]
        pull = chances * (self.goal_weights / (np.bincount(self.goals, chances) + _LEAST_CHANCE))[self.goals]
        pull = np.bincount(self.goal_rows, pull, len(files))
        file_pull = np.add.reduceat(pull, self.file_starts)
        by_file = np.add.reduceat(file_pull, self.query_starts)[self.queries] * file_chances - file_pull
        by_score = by_file[files] * shares
        by_within = file_pull[files] * shares - pull + by_score * (score - file_scores[files])
        return np.column_stack([by_within, by_score]).astype(np.float32) / _BATCH


def train(lessons: Sequence[Lesson], recipe: Recipe) -> Stored:
    lessons = [each for each in lessons if each.goals]
    sample = np.concatenate([each.inputs.rows[::4] for each in lessons])
    # The floor keeps a rare signal from being blown up.
    mean, spread = sample.mean(axis=0, dtype=np.float64), np.hypot(sample.std(axis=0, dtype=np.float64), 0.05)
    members = [_train_member(lessons, mean, spread, recipe, seed) for seed in range(recipe.members)]
    first = np.hstack(
        [np.mean([each[0][:, :OUTPUTS] for each in members], axis=0), *(each[0][:, OUTPUTS:] for each in members)]
    )
    first = (first / spread[:, None]).round(4)
    bias = np.concatenate([np.zeros(OUTPUTS), *(each[1] for each in members)]) - mean @ first
    second = np.concatenate([each[2] for each in members]).astype(np.float64) / recipe.members
    signals = {name: first[columns].tolist() for name, columns in lessons[0].inputs.columns.items()}
    return Stored(signals, bias.round(4).tolist(), second.round(4).tolist())


def _train_member(
    lessons: Sequence[Lesson], mean: np.ndarray, spread: np.ndarray, recipe: Recipe, seed: int
) -> list[np.ndarray]:
    """The first layer, the hidden units' bias and the second layer, by AdamW."""
    random = np.random.default_rng(seed)
    shuffled = [lessons[at] for at in random.permutation(len(lessons))]
    batches = [_Batch(shuffled[at : at + _BATCH], mean, spread) for at in range(0, len(shuffled), _BATCH)]
    first = random.normal(0, 0.5 / len(mean) ** 0.5, (len(mean), OUTPUTS + recipe.hidden)).astype(np.float32)
    first[:, :OUTPUTS] = 0
    bias, second = (
        np.zeros(recipe.hidden, np.float32),
        random.normal(0, 0.1, (recipe.hidden, OUTPUTS)).astype(np.float32),
    )
    weights = [first, bias, second]
    # The straight path to the outputs is held back less, so that hidden units learn only what it cannot.
    decays = [np.where(np.arange(first.shape[1]) < OUTPUTS, 0.3, 1) * recipe.decay, 0, recipe.decay]
    speeds, squares = ([np.zeros_like(each) for each in weights] for _ in range(2))
    order = np.concatenate([random.permutation(len(batches)) for _ in range(recipe.epochs)])
    for step, batch in enumerate((batches[at] for at in order), 1):
        sums = batch.rows @ first
        hidden = np.maximum(sums[:, OUTPUTS:] + bias, 0)
        by_output = batch.output_gradient(sums[:, :OUTPUTS] + hidden @ second)
        by_hidden = by_output @ second.T * (hidden > 0)
        gradients = (batch.rows.T @ np.hstack([by_output, by_hidden]), by_hidden.sum(axis=0), hidden.T @ by_output)
        rate = recipe.rate * (1 - step / len(order))
        for weight, gradient, speed, square, decay in zip(weights, gradients, speeds, squares, decays, strict=True):
            speed += 0.1 * (gradient - speed)
            square += 0.001 * (gradient**2 - square)
            weight -= rate * (speed / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.999**step)) + 1e-6) + decay * weight)
    return weights
