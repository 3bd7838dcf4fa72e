"""Fit the ranking weights, and score them by cross-validation by repository.

Each weight set is a linear model, fitted so that a softmax over one query's candidates favours the right ones.
"""

import json
from collections.abc import Callable, Sequence
from statistics import fmean

import numpy as np

from benchmarks import model
from benchmarks.fit.examples import Example, examples
from benchmarks.harness import metrics, report
from benchmarks.harness.metrics import Place
from benchmarks.sets import corpus
from fc_lsp.search.hits import Spot, hits_at
from fc_lsp.search.rank.weights import WEIGHTS_FILE, Weights

FOLDS = 5
_VARIANTS = {"with a model": True, "without a model": False}
# Signals that help only with a model, or only without one.
_UNHELPFUL = {
    True: {"type names", "best name", "whole file name"},
    False: {"length of definition", "compound file name"},
}
_RIDGE = 1.0
_NEWTON_STEPS = 12
# How much one query of each group counts. The labelled ones are closest to what people ask.
_FILE_GROUPS = {"source": 1.0, "whole": 1.0, "commit": 0.2, "typed": 0.05}
_PLACE_GROUPS = {"source": 1.0, "commit": 1.0, "typed": 0.3}
_SECOND_TARGET = 0.6
# What a further hit in a file gives up, with a model and without. Less finds more lines, and fewer files.
_REPEATS = {True: {"any": 3.0, "words in path": 5.0}, False: {"any": 1.7, "words in path": 5.0}}


class Problem:
    """Lists of candidates, end to end, with each one's signals and its share of the list's right answer."""

    def __init__(self, lists: list[tuple[Example, dict[str, np.ndarray], np.ndarray, float]]) -> None:
        lists = [entry for entry in lists if entry[2].any() and len(entry[2]) > 1]
        self.names = list(lists[0][1])
        sizes = [len(truth) for _, _, truth, _ in lists]
        self.starts = np.cumsum([0, *sizes[:-1]])
        self.owner = np.repeat(np.arange(len(lists)), sizes)
        self.signals = np.concatenate(
            [np.array([signals[name] for name in self.names], float).T for _, signals, _, _ in lists]
        )
        self.truth = np.concatenate([truth / truth.sum() for _, _, truth, _ in lists])
        self.importance = np.array([importance for *_, importance in lists])
        self.folds = np.array([fold_of(example) for example, *_ in lists])

    def fit(self, names: Sequence[str], held_out: int | None = None) -> Weights:
        signals = self.signals[:, [self.names.index(name) for name in names]]
        importance = self.importance * (self.folds != held_out)
        weights = np.zeros(len(names))
        for step in range(_NEWTON_STEPS):
            chance = self._chances(signals @ weights)
            gradient = ((chance - self.truth) * importance[self.owner]) @ signals + _RIDGE * weights
            centred = signals - np.add.reduceat(signals * chance[:, None], self.starts)[self.owner]
            curvature = (centred * (chance * importance[self.owner])[:, None]).T @ centred + _RIDGE * np.eye(len(names))
            change = np.linalg.solve(curvature, gradient)
            weights -= change * min(1.0, 0.3 + 0.2 * step)
            if np.abs(change).max() < 0.01:
                break
        return dict(zip(names, weights.round(3).tolist(), strict=True))

    def held_out_loss(self, names: Sequence[str]) -> float:
        signals, loss = self.signals[:, [self.names.index(name) for name in names]], 0.0
        for fold in range(FOLDS):
            chance = self._chances(signals @ list(self.fit(names, fold).values()))
            loss -= (self.truth * np.log(chance + 1e-12)) @ (self.importance * (self.folds == fold))[self.owner]
        return loss / self.importance.sum()

    def _chances(self, scores: np.ndarray) -> np.ndarray:
        odds = np.exp(scores - np.maximum.reduceat(scores, self.starts)[self.owner])
        return odds / np.add.reduceat(odds, self.starts)[self.owner]


def fold_of(example: Example) -> int:
    return list(corpus.REPOSITORIES).index(example.repository.name) % FOLDS


def problems(everything: list[Example]) -> dict[str, Problem]:
    files, places, related = [], [], []
    for example in everything:
        if (found := example.found) is None:
            continue
        truth = _file_truth(example)
        if example.group == "related":
            others = found.files != example.source.file
            related.append(
                (example, {name: values[others] for name, values in found.signals.items()}, truth[others], 1.0)
            )
            continue
        certain = found.is_certain
        if not (certain and example.group == "typed"):
            files.append((example, found.file_signals, truth, _FILE_GROUPS[example.group]))
        if example.group in _PLACE_GROUPS and example.query.targets[0].start and not certain:
            inside = (found.shortlist.slots == truth.argmax()) & truth.any()
            signals = {name: values[inside] for name, values in found.place_signals.items()}
            met = [
                _meets(example, int(found.files[truth.argmax()]), line)
                for line in found.shortlist.best_lines(inside.nonzero()[0], found.terms.shares)
            ]
            places.append((example, signals, np.array(met, float), _PLACE_GROUPS[example.group]))
    return {"files": Problem(files), "places": Problem(places), "related": Problem(related)}


def _file_truth(example: Example) -> np.ndarray:
    first, *others = example.query.targets
    paths = [example.corpus.path(file) for file in example.found.files.tolist()]
    second = 1.0 if example.group == "related" else _SECOND_TARGET
    return np.array(
        [
            metrics.same_file(path, first.path) or second * any(metrics.same_file(path, each.path) for each in others)
            for path in paths
        ],
        float,
    )


def _meets(example: Example, file: int, line: int) -> bool:
    (hit,) = hits_at(example.corpus, [Spot(file, line)], (), 1)
    return bool(metrics.top1([Place(hit.path, hit.start_line, hit.end_line)], example.query.targets))


def _usable(problem: Problem, has_model: bool) -> list[str]:
    names = [name for name in problem.names if name not in _UNHELPFUL[has_model]]
    return [name for name in names if has_model or not name.startswith("meaning")]


def fit_all(sets: dict[str, Problem], has_model: bool, held_out: int | None = None) -> dict[str, Weights]:
    fitted = {name: problem.fit(_usable(problem, has_model), held_out) for name, problem in sets.items()}
    return fitted | {"repeats": _REPEATS[has_model]}


def measures(everything: list[Example]) -> dict[str, tuple[list[Example], Callable[..., float]]]:
    groups = corpus.grouped(everything, lambda example: example.group)

    def by_file(hits: Sequence[Place], targets: Sequence[Place]) -> float:
        return metrics.ndcg(metrics.distinct_files(hits), targets)

    return {
        "NDCG@10, source folder": (groups["source"], metrics.ndcg),
        "NDCG@10, whole repository": (groups["whole"], metrics.ndcg),
        "Target lines met within 100 lines": (groups["commit"], metrics.lines_met),
        "Related code, NDCG@10": (groups["related"], by_file),
        **{
            f"Top-1, {kind}": (members, metrics.exact_top1)
            for kind, members in corpus.grouped(groups["typed"], lambda example: example.query.kind).items()
        },
    }


def cross_validate(everything: list[Example], folds: list[dict[str, Weights]]) -> dict[str, float]:
    return {
        name: fmean(score(example.hits(folds[fold_of(example)]), example.query.targets) for example in members)
        for name, (members, score) in measures(everything).items()
    }


def print_ablation(sets: dict[str, Problem]) -> None:
    for title, problem in sets.items():
        rises: dict[str, list[str]] = {name: [] for name in problem.names}
        for has_model in _VARIANTS.values():
            names = _usable(problem, has_model)
            full = problem.held_out_loss(names)
            for name, row in rises.items():
                others = [each for each in names if each != name]
                row.append(f"{problem.held_out_loss(others) - full:+.4f}" if name in names else "")
        rows = [[name, *row] for name, row in rises.items()]
        report.print_table(f"Rise in held-out loss without each signal for {title}", ["", *_VARIANTS], rows)


def main() -> None:
    parser = corpus.argument_parser(__doc__)
    parser.add_argument("--write", action="store_true", help=f"replace {WEIGHTS_FILE.name} with a fit on everything")
    parser.add_argument("--ablate", action="store_true", help="also refit without each signal in turn")
    arguments = parser.parse_args()
    everything = list(examples(corpus.from_arguments(arguments), model.resolve(arguments)))
    sets = problems(everything)
    columns = [
        cross_validate(everything, [fit_all(sets, has_model, fold) for fold in range(FOLDS)])
        for has_model in _VARIANTS.values()
    ]
    rows = [[name, *(f"{column[name]:.3f}" for column in columns)] for name in columns[0]]
    report.print_table("Cross-validated by repository", ["", *_VARIANTS], rows)
    if arguments.ablate:
        print_ablation(sets)
    if arguments.write:
        fitted = {name: fit_all(sets, has_model) for name, has_model in _VARIANTS.items()}
        WEIGHTS_FILE.write_text(json.dumps(fitted, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
