"""What a coding agent reads before it meets an answer: `fc-lsp mcp` beside Semble's own MCP server.

Each question is one call of `search` through the official client. A right line is a line of an answer whose code is in
the tool's text, and four characters count as a token.
"""

import asyncio
import json
import math
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from statistics import fmean, median
from typing import Any

from mcp import Client, StdioServerParameters

from benchmarks import model
from benchmarks.harness import report, servers
from benchmarks.harness.metrics import Place, exact_top1
from benchmarks.sets import corpus
from benchmarks.sets.applications import APPLICATIONS, MORE_APPLICATIONS
from benchmarks.sets.corpus import Query

BUDGET = 1500
# With its default of five hits Semble fills only half the budget, so it is also asked for more.
_SEMBLE_HITS = (5, 50)
_SEMBLE_MCP = "import asyncio; from semble.mcp import serve; asyncio.run(serve())"
_HEADING = re.compile(r"(?P<path>\S.*?):(?P<first>\d+)-(?P<last>\d+)(?: .*?)??(?P<summary> \| (?P<line>\d+): .*)?")

# A line of code in a tool's text, and how many characters have been read by its end.
Shown = tuple[Place, int]


def fc_lsp_lines(text: str) -> Iterator[Shown]:
    read, pending = 0, []
    for line in text.split("\n"):
        read += len(line) + 1
        if pending:
            place = pending.pop(0)
            if line.strip():
                yield place, read
        elif heading := _HEADING.fullmatch(line):
            if heading["summary"]:
                yield Place(heading["path"], int(heading["line"]), int(heading["line"])), read
            else:
                pending = [Place(heading["path"], n, n) for n in range(int(heading["first"]), int(heading["last"]) + 1)]


def semble_lines(text: str) -> Iterator[Shown]:
    read = 0
    for hit in json.loads(text).get("results", []):
        read = text.index('"content": "', read) + len('"content": "')
        for number, line in enumerate(hit["content"].split("\n"), hit["start_line"]):
            read += len(json.dumps(line))
            if line.strip():
                yield Place(hit["file_path"], number, number), read


def tokens_to_answer(lines: Iterable[Shown], question: Query) -> float:
    return next((read / 4 for place, read in lines if exact_top1([place], question.targets)), math.inf)


async def ask(arguments: Sequence[str], env: dict[str, str], calls: Iterable[dict[str, Any]]) -> list[str]:
    server = StdioServerParameters(command=sys.executable, args=list(arguments), env=env, cwd=servers.PROJECT)
    async with Client(server) as client:
        results = [await client.call_tool("search", call) for call in calls]
    if failed := [result.content[0].text for result in results if result.is_error]:
        raise RuntimeError(failed[0])
    return [result.content[0].text for result in results]


def compare(
    root: Path, questions: Sequence[Query], our_env: dict[str, str], semble_env: dict[str, str], saved: Path
) -> dict[str, list[float]]:
    """Each side's tokens to the answer of each question. Semble's texts are kept in `saved`, and used again."""
    calls = [{"query": each.text, "repo": str(root), "top_k": hits} for hits in _SEMBLE_HITS for each in questions]
    keys = [f"{call['top_k']} {call['query']}" for call in calls]
    theirs = corpus.remembered(
        saved, lambda: dict(zip(keys, asyncio.run(ask(["-c", _SEMBLE_MCP], semble_env, calls)), strict=True))
    )
    ours = asyncio.run(ask(["-m", "fc_lsp", "mcp", str(root)], our_env, [{"query": each.text} for each in questions]))
    return {
        f"Semble, {hits} hits": [
            tokens_to_answer(semble_lines(theirs[f"{hits} {each.text}"]), each) for each in questions
        ]
        for hits in _SEMBLE_HITS
    } | {"fc-lsp": list(map(tokens_to_answer, map(fc_lsp_lines, ours), questions))}


def print_results(tokens: Mapping[str, Sequence[float]]) -> None:
    ours = tokens["fc-lsp"]
    rows = []
    for name, own in tokens.items():
        both = [pair for pair in zip(own, ours, strict=True) if max(pair) <= BUDGET]
        shared = " against ".join(f"{fmean(side):,.0f}" for side in zip(*both, strict=True)) if own is not ours else ""
        reached = [f"{fmean(each <= most for each in own):.3f}" for most in (BUDGET // 5, BUDGET)]
        rows.append([name, *reached, f"{median(own):,.0f}".replace("inf", "never"), shared])
    header = ["", "Reached within 300", f"Within {BUDGET:,}", "Median", "Mean where both reach it, against fc-lsp"]
    report.print_table(f"Tokens to the first right line, on {len(ours)} questions", header, rows)


def main() -> None:
    known = APPLICATIONS | MORE_APPLICATIONS
    parser = corpus.argument_parser(__doc__, tuple(known))
    model.add_refiner_option(parser)
    parser.set_defaults(only=list(APPLICATIONS))
    arguments = parser.parse_args()
    data, folder = corpus.from_arguments(arguments), model.resolve(arguments)
    ours, semble = servers.fc_lsp(folder, model.resolve_refiner(arguments)), servers.semble(folder)
    tokens: defaultdict[str, list[float]] = defaultdict(list)
    for repository, questions in map(known.get, arguments.only):
        saved = data.work / "semble-mcp" / f"{repository.name}-{version('semble')}-{folder.name}.json"
        with servers.scratch(data.work) as state:
            environments = ours.environment(state), semble.environment(state)
            for name, counts in compare(data.checkout(repository), questions, *environments, saved).items():
                tokens[name] += counts
    print(f"Semble {version('semble')}, with the model `{folder.name}` and the refiner `{arguments.refiner}`.\n")
    print_results(tokens)


if __name__ == "__main__":
    main()
