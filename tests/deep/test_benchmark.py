"""The benchmarks of deep search, on the sample project and the loopback service."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.sets.applications import APPLICATIONS
from tests.deep.common import FINDS_SOCKET, SOCKET
from tests.support import chat
from tests.support import windsurf as wire
from tests.support.sandbox import write_files
from tests.support.shop import SHOP


@pytest.fixture
def benchmark(box):
    """Runs it on a stand-in for express, and returns the cells of its tables by row."""
    labels = [
        {"query": query, "category": "semantic", "relevant": [SOCKET[0]], "secondary": []}
        for query in ("refund the invoice", "total price")
    ]
    write_files(box.root / "express/lib", SHOP)
    box.write({"express.json": json.dumps(labels)})

    def run(*options):
        data = ["--only", "express", "--repos", box.root, "--labels", box.root]
        command = [sys.executable, "-m", "benchmarks.deep", *data, *options]
        done = subprocess.run(command, env=box.env, cwd=Path(__file__).parents[2], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        assert "CANARY" not in done.stdout + done.stderr
        return [line.strip("| ").split(" | ") for line in done.stdout.splitlines() if line.startswith("|")]

    return run


def test_it_times_searches_and_each_tool(benchmark):
    rows = {name: cells for name, *cells in benchmark("--queries", "1")}
    assert all(any(f"`{tool}`" in name for name in rows) for tool in ("rg", "readfile", "tree", "ls", "glob"))
    assert len(rows["Deep search: three tool turns and the answer"]) == len(rows["Local search"]) == 3


def test_live_counts_a_fallback_as_a_failure(service, benchmark):
    def fails_one_remote_search(request):
        return wire.answer() if "total price\n\nRepo Map" in request.prompts[1] else FINDS_SOCKET

    service.script(fails_one_remote_search)
    _, _, local, remote, hybrid, _, _, fallbacks = benchmark("--live", "--cooldown", "0")
    assert [(row[0], row[1], row[3]) for row in (remote, hybrid)] == [
        ("remote", "50%", "0.500"),
        ("hybrid", "100%", "1.000"),
    ]
    assert local[:2] == ["local", "100%"] and fallbacks == ["remote", "FC_ANSWER_EMPTY", "1"]
    hinted = ["Local search suggests" in request.prompts[1] for request in service.streams]
    assert hinted == [True, False, False, True]


def test_the_questions_score_the_provider_that_the_user_has_set_up(box):
    question = APPLICATIONS["miniflux"].questions[0]
    path, start, end = question.targets[0]
    box.write({f"miniflux/{path}": "x\n" * end})
    with chat.Chat() as server:
        server.script(
            lambda request: chat.answer((path, start, end)) if question.text in request.question else chat.answer()
        )
        box.configure(f"[remote]\nprovider = 'openai'\nurl = '{server.url}'\nkey_variable = 'MY_KEY'")
        options = [
            "--only",
            "miniflux",
            "--servers",
            "deep",
            "--refiner",
            "off",
            "--repos",
            box.root,
            "--work",
            box.home,
        ]
        command = [sys.executable, "-m", "benchmarks.questions", *options, "--model", box.env["SEMBLE_MODEL_NAME"]]
        done = subprocess.run(
            command, env=box.env | {"MY_KEY": "key"}, cwd=Path(__file__).parents[2], capture_output=True, text=True
        )
    count = len(server.requests)
    assert done.returncode == 0, done.stderr
    assert f"| First | {count} | {1 / count:.3f} |" in done.stdout and "| Median turns | 1" in done.stdout
    assert f"| `FC_ANSWER_EMPTY` | {count - 1} |" in done.stdout
    assert server.requests[0].headers["Authorization"] == "Bearer key"
