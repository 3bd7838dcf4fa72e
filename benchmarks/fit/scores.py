"""The measures of each set."""

from collections.abc import Callable, Mapping, Sequence
from statistics import fmean

import numpy as np

from benchmarks.fit.examples import REPORTS, Example
from benchmarks.harness import metrics
from benchmarks.harness.metrics import Place
from benchmarks.sets import reports
from benchmarks.sets.corpus import grouped

Score = Callable[[Sequence[Place], Sequence[Place]], float]
_OF_QUESTIONS = {
    "First": metrics.first_met,
    "Lines": metrics.lines_met,
    "File@5": lambda hits, targets: metrics.any_file_within(hits, targets, 5),
}
_OF_REPORTS = {
    "File@1": lambda hits, targets: metrics.all_files_within(hits, targets, 1),
    "File@5": lambda hits, targets: metrics.all_files_within(hits, targets, 5),
    "Lines": reports.lines_met,
}
_MEASURES: dict[str, dict[str, Score]] = {
    "questions": _OF_QUESTIONS,
    "more": _OF_QUESTIONS,
    **dict.fromkeys(REPORTS, _OF_REPORTS),
    **{name: {"NDCG@10": metrics.ndcg} for name in ("source", "whole", "libraries")},
    "commits": {"Lines": metrics.lines_met},
    "typed": {"Top-1": metrics.exact_top1},
}


def hits_of(example: Example, way: str, chances: Mapping[Example, np.ndarray]) -> list[Place]:
    found = example.found[way]
    return found.hits(chances[example], example.limit) if found else []


def scores(examples: Sequence[Example], way: str, chances: Mapping[Example, np.ndarray]) -> dict[str, float]:
    hits = {example: hits_of(example, way, chances) for example in examples}
    by_set = grouped(examples, lambda example: example.set_name)
    return {
        f"{label}: {name}": fmean(score(hits[example], example.query.targets) for example in members)
        for set_name, measures in _MEASURES.items()
        for label, members in grouped(
            by_set.get(set_name, []),
            lambda example: example.query.kind if example.set_name == "typed" else example.set_name,
        ).items()
        for name, score in measures.items()
    }
