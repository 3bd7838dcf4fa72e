"""Each request through each front door, with a warm cache. `--folder` names a tree that nothing was tuned to."""

import asyncio
import random
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import mcp
import numpy as np

from benchmarks.harness import report, servers, timing
from benchmarks.harness.client import Client
from benchmarks.scenarios import Setup, ordinary_files
from benchmarks.sets import corpus, sources
from benchmarks.sets.applications import APPLICATIONS

_SAMPLES = 12
_DOORS = ("LSP request", "LSP command", "MCP tool", "Command line")


class Call(NamedTuple):
    """One piece of work, as each door takes it. None where a door does not offer it."""

    request: tuple[str, dict[str, Any]]
    command: str | None
    tool: tuple[str, dict[str, Any]] | None
    arguments: list[str]


def run(setup: Setup) -> None:
    with setup.tree() as folder, servers.scratch(setup.data.work) as state:
        environment, times = setup.server.environment(state), {}
        with setup.server.serving(folder, state) as client:
            files = client.request("fc/status", {})["folders"][0]["files"]
            # Each door gets its own inputs, since the refiner remembers what it has read.
            calls = {door: _calls(client, folder, random.Random(door)) for door in _DOORS}
            for door, send in zip(_DOORS, (_request, _command), strict=False):
                times[door] = {name: [send(client, call) for call in own] for name, own in calls[door].items()}
        times["MCP tool"] = asyncio.run(_tool_times(calls["MCP tool"], folder, environment))
        times["Command line"] = {
            name: [_run(call, folder, environment) for call in own] for name, own in calls["Command line"].items()
        }
    rows = [[name, *(_cell(times[door][name]) for door in _DOORS)] for name in calls[_DOORS[0]]]
    title = f"Median and slowest of {_SAMPLES}, in ms: {folder.name}, {files:,} files"
    report.print_table(title, ["", *_DOORS], rows)


def _calls(client: Client, folder: Path, chance: random.Random) -> dict[str, list[Call]]:
    questions = [query.text for each in APPLICATIONS.values() for query in each.questions]
    files = ordinary_files(folder)
    chance.shuffle(files)
    definitions = _definitions(client, files, chance)
    picked = [next(definitions) for _ in range(_SAMPLES)]
    # A title, some prose and a piece of the code.
    reports = [
        "\n\n".join([*chance.sample(questions, 12), f"```\n{sources.read(file)[-1000:]}\n```"]) for file, _, _ in picked
    ]
    return {
        "Instant search": [_search(each, refine=False) for each in chance.sample(questions, _SAMPLES)],
        "Refined search": [_search(each, refine=True) for each in chance.sample(questions, _SAMPLES)],
        "Symbol": [_search(name, refine=True) for _, name, _ in picked],
        "Bug report": [_search(each, refine=True) for each in reports],
        "Uses": [_uses(name) for _, name, _ in picked],
        "Related code": [_related(file, line) for file, _, line in picked],
        "Outline of a file": [_outline(file) for file, _, _ in picked],
        "Outline of its folder": [_outline(file.parent) for file, _, _ in picked],
        "Outline of the workspace": [_outline(folder)] * (_SAMPLES // 4),
    }


def _definitions(client: Client, files: list[Path], chance: random.Random) -> Iterator[tuple[Path, str, int]]:
    """From each indexed file that has any, a definition's name and line."""
    for file in files:
        if client.request("fc/status", {"uri": file.as_uri()})["file"]["indexed"]:
            (outline,) = client.request("fc/outline", {"uri": file.as_uri()})["files"]
            if named := [each for each in outline["definitions"] if each["name"].isidentifier()]:
                chosen = chance.choice(named)
                yield file, chosen["name"], chosen["nameLine"]


def _search(query: str, refine: bool) -> Call:
    request = ("fc/search", {"query": query, "refine": refine})
    tool = ("search", {"query": query}) if refine else None
    return Call(request, "fc.search", tool, ["search", *([] if refine else ["--no-refine"]), "--", query])


def _uses(name: str) -> Call:
    return Call(("fc/uses", {"name": name, "wait": True}), "fc.uses", ("uses", {"name": name}), ["uses", name])


def _related(file: Path, line: int) -> Call:
    tool = ("related", {"file": str(file), "line": line})
    return Call(("fc/related", servers.cursor_at(file, line)), "fc.related", tool, ["related", f"{file}:{line}"])


def _outline(path: Path) -> Call:
    return Call(("fc/outline", {"uri": path.as_uri()}), None, ("outline", {"file": str(path)}), ["outline", str(path)])


def _request(client: Client, call: Call) -> float:
    return timing.milliseconds(client.request, *call.request)


def _command(client: Client, call: Call) -> float | None:
    params = {"command": call.command, "arguments": [call.request[1]]}
    return timing.milliseconds(client.request, "workspace/executeCommand", params) if call.command else None


async def _tool_times(
    calls: dict[str, list[Call]], folder: Path, environment: dict[str, str]
) -> dict[str, list[float]]:
    async def timed(name: str, arguments: dict[str, Any]) -> float:
        began = time.perf_counter()
        if (result := await client.call_tool(name, arguments)).is_error:
            raise RuntimeError(result.content[0].text)
        return (time.perf_counter() - began) * 1000

    arguments, began = ["-m", "fc_lsp", "mcp", str(folder)], time.perf_counter()
    server = mcp.StdioServerParameters(command=sys.executable, args=arguments, env=environment, cwd=servers.PROJECT)
    async with mcp.Client(server) as client:
        await timed("search", {"query": "main"})
        corpus.log(f"From the start of `fc-lsp mcp` to its first answer: {time.perf_counter() - began:.2f} s")
        return {name: [await timed(*call.tool) for call in own if call.tool] for name, own in calls.items()}


def _run(call: Call, folder: Path, environment: dict[str, str]) -> float:
    command = [sys.executable, "-P", "-m", "fc_lsp", *call.arguments]
    elapsed, ended = timing.timed(subprocess.run, command, env=environment, cwd=folder, capture_output=True)
    if ended.returncode > 1:
        raise RuntimeError(ended.stderr.decode())
    return elapsed


def _cell(times: list[float | None]) -> str:
    return ", ".join(map(report.figure, np.percentile(times, [50, 100]))) if any(times) else ""
