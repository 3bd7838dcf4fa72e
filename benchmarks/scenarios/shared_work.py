"""The CPU time that is saved by sharing: searches at once, a new worktree, and files that need no work at all."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median

import psutil

from benchmarks.harness import processes, report, timing
from benchmarks.scenarios import Setup

_QUERY = "read the configuration file"
_AT_ONCE = 8
_ROUNDS = 3
_CROWD = 50_000
_FILES_A_SECOND = 10
_WATCHED_SECONDS = 10


def at_once(setup: Setup) -> None:
    with timing.workspace(setup.data, setup.size) as folder:

        def one_round(number: int) -> tuple[float, float, float]:
            alone, together = (folder.parent / f"{name}{number}" for name in ("alone", "together"))
            cold, warm = _cpu_seconds(setup, alone, [folder]), _cpu_seconds(setup, alone, [folder])
            return cold, warm, _cpu_seconds(setup, together, [folder] * _AT_ONCE)

        cold, warm, shared = map(median, zip(*map(one_round, range(_ROUNDS)), strict=True))
    rows = [
        ["One cold search", f"{cold:.2f} s"],
        ["One warm search", f"{warm:.2f} s"],
        [f"{_AT_ONCE} cold searches at once", f"{shared:.2f} s"],
        [f"Times one cold and {_AT_ONCE - 1} warm ones", f"{shared / (cold + (_AT_ONCE - 1) * warm):.2f}"],
    ]
    report.print_table(f"Searches at once, {setup.size}", ["CPU time", "fc-lsp"], rows)


def worktree(setup: Setup) -> None:
    with timing.workspace(setup.data, setup.size) as folder:
        setup.commit_all(folder, "main")
        same, changed = folder.parent / "same", folder.parent / "changed"
        for checkout in (same, changed):
            setup.git(folder, "worktree", "add", "--quiet", str(checkout))
        for number in range(10):
            timing.write_probe(changed / f"benchmark_probe{number}.py")

        def one_round(number: int) -> list[float]:
            return [_cpu_seconds(setup, folder.parent / f"state{number}", [each]) for each in (folder, same, changed)]

        cold, *reusing = map(median, zip(*map(one_round, range(_ROUNDS)), strict=True))
    names = ("A new worktree", "A new worktree with 10 more files")
    rows = [[name, f"{seconds:.2f} s", f"{seconds / cold:.2f}"] for name, seconds in zip(names, reusing, strict=True)]
    headers = ["The first search in", "CPU time", "Share of a cold one"]
    report.print_table(f"Worktrees, {setup.size}", headers, [["The first checkout", f"{cold:.2f} s", "1"], *rows])


def busy_core(setup: Setup) -> None:
    """The command and its rival are held to one core, so a fair share doubles the time."""
    own = psutil.Process()
    cores = own.cpu_affinity()
    with timing.workspace(setup.data, setup.size) as folder:
        own.cpu_affinity(cores[:1])
        try:
            alone = timing.milliseconds(_cpu_seconds, setup, folder.parent / "alone", [folder])
            with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as rival:
                try:
                    beside = timing.milliseconds(_cpu_seconds, setup, folder.parent / "beside", [folder])
                finally:
                    rival.kill()
        finally:
            own.cpu_affinity(cores)
    rows = [["Alone", f"{alone / 1000:.2f} s"], ["Beside a busy process", f"{beside / 1000:.2f} s"]]
    report.print_table(f"A cold search on one core, {setup.size}", ["", "fc-lsp"], rows)


def ignored_files(setup: Setup) -> None:
    with timing.workspace(setup.data, setup.size) as folder:
        crowded = folder / "frames"
        crowded.mkdir()
        (crowded / ".gitignore").write_text("*.png\n")
        for number in range(_CROWD):
            (crowded / f"{number}.png").touch()
        with setup.server.serving(folder, folder.parent / "state") as client:
            time.sleep(2)
            before, began = processes.cpu_seconds(client), time.perf_counter()
            for number in range(_FILES_A_SECOND * _WATCHED_SECONDS):
                (crowded / f"new{number}.png").write_bytes(bytes(1000))
                time.sleep(1 / _FILES_A_SECOND)
            share = (processes.cpu_seconds(client) - before) / (time.perf_counter() - began)
    row = [f"{_FILES_A_SECOND} a second, into a folder of {_CROWD:,}", f"{share:.1%}"]
    report.print_table(f"New ignored files, {setup.size}", ["", "Share of a core"], [row])


def _cpu_seconds(setup: Setup, state: Path, folders: Sequence[Path]) -> float:
    """Of a search in each folder, all at once, with their workers."""
    command, environment = (
        [sys.executable, "-m", setup.server.module, "search", "--no-refine", _QUERY],
        setup.server.environment(state),
    )
    before = os.times()
    running = [
        subprocess.Popen([*command, folder], env=environment, cwd=setup.server.project, stdout=subprocess.DEVNULL)
        for folder in folders
    ]
    if {each.wait() for each in running} != {0}:
        raise RuntimeError("A search failed.")
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system
