"""Fit the ranking networks on all the sets together, and score them by cross-validation by repository."""

import json
import os
import pickle
import re
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import msgspec

from benchmarks import model
from benchmarks.fit import stages
from benchmarks.fit.confidence import fit_confidence
from benchmarks.fit.examples import INSTANT, NO_MODEL, REFINING, Example, examples
from benchmarks.fit.folds import assign
from benchmarks.fit.scores import scores
from benchmarks.fit.workspaces import Source, sources, use_model
from benchmarks.harness import report
from benchmarks.sets import corpus
from fc_lsp.search.rank.network import NETWORKS_FOLDER, REFINED, Stored, instant_name


def fit_and_score(everything: list[Example], refiner: Path) -> dict[str, Stored]:
    folds = assign(each.repository for each in everything)
    first, plain = (stages.fit_first(everything, way, folds) for way in (REFINING, NO_MODEL))
    networks, columns = {}, []
    ways = {REFINING: (REFINED, first), INSTANT: (instant_name(True), first), NO_MODEL: (instant_name(False), plain)}
    for way, (name, fitted) in ways.items():
        stored, chances, readings = fitted.whole, stages.first_chances(everything, way, folds, fitted), {}
        if way == REFINING:
            readings = stages.read_by_refiner(chances, refiner)
            stored, chances = stages.fit_second(chances, readings, folds)
        chances = stages.final_chances(chances, way, folds, fitted)
        confidence = fit_confidence(way, chances, readings, folds)
        networks[name] = msgspec.structs.replace(stored, confidence=confidence.weights)
        columns.append(scores(everything, way, chances) | confidence.rates)
    rows = [[name, *(f"{column[name]:.3f}" for column in columns)] for name in columns[0]]
    report.print_table("Cross-validated by repository", ["", *ways], rows)
    return networks


def write(networks: dict[str, Stored]) -> None:
    for name, stored in networks.items():
        # A line for each row of numbers.
        text = json.dumps(msgspec.to_builtins(stored), indent=1)
        text = re.sub(r"\[[-\d\s.,e]+\]", lambda row: "".join(row[0].split()), text)
        (NETWORKS_FOLDER / f"{name}.json").write_text(text + "\n", encoding="utf-8")


def _gathered(folder: Path, reuse: bool, source: Source) -> list[Example]:
    saved = folder / f"{source.name}.pickle"
    if not (reuse and saved.exists()):
        saved.write_bytes(pickle.dumps([example for workspace in source.open() for example in examples(workspace)]))
    return pickle.loads(saved.read_bytes())


def main() -> None:
    parser = corpus.argument_parser(__doc__)
    model.add_refiner_option(parser)
    parser.add_argument("--write", action="store_true", help="replace the shipped networks with a fit on everything")
    parser.add_argument("--reuse-examples", action="store_true", help="take the signals that the last run saved")
    arguments = parser.parse_args()
    data, refiner = corpus.from_arguments(arguments), model.resolve_refiner(arguments)
    if refiner is None:
        parser.error("the second network needs a refiner")
    use_model(data, model.resolve(arguments))
    folder = data.work / "fit" / "examples"
    folder.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor(os.cpu_count()) as pool:
        gathered = pool.map(partial(_gathered, folder, arguments.reuse_examples), sources(data))
        everything = [example for each in gathered for example in each]
    networks = fit_and_score(everything, refiner)
    if arguments.write:
        write(networks)


if __name__ == "__main__":
    main()
