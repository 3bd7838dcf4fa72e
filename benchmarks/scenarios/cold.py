"""What a user sees while the first index is built."""

import itertools
import os
import random
import time
from collections import defaultdict
from typing import Any

import psutil

from benchmarks.harness import processes, report, servers, timing
from benchmarks.harness.metrics import recall
from benchmarks.scenarios import SPREAD, Setup, open_document, spread
from benchmarks.sets import sources

_EVENTS = ("Answer to `initialize`", "First hits", "First labelled answer", "Open file", "Changed file", "`ready`")


def run(setup: Setup) -> None:
    queries = [query for each in timing.SIZES[setup.size] for query in setup.data.labelled_queries(each)]
    random.Random(0).shuffle(queries)
    moments: dict[str, float] = {}
    latencies = defaultdict(list)
    priorities: dict[int, int] = {}

    def ask(method: str, **params: str) -> Any:
        elapsed, result = timing.timed(client.request, method, params)
        latencies[method].append(elapsed)
        return result

    def note(event: str, happened: object) -> None:
        if happened:
            moments.setdefault(event, time.perf_counter() - began)

    with timing.workspace(setup.data, setup.size) as folder:
        # Last by name and deep in the tree, so that only their priority can bring them in early.
        (folder / "zz").mkdir()
        opened, changed = folder / "zz/zz/opened.py", folder / "zz/zz/changed.py"
        words = {"Open file": timing.write_probe(opened), "Changed file": timing.write_probe(changed)}
        os.utime(opened, (0, 0))
        began = time.perf_counter()
        with setup.server.start(folder.parent / "state") as client:
            client.initialize(folder)
            note("Answer to `initialize`", True)
            open_document(client, opened, sources.read(opened))
            for query in itertools.cycle(queries):
                is_ready = ask("fc/status")["state"] == "ready"
                hits = servers.places(ask("fc/search", query=query.text))
                note("First hits", hits)
                note("First labelled answer", recall(hits, query.targets))
                for event in words.keys() - moments.keys():
                    found = ask("fc/search", query=words[event])["hits"]
                    note(event, any(words[event] in hit["preview"] for hit in found))
                priorities.update(processes.each_process(client, lambda process: (process.pid, process.nice()))[1:])
                note("`ready`", is_ready)
                if is_ready:
                    break
                time.sleep(0.05)
            cores = processes.cpu_seconds(client) / moments["`ready`"]
            time.sleep(2)
            left = len(psutil.Process(client.process.pid).children(recursive=True))

    rows = [[event, f"{moments[event]:.2f} s" if event in moments else "not seen"] for event in _EVENTS]
    rows += [
        ["Cores in use, on average", f"{cores:.1f} of {os.cpu_count()}"],
        ["Niceness of each child process", ", ".join(map(str, priorities.values())) or "no children"],
        ["Children left 2 s after `ready`", left],
    ]
    report.print_table(f"During a cold index, {setup.size}", ["From process start", "fc-lsp"], rows)
    rows = [[f"`{method}`", len(times), *spread(times)] for method, times in latencies.items()]
    report.print_table("Requests meanwhile", ["", "Count", *SPREAD], rows)
