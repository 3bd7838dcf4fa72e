"""Fitting each network, with the chances that it gives when its repository is held out."""

import os
from collections import ChainMap
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.fit.examples import REFINING, REPORTS, Example
from benchmarks.fit.folds import FOLDS
from benchmarks.fit.lessons import lesson
from benchmarks.fit.training import Lesson, Recipe, train
from benchmarks.sets.corpus import grouped, log
from fc_lsp.embedding.transformer import Transformer, closeness
from fc_lsp.search.rank import specialists
from fc_lsp.search.rank.network import Inputs, Network, Stored
from fc_lsp.search.refine.refining import closeness_by_place, places_to_read, refined_chances, second_inputs

_FIRST = Recipe(hidden=12, members=4, epochs=10, decay=0.6)
_SECOND = Recipe(hidden=8, members=5, epochs=15, decay=0.3, rate=0.02)
# The labelled topics are too few for all the signals, so their specialist has some columns of these.
_TOPIC_SIGNALS = {
    **dict.fromkeys(("frequency", "subject in path", "prominent words", "words in its folder", "compound file name")),
    **dict.fromkeys(
        ("sole definer", "rest of file name", "abbreviated in name", "acronym in name", "defines the query")
    ),
    **dict.fromkeys(("test, example or vendored", "source folder", "depth", "share in functions", "header")),
    **dict.fromkeys(("asset or build file", "meaning of best place")),
    **dict.fromkeys(("imported by likely files", "meaning of file", "meaning of name"), (0,)),
    **dict.fromkeys(("words in path", "words in summaries"), (1,)),
    "words in defined names": (5,),
    "best place": (0, 5),
}
_SPECIALISTS = {
    specialists.TOPICS: (
        ("source", "whole"),
        _TOPIC_SIGNALS,
        Recipe(hidden=0, members=2, epochs=12, decay=0.02, rate=0.03),
    ),
    specialists.REPORTS: (REPORTS, None, Recipe(hidden=0, members=2, epochs=30, decay=1, rate=0.01)),
}

Chances = dict[Example, np.ndarray]


class Fitted(NamedTuple):
    whole: Stored  # Fitted on everything.
    without_fold: list[Network]


class Reading(NamedTuple):
    """What the refiner made of one query."""

    places: np.ndarray
    inputs: Inputs  # Of the second network.
    closeness: np.ndarray


def fit_first(examples: Sequence[Example], way: str, folds: Mapping[str, int]) -> Fitted:
    log(f"Fitting the first network: {way}")
    lessons = {each: lesson(each, found, found.inputs) for each in examples if (found := each.found[way])}
    fits = _fit(lessons, folds, _FIRST)
    for name, (sets, signals, recipe) in _SPECIALISTS.items():
        own = {example: _masked(each, signals) for example, each in lessons.items() if example.set_name in sets}
        for general, special in zip(fits, _fit(own, folds, recipe), strict=True):
            general.specialists[name] = special
    return Fitted(fits[0], [*map(Network, fits[1:])])


def first_chances(examples: Sequence[Example], way: str, folds: Mapping[str, int], first: Fitted) -> Chances:
    return {
        each: first.without_fold[folds[each.repository]].chances(found.inputs)
        for each in examples
        if (found := each.found[way])
    }


def final_chances(chances: Chances, way: str, folds: Mapping[str, int], first: Fitted) -> Chances:
    return {
        each: specialists.with_specialists(first.without_fold[folds[each.repository]], each.found[way].inputs, own)
        for each, own in chances.items()
    }


def read_by_refiner(first: Chances, refiner: Path) -> dict[Example, Reading]:
    """For each query with no exact answer."""
    transformer = Transformer(str(refiner))

    def of_repository(examples: list[Example]) -> dict[Example, Reading]:
        log(f"Refining {examples[0].repository}")
        encode, readings = lru_cache(5000)(transformer.encode), {}
        for example in examples:
            found, chances = example.found[REFINING], first[example]
            read = places_to_read(found.inputs, chances)
            excerpts = [found.excerpts[at] for at in read]
            close = closeness([*map(encode, example.query_texts)], [encode(each.description) for each in excerpts])
            inputs = second_inputs(found.inputs, chances, read, excerpts, close)
            readings[example] = Reading(read, inputs, closeness_by_place(close, read, len(chances)))
        return readings

    by_repository = grouped((each for each in first if each.found[REFINING].excerpts), lambda each: each.repository)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return dict(ChainMap(*pool.map(of_repository, by_repository.values())))


def fit_second(first: Chances, readings: Mapping[Example, Reading], folds: Mapping[str, int]) -> tuple[Stored, Chances]:
    """It learns from held-out chances, since those are what it will be given."""
    lessons = {each: lesson(each, each.found[REFINING], read.inputs, read.places) for each, read in readings.items()}
    whole, *others = _fit(lessons, folds, _SECOND)
    without_fold = [*map(Network, others)]
    return whole, first | {
        each: refined_chances(without_fold[folds[each.repository]], read.inputs, first[each], read.places)
        for each, read in readings.items()
    }


def _fit(lessons: Mapping[Example, Lesson], folds: Mapping[str, int], recipe: Recipe) -> list[Stored]:
    """On everything, and then without each fold."""

    def without(fold: int | None) -> Stored:
        return train([each for example, each in lessons.items() if folds[example.repository] != fold], recipe)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(without, [None, *range(FOLDS)]))


def _masked(whole: Lesson, signals: Mapping[str, Sequence[int] | None] | None) -> Lesson:
    """A column that is always 0 keeps a weight of 0."""
    if signals is None:
        return whole
    inputs = whole.inputs._replace(rows=np.zeros_like(whole.inputs.rows))
    for name in signals.keys() & inputs.columns.keys():
        columns = list(signals[name] or range(inputs.signal(name).shape[1]))
        inputs.signal(name)[:, columns] = whole.inputs.signal(name)[:, columns]
    return whole._replace(inputs=inputs)
