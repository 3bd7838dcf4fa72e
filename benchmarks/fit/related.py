"""Fit the weights of related code, and score them by cross-validation by repository.

They are a linear model, fitted so that a softmax over one selection's candidates favours the files that changed with
it.
"""

import json
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from benchmarks import model
from benchmarks.fit.folds import FOLDS, assign
from benchmarks.fit.workspaces import index, use_model
from benchmarks.harness import metrics, report
from benchmarks.harness.metrics import Place
from benchmarks.related import co_change_cases
from benchmarks.sets import corpus
from fc_lsp.files.reading import read_source
from fc_lsp.navigate.related import Selected, related_files
from fc_lsp.navigate.weights import VARIANTS, WEIGHTS_FILE, Weights, score
from fc_lsp.search.rank.network import run_starts, softmax
from fc_lsp.search.signals.evidence import Signals

_RIDGE = 1.0
_NEWTON_STEPS = 12


class Example(NamedTuple):
    repository: str
    paths: np.ndarray
    signals: Signals
    targets: tuple[Place, ...]

    @property
    def truth(self) -> np.ndarray:
        return np.isin(self.paths, [target.path for target in self.targets])

    def ndcg(self, weights: Weights) -> float:
        ranked = self.paths[np.argsort(-score(self.signals, weights))] if len(self.paths) else ()
        return metrics.ndcg([Place(path) for path in ranked], self.targets)


def examples(data: corpus.Corpus) -> Iterator[Example]:
    for repository in data.repositories:
        folder = data.checkout(repository)
        whole = index(folder)
        for case in co_change_cases(data, repository):
            path, line = case.origin.path, case.origin.start - 1
            lines = read_source(str(folder / path), 10**7).text.decode().split("\n")
            selected = Selected(whole.find(str(folder), path), path, lines, line, line)
            found = related_files(whole, whole.live, selected, 10)
            others = found.files != selected.file if found else []
            paths = np.array([whole.path(file) for file in found.files[others]] if found else [])
            signals = {name: values[others] for name, values in found.signals.items()} if found else {}
            yield Example(repository.name, paths, signals, case.query.targets)


def fit(everything: Sequence[Example], has_model: bool) -> Weights:
    useful = [each for each in everything if each.truth.any()]
    names = [name for name in useful[0].signals if has_model or not name.startswith("meaning")]
    rows = np.concatenate([np.array([each.signals[name] for name in names], float).T for each in useful])
    truth = np.concatenate([each.truth / each.truth.sum() for each in useful])
    owners = np.arange(len(useful)).repeat([len(each.paths) for each in useful])
    starts, weights = run_starts(owners), np.zeros(len(names))
    for step in range(_NEWTON_STEPS):
        chance = softmax(rows @ weights, starts, owners)
        centred = rows - np.add.reduceat(rows * chance[:, None], starts)[owners]
        curvature = centred.T * chance @ centred + _RIDGE * np.eye(len(names))
        weights -= np.linalg.solve(curvature, (chance - truth) @ rows + _RIDGE * weights) * min(1.0, 0.3 + 0.2 * step)
    return dict(zip(names, weights.round(3).tolist(), strict=True))


def main() -> None:
    parser = corpus.argument_parser(__doc__)
    parser.add_argument("--write", action="store_true", help=f"replace {WEIGHTS_FILE.name} with a fit on everything")
    arguments = parser.parse_args()
    data = corpus.from_arguments(arguments)
    use_model(data, model.resolve(arguments))
    everything = list(examples(data))
    folds = assign(each.repository for each in everything)
    rows = []
    for has_model, variant in VARIANTS.items():
        held_out = [
            fit([each for each in everything if folds[each.repository] != fold], has_model) for fold in range(FOLDS)
        ]
        rows.append([variant, f"{fmean(each.ndcg(held_out[folds[each.repository]]) for each in everything):.3f}"])
    report.print_table("Cross-validated by repository", ["", "NDCG@10"], rows)
    if arguments.write:
        fitted = {variant: fit(everything, has_model) for has_model, variant in VARIANTS.items()}
        WEIGHTS_FILE.write_text(json.dumps(fitted, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
