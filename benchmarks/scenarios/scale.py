"""Growing random shares of one big source tree."""

import random
import shutil
from pathlib import Path

from benchmarks.harness import processes, report, servers, timing
from benchmarks.scenarios import SPREAD, Setup, spread
from benchmarks.sets import corpus, sources


def run(setup: Setup) -> None:
    """Only source files are copied. That also drops Debian's `.gitignore`, which ignores the whole kernel."""
    rows = []
    with setup.tree() as tree, servers.scratch(setup.data.work) as scratch:
        # Indexers skip bigger files, which would otherwise swell the input's size for free.
        paths = [path for path in sources.source_paths(tree) if (tree / path).stat().st_size <= 1_000_000]
        random.Random(0).shuffle(paths)
        folder, copied = scratch / "workspace", 0
        for share in sorted(setup.options.shares):
            count = round(share * len(paths))
            corpus.log(f"scale: {count:,} files")
            for path in paths[copied:count]:
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(tree / path, folder / path)
            copied = count
            with servers.scratch(scratch) as state:
                seconds, peak = timing.cold_index(setup.server, folder, state)
                with setup.server.serving(folder, state) as client:
                    times = timing.query_times(client, timing.query_texts(setup.data))
                    serving = processes.memory_mb(client)
                figures = [_megabytes(folder), seconds, peak, serving, _megabytes(state / "cache")]
            rows.append([f"{count:,}", *map(report.figure, figures), *spread(times)])
    header = ["Files", "Source, MB", "Cold index, s", "Peak memory, MB", "Serving memory, MB", "Cache, MB", *SPREAD]
    report.print_table(f"Scale, {tree.name} (the last three columns are queries)", header, rows)


def _megabytes(folder: Path) -> float:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) / 1e6
