"""A server that stays open: idle, and after many edits and queries."""

import itertools
import random
import time
from pathlib import Path

import numpy as np
import psutil

from benchmarks.harness import processes, report, servers, timing
from benchmarks.harness.client import Client
from benchmarks.scenarios import SPREAD, Setup, ordinary_files, spread

_SETTLING_SECONDS = 3
_IDLE_SECONDS = 20


def idle(setup: Setup) -> None:
    with setup.serving() as (client, folder):
        timing.save_and_find(client, folder / "benchmark_probe.py")
        time.sleep(_SETTLING_SECONDS)
        before = processes.cpu_seconds(client)
        time.sleep(_IDLE_SECONDS)
        used = processes.cpu_seconds(client) - before
    report.print_table(f"Idle, {setup.size}", ["", "fc-lsp"], [[f"CPU time in {_IDLE_SECONDS} s", f"{used:.2f} s"]])


def run(setup: Setup) -> None:
    """The day's queries are not the measured ones, and the fresh start comes last, on the same edited files."""
    chance, measured = random.Random(0), timing.query_texts(setup.data)
    others = itertools.cycle(timing.query_texts(setup.data, 1) + timing.query_texts(setup.data, 2))

    def edit_and_search(file: Path) -> None:
        file.write_bytes(originals[file] + f"\n{timing.new_word()}\n".encode())
        timing.notify_saved(client, file)
        servers.search(client, next(others))

    with timing.workspace(setup.data, setup.size) as folder:
        originals = {file: file.read_bytes() for file in ordinary_files(folder)}
        edited = chance.choices(list(originals), k=setup.options.edits)
        with setup.server.serving(folder, folder.parent / "day") as client:
            rounds = [timing.milliseconds(edit_and_search, file) for file in edited]
            worn = _condition(client, measured)
        timing.cold_index(setup.server, folder, folder.parent / "fresh")
        with setup.server.serving(folder, folder.parent / "fresh") as client:
            fresh = _condition(client, measured)

    rows = [
        [name, report.figure(fresh[name]), report.figure(worn[name]), f"{worn[name] / fresh[name] - 1:+.0%}"]
        for name in fresh
    ]
    title = f"After {len(edited):,} edits and queries, {setup.size}"
    report.print_table(title, ["", "Fresh start", "End of the day", "Change"], rows)
    report.print_table("During that day", ["", *SPREAD], [["A save and a search", *spread(rounds)]])


def _condition(client: Client, queries: list[str]) -> dict[str, float]:
    time.sleep(_SETTLING_SECONDS)
    middle, high = np.percentile(timing.query_times(client, queries), [50, 95])
    with_worker = processes.memory_mb(client)
    timing.poll(lambda: not psutil.Process(client.process.pid).children(), "The worker's exit", pause=0.5)
    return {
        "Query, median, ms": middle,
        "Query, 95th percentile, ms": high,
        "Memory at once, MB": with_worker,
        "Memory once the worker has gone idle and exited, MB": processes.memory_mb(client),
    }
