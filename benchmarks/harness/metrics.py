"""Scores of one ranking, and the comparison of two rankers."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

TOP = 10
READING_BUDGET = 100
FIRST_SCREEN = 40


class Place(NamedTuple):
    """A hit or a target. Lines are 1-based and inclusive; without them it is the whole file."""

    path: str
    start: int | None = None
    end: int | None = None


class Difference(NamedTuple):
    mean: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.mean:+.3f} [{self.low:+.3f}, {self.high:+.3f}]"


def same_file(one: str, other: str) -> bool:
    """Paths match by suffix, since either may be relative to the source folder."""
    return f"/{one}".endswith(f"/{other}") or f"/{other}".endswith(f"/{one}")


def meets(hit: Place, target: Place) -> bool:
    return same_file(hit.path, target.path) and _overlaps(hit, target)


def rank_of(target: Place, hits: Sequence[Place]) -> int | None:
    return next((rank for rank, hit in enumerate(hits[:TOP], 1) if meets(hit, target)), None)


def ndcg(hits: Sequence[Place], targets: Sequence[Place]) -> float:
    """NDCG@10 as Semble computes it: a hit that meets two targets gains once."""
    ranks = {rank for target in targets if (rank := rank_of(target, hits))}
    return _gain(ranks) / _gain(range(1, min(len(targets), TOP) + 1))


def recall(hits: Sequence[Place], targets: Sequence[Place]) -> float:
    return sum(rank_of(target, hits) is not None for target in targets) / len(targets)


def top1(hits: Sequence[Place], targets: Sequence[Place]) -> float:
    return float(recall(hits[:1], targets) > 0)


def exact_top1(hits: Sequence[Place], targets: Sequence[Place]) -> float:
    """Top-1 where hits and targets share a root, so that paths must be equal."""
    return float(any(hit.path == target.path and _overlaps(hit, target) for hit in hits[:1] for target in targets))


def distinct_files(places: Iterable[Place]) -> list[Place]:
    return list(dict.fromkeys(Place(place.path) for place in places))


def lines_met(hits: Sequence[Place], targets: Sequence[Place], budget: int = READING_BUDGET, top: int = TOP) -> float:
    """Whether someone who reads the hits' ranges in order meets a target line within the budget."""
    for hit in hits[:top]:
        if budget <= 0:
            break
        read = Place(hit.path, hit.start, min(hit.end, hit.start + budget - 1))
        if exact_top1([read], targets):
            return 1.0
        budget -= hit.end - hit.start + 1
    return 0.0


def first_met(hits: Sequence[Place], targets: Sequence[Place]) -> float:
    """Whether the first lines of the first hit overlap a target."""
    return lines_met(hits[:1], targets, FIRST_SCREEN)


def any_file_within(hits: Sequence[Place], targets: Sequence[Place], count: int) -> float:
    """Whether a target's file is among the first distinct files: File@k for questions."""
    return float(not set(distinct_files(targets)).isdisjoint(distinct_files(hits)[:count]))


def all_files_within(hits: Sequence[Place], targets: Sequence[Place], count: int) -> float:
    """Whether the first distinct files hold every target file, or `count` of them: File@k for bug reports."""
    wanted = set(distinct_files(targets))
    return float(len(wanted.intersection(distinct_files(hits)[:count])) >= min(len(wanted), count))


def paired_difference(ours: Sequence[float], theirs: Sequence[float], resamples: int = 5000) -> Difference:
    """The mean of `ours - theirs`, with its 95% bootstrap interval over queries."""
    gaps = np.subtract(ours, theirs)
    generator = np.random.default_rng(0)
    means = [generator.choice(gaps, len(gaps)).mean() for _ in range(resamples)]
    return Difference(float(gaps.mean()), *np.percentile(means, [2.5, 97.5]).tolist())


def _overlaps(hit: Place, target: Place) -> bool:
    return target.start is None or hit.start is None or (hit.start <= target.end and target.start <= hit.end)


def _gain(ranks: Iterable[int]) -> float:
    return sum(1 / math.log2(rank + 1) for rank in ranks)
