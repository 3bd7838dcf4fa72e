"""Uses: whether it has every line that `grep -w` finds, whether its calls are real calls, and how fast it is."""

import os
import random
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.harness import report, servers
from benchmarks.harness.client import Client
from benchmarks.sets import corpus
from benchmarks.sets.calls import Call, python_calls, typescript_calls

PARSED = {
    **dict.fromkeys(("aiohttp", "click", "fastapi", "flask", "httpx", "requests"), "Python"),
    **dict.fromkeys(("vitest", "zod"), "TypeScript"),
}
_EXTENSIONS = {"Python": (".py",), "TypeScript": (".ts", ".tsx")}
# In rails, these have about 100 uses each, and then 10,000 and more.
_TIMED = ("deep_dup", "constantize", "with_options", "each_with_object", "underscore", "def", "assert_equal", "new")
_ALL = 100_000


def uses(client: Client, name: str, **options: Any) -> dict[str, Any]:
    return client.request("fc/uses", {"name": name, "wait": True, **options})


def indexed_files(client: Client, folder: Path) -> list[str]:
    paths = (file.relative_to(folder).as_posix() for file in sorted(folder.rglob("*")) if file.is_file())
    return [path for path in paths if client.request("fc/status", {"uri": (folder / path).as_uri()})["file"]["indexed"]]


def grepped(folder: Path, paths: Sequence[str], name: str) -> set[tuple[str, int]]:
    command = ["grep", "-aHnowFZ", "--", name, *paths]
    done = subprocess.run(command, cwd=folder, env=os.environ | {"LC_ALL": "C.UTF-8"}, stdout=subprocess.PIPE)
    found = (line.split("\0") for line in done.stdout.decode().splitlines())
    return {(path, int(rest.partition(":")[0])) for path, rest in found}


def accuracy(client: Client, folder: Path, language: str, count: int, compiler: Path) -> list[object]:
    """On a sample of the names that are called somewhere."""
    paths = indexed_files(client, folder)
    parsed = [path for path in paths if path.endswith(_EXTENSIONS[language])]
    calls = set(python_calls(folder, parsed) if language == "Python" else typescript_calls(folder, parsed, compiler))
    called = sorted({call.name for call in calls if call.name.strip("$")})
    names = set(random.Random(0).sample(called, min(count, len(called))))
    true = {call for call in calls if call.name in names}
    marked, lines, missed = set(), 0, 0
    for name in names:
        hits = uses(client, name, limit=_ALL)["hits"]
        marked |= {Call(name, hit["path"], hit["startLine"]) for hit in hits if hit["use"] == "call"}
        expected = grepped(folder, paths, name)
        lines += len(expected)
        missed += len(expected - {(hit["path"], hit["startLine"]) for hit in hits})
    marked = {call for call in marked if call.path.endswith(_EXTENSIONS[language])}
    right = len(marked & true)
    return [f"{lines:,}", missed, f"{len(true):,}", f"{right / len(marked):.4f}", f"{right / len(true):.4f}"]


def timing(client: Client, name: str) -> list[object]:
    times = []
    for _ in range(7):
        start = time.perf_counter()
        result = uses(client, name)
        times.append(1000 * (time.perf_counter() - start))
    return [f"`{name}`", f"{result['total']:,}", report.figure(times[0]), report.figure(median(times))]


def main() -> None:
    parser = corpus.argument_parser(__doc__, (*PARSED, "rails"))
    parser.add_argument("--names", type=int, default=300, help="how many names to try in each repository")
    parser.add_argument(
        "--typescript",
        type=corpus.absolute_path,
        default=servers.PROJECT / "editors/vscode/node_modules/typescript",
        metavar="DIR",
        help="the compiler's package; `npm ci` in editors/vscode installs the default",
    )
    arguments = parser.parse_args()
    data = corpus.from_arguments(arguments)
    rows, times = [], []
    for repository in data.repositories:
        folder = data.checkout(repository)
        with servers.scratch(data.work) as state, servers.fc_lsp(None).serving(folder, state) as client:
            if language := PARSED.get(repository.name):
                scores = accuracy(client, folder, language, arguments.names, arguments.typescript)
                rows.append([repository.name, language, *scores])
            else:
                uses(client, "require")  # Docs are indexed on first use.
                client.wait_ready()
                times = [timing(client, name) for name in _TIMED]
    header = ["", "Parser", "Lines of `grep -w`", "Missed", "Calls", "Precision", "Recall"]
    report.print_table("Lines and calls", header, rows)
    report.print_table("First page and total in rails, in ms", ["", "Uses", "First time", "Median of 7"], times)


if __name__ == "__main__":
    main()
