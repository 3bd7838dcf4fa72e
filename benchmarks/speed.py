"""Speed and memory through LSP, as ratios to stock Semble in the same run. The refiner is on, but never asked."""

import time
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks import model
from benchmarks.harness import processes, report, servers, timing
from benchmarks.harness.servers import Server
from benchmarks.sets import corpus
from benchmarks.sets.corpus import Corpus

ROUNDS = {"small": 5, "medium": 3, "large": 1}
SAVES = 5
Figures = dict[tuple[str, str], float]  # By measure and unit.


def measure(server: Server, folder: Path, queries: list[str]) -> Figures:
    probe = folder / "benchmark_probe.py"
    with servers.scratch(folder.parent) as state:
        cold, peak = timing.cold_index(server, folder, state)
        began = time.perf_counter()
        with server.serving(folder, state) as client:
            servers.search(client, "read the configuration file")
            restart = time.perf_counter() - began
            times = timing.query_times(client, queries)
            serving = processes.memory_mb(client)
            saves = [timing.milliseconds(timing.save_and_find, client, probe) for _ in range(SAVES)]
    probe.unlink()
    return {
        ("Cold index", "s"): cold,
        ("Restart to first answer", "s"): restart,
        ("Query, median", "ms"): median(times),
        ("Query, 95th percentile", "ms"): float(np.percentile(times, 95)),
        ("Save to searchable", "ms"): median(saves),
        ("First save after a restart", "ms"): saves[0],
        ("Peak memory, all processes", "MB"): peak,
        ("Memory while serving", "MB"): serving,
    }


def compare(data: Corpus, size: str, rounds: int, pair: list[Server]) -> list[Figures]:
    """Each server's medians. They take turns, so that a busy spell of the machine hits both."""
    runs: dict[Server, list[Figures]] = {server: [] for server in pair}
    with timing.workspace(data, size) as folder:
        for number in range(1, rounds + 1):
            for server in pair:
                corpus.log(f"{size}, round {number} of {rounds}: {server.name}")
                runs[server].append(measure(server, folder, timing.query_texts(data)))
    return [{row: median(run[row] for run in own) for row in own[0]} for own in runs.values()]


def main() -> None:
    parser = corpus.argument_parser(__doc__, only=tuple(timing.SIZES))
    parser.add_argument("--rounds", type=int, help=f"how many to take the median of; default {ROUNDS}")
    parser.add_argument("--chart", type=corpus.absolute_path, metavar="SVG", help="also draw the ratios")
    model.add_refiner_option(parser)
    arguments = parser.parse_args()
    data, model_folder = corpus.from_arguments(arguments), model.resolve(arguments)
    timing.prepare(model_folder)

    cells: dict[str, list[str]] = {}
    ratios: dict[str, dict[str, float]] = {}
    for size in arguments.only:
        pair = [servers.fc_lsp(model_folder, model.resolve_refiner(arguments)), servers.semble(model_folder)]
        ours, theirs = compare(data, size, arguments.rounds or ROUNDS[size], pair)
        repositories = timing.SIZES[size]
        content = repositories[0].name if len(repositories) == 1 else f"{len(repositories)} repositories"
        ratios[f"{size.capitalize()}: {content}"] = {row[0]: theirs[row] / ours[row] for row in ours}
        for row in ours:
            cells.setdefault(row[0], []).append(report.ratio(ours[row], theirs[row], row[1]))
    rows = [[name, *row] for name, row in cells.items()]
    report.print_table("Times better than stock Semble (fc-lsp against Semble)", ["Measure", *ratios], rows)
    if arguments.chart:
        from benchmarks.harness import chart

        chart.draw(ratios, arguments.chart)


if __name__ == "__main__":
    main()
