"""Every other kind of local request, against a plain query."""

import random
from collections import Counter
from statistics import median
from typing import Any

from semble.index.files import detect_language

from benchmarks.harness import report, servers, timing
from benchmarks.harness.client import Client
from benchmarks.scenarios import SPREAD, Setup, ordinary_files, spread
from benchmarks.sets import sources

_SAMPLES = 50


def run(setup: Setup) -> None:
    chance, texts = random.Random(0), timing.query_texts(setup.data)
    with setup.serving() as (client, folder):
        files = ordinary_files(folder)
        language = Counter(map(detect_language, files)).most_common(1)[0][0]
        top = Counter(file.relative_to(folder).parts[0] for file in files).most_common(1)[0][0]
        queries, picked = chance.sample(texts, _SAMPLES), chance.choices(files, k=_SAMPLES)
        cursors = [servers.cursor_at(file, sources.read(file).count("\n") // 2 + 1) for file in picked]
        long_queries = [" ".join(chance.sample(texts, len(texts)))[:2000] for _ in range(_SAMPLES)]

        def searches(**options: Any) -> tuple[str, list[Any]]:
            return "fc/search", [{"query": query, **options} for query in queries]

        invoked = {"context": {"diagnostics": [], "triggerKind": 1}}
        paths = {
            "Plain query": searches(),
            "`fc/related`": ("fc/related", cursors),
            "`workspace/symbol`": ("workspace/symbol", [{"query": query} for query in queries]),
            "`textDocument/codeAction`": ("textDocument/codeAction", [cursor | invoked for cursor in cursors]),
            "Include a folder": searches(include=[top]),
            "Exclude a glob": searches(exclude=["**/*test*"]),
            "One language": searches(languages=[language]),
            "Limit of 100": searches(limit=100),
            "`explain`": searches(explain=True),
            "2,000 characters": ("fc/search", [{"query": query} for query in long_queries]),
            "`fc/status`": ("fc/status", [{}] * _SAMPLES),
            "`fc/status` of a file": ("fc/status", [{"uri": file.as_uri()} for file in picked]),
            # Last, since the first of these may index docs and config.
            "All content": searches(content="all", wait=True, refine=False),
        }
        # Every row asks the same queries, so let none of them be the one that pays for cold pages.
        timing.query_times(client, queries)
        outcomes = {name: [_timed(client, method, params) for params in own] for name, (method, own) in paths.items()}
    plain, rows = median(elapsed for elapsed, _ in outcomes["Plain query"]), []
    for name, own in outcomes.items():
        times, empty = zip(*own, strict=True)
        rows.append([name, *spread(times), f"{median(times) / plain:.1f}x", f"{sum(empty)} of {len(empty)}"])
    report.print_table(f"Other requests, {setup.size}", ["", *SPREAD, "Of a plain query", "Empty answers"], rows)


def _timed(client: Client, method: str, params: Any) -> tuple[float, bool]:
    """Milliseconds, and whether the answer was empty, which would make it fast for the wrong reason."""
    elapsed, answer = timing.timed(client.request, method, params)
    return elapsed, not (answer["hits"] if method in ("fc/search", "fc/related") else answer)
