"""The command line with a warm cache, as an agent calls it, beside Semble's own command."""

import subprocess
import sysconfig
from pathlib import Path
from statistics import median

from benchmarks.harness import report, timing
from benchmarks.scenarios import Setup

_CALLS = 9


def run(setup: Setup) -> None:
    with timing.workspace(setup.data, setup.size) as folder:

        def typical(program: str, calls: list[list[str]]) -> float:
            """The median after a first call, which fills the cache."""
            executable = Path(sysconfig.get_path("scripts"), program)
            environment = setup.server.environment(folder.parent / program)
            options = {"env": environment, "cwd": folder, "capture_output": True, "check": True}
            times = [timing.milliseconds(subprocess.run, [executable, *call], **options) for call in calls]
            return median(times[1:]) / 1000

        own = [query.text for each in timing.SIZES[setup.size] for query in setup.data.labelled_queries(each)]
        searches = [["search", query, str(folder)] for query in own[:: len(own) // (_CALLS + 1)][: _CALLS + 1]]
        theirs = typical("semble", [[*search, "--top-k", "10"] for search in searches])
        rows = []
        for options in ([], ["--no-refine"]):
            ours = typical("fc-lsp", [[*search, "--json", *options] for search in searches])
            rows.append([f"`{' '.join(['search', *options])}`", report.ratio(ours, theirs, "s")])
        for flag in ("--help", "--version"):
            ours, theirs = (typical(program, [[flag]] * (_CALLS + 1)) for program in ("fc-lsp", "semble"))
            rows.append([f"`{flag}`", report.ratio(ours, theirs, "s")])
    report.print_table(f"The command line, {setup.size}", ["", "Times faster (fc-lsp against Semble)"], rows)
