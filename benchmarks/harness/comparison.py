"""Put the same requests to each server, and compare the scores of their answers."""

import argparse
import hashlib
import json
import os
import textwrap
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, nullcontext
from functools import partial
from importlib.metadata import version
from itertools import product
from pathlib import Path
from statistics import fmean, median
from typing import Any, NamedTuple

import numpy as np

from benchmarks import model
from benchmarks.harness import report, servers
from benchmarks.harness.client import Client, RpcError
from benchmarks.harness.metrics import TOP, Place, paired_difference
from benchmarks.harness.servers import Server
from benchmarks.sets import corpus
from benchmarks.sets.corpus import Query, Repository, grouped

Score = Callable[[Sequence[Place], Sequence[Place]], float]
_INVALID_PARAMS = -32602
_COLUMNS = {
    "semble": "Semble",
    "fc-lsp": "fc-lsp",
    "unrefined": "fc-lsp, unrefined",
    "no-model": "fc-lsp, no models",
    "deep": "fc-lsp, deep",
}


class Case(NamedTuple):
    """A search for the query's text or, given an `origin`, a request for the code related to it."""

    repository: Repository
    folder: Path
    query: Query
    origin: Place | None = None
    limit: int = TOP

    def request(self, refine: bool) -> tuple[str, dict[str, Any]]:
        if self.origin:
            return "fc/related", servers.cursor_at(self.folder / self.origin.path, self.origin.start)
        return "fc/search", {"query": self.query.text, "limit": self.limit, "wait": True, "refine": refine}

    def key(self) -> str:
        """What a saved answer is filed under."""
        return hashlib.sha256(json.dumps([self.repository.revision, self.request(False)]).encode()).hexdigest()[:24]

    def counted(self, hits: Iterable[Place]) -> list[Place]:
        """History cannot say which other parts of the origin's own file are related, so those are left out."""
        return [hit for hit in hits if not self.origin or hit.path != self.origin.path]


class Answer(NamedTuple):
    hits: list[Place]
    notices: Sequence[str] = ()
    seconds: float | None = None  # None if it was saved by an earlier run.
    turns: int = 0


Row = tuple[str, Sequence[Case], Score]
# Readies one folder for its cases. Each step yields those that can now be asked, and the paths that it changed.
Staging = Callable[[list[Case]], Iterable[tuple[list[Case], list[str]]]]


def argument_parser(
    description: str | None, only: Iterable[str] = corpus.REPOSITORIES, refines: bool = True
) -> argparse.ArgumentParser:
    parser = corpus.argument_parser(description, tuple(only))
    columns = [column for column in _COLUMNS if refines or column not in ("unrefined", "deep")]
    parser.add_argument(
        "--servers",
        nargs="+",
        choices=columns,
        default=[column for column in columns if column != "deep"],
        help="the columns; default all but `deep`, which sends the repositories to the provider that you have set up",
    )
    model.add_refiner_option(parser)
    parser.add_argument(
        "--project", type=corpus.absolute_path, default=servers.PROJECT, metavar="DIR", help="another fc-lsp checkout"
    )
    parser.add_argument("--jobs", type=int, default=min(4, os.cpu_count() or 1), help="servers at once; 1 prints times")
    parser.add_argument("--reuse-baseline", action="store_true", help="take Semble's saved answers where there are any")
    parser.add_argument("--reuse-index", action="store_true", help="keep fc-lsp's index caches from run to run")
    parser.add_argument("--misses", action="store_true", help="also list the queries that score nothing")
    return parser


class Comparison:
    """Every chosen column's answer to every case."""

    def __init__(
        self, arguments: argparse.Namespace, cases: Iterable[Case], staging: Staging = lambda cases: [(cases, [])]
    ) -> None:
        self._arguments, self._staging = arguments, staging
        folder, refiner = model.resolve(arguments), model.resolve_refiner(arguments)
        self._baseline = servers.semble(folder)
        ours, bare = servers.fc_lsp(folder, refiner, arguments.project), servers.fc_lsp(None, None, arguments.project)
        deep = servers.with_own_provider(ours) if "deep" in arguments.servers else ours
        by_column = dict(zip(_COLUMNS, [self._baseline, deep, deep, bare, deep], strict=True))
        self.answers: dict[str, dict[Case, Answer]] = {column: {} for column in arguments.servers}
        workspaces = list(grouped(cases, lambda case: case.folder).values())
        for server, columns in grouped(arguments.servers, by_column.get).items():
            corpus.log(f"{server.name}: {len(workspaces)} workspaces")
            ask = self._ask_baseline if server == self._baseline else partial(self._ask_ours, server, columns)
            with ThreadPoolExecutor(arguments.jobs) as pool:
                list(pool.map(ask, workspaces))
        print(f"Semble {version('semble')}, with the model `{folder.name}` and the refiner `{arguments.refiner}`.\n")
        if "deep" in self.answers:
            _print_deep_searches(list(self.answers["deep"].values()))

    def print_table(self, title: str, rows: Iterable[Row]) -> None:
        paired = "semble" in self.answers and "fc-lsp" in self.answers
        header = ["", "Queries", *map(_COLUMNS.get, self.answers), *["Gain over Semble [95% interval]"] * paired]
        table = []
        for label, cases, score in rows:
            if cases:
                scores = {
                    column: [score(answers[case].hits, case.query.targets) for case in cases]
                    for column, answers in self.answers.items()
                }
                gain = [paired_difference(scores["fc-lsp"], scores["semble"])] if paired else []
                table.append([label, len(cases), *(f"{fmean(column):.3f}" for column in scores.values()), *gain])
        report.print_table(title, header, table)

    def print_times(self) -> None:
        """Only if one server ran at a time, since otherwise they slow each other."""
        rows = [
            [_COLUMNS[column], *map(report.figure, np.percentile(times, [50, 95]) * 1000)]
            for column, answers in self.answers.items()
            if (times := [answer.seconds for answer in answers.values() if answer.seconds])
        ]
        if self._arguments.jobs == 1:
            report.print_table("Round trip of a first search, in ms", ["", "Median", "95th percentile"], rows)

    def print_misses(self, cases: Iterable[Case], score: Score) -> None:
        if not self._arguments.misses:
            return
        answers = self.answers.get("fc-lsp") or next(iter(self.answers.values()))
        for case in cases:
            if not score(hits := answers[case].hits, case.query.targets):
                wanted, found = _describe(case.query.targets[:2]), _describe(hits[:2])
                text = textwrap.shorten(case.query.text, 200)
                print(f"- {case.repository.name}, {case.query.kind}: `{text}` wants {wanted}; got {found}")

    def _ask_baseline(self, cases: list[Case]) -> None:
        state, answers = self._kept_state(self._baseline, cases[0]), self.answers["semble"]
        file = state / "answers.json"
        saved = json.loads(file.read_bytes()) if file.exists() else {}
        for case in cases if self._arguments.reuse_baseline else ():
            if case.key() in saved:
                answers[case] = Answer([Place(*hit) for hit in saved[case.key()]])
        if pending := [case for case in cases if case not in answers]:
            self._ask(self._baseline, ["semble"], pending, state)
            corpus.write_json(file, saved | {case.key(): answers[case].hits for case in pending})

    def _ask_ours(self, server: Server, columns: list[str], cases: list[Case]) -> None:
        kept = nullcontext(self._kept_state(server, cases[0]))
        with kept if self._arguments.reuse_index else servers.scratch(self._arguments.work) as state:
            self._ask(server, columns, cases, state)

    def _kept_state(self, server: Server, case: Case) -> Path:
        built = server.model and max(file.stat().st_mtime_ns for file in server.model.iterdir())
        key = hashlib.sha256(f"{case.folder} {server.model} {built} {version('semble')}".encode()).hexdigest()[:16]
        return (
            self._arguments.work
            / ("semble" if server == self._baseline else "fc-lsp")
            / f"{case.repository.name}-{key}"
        )

    def _ask(self, server: Server, columns: list[str], cases: list[Case], state: Path) -> None:
        folder, client = cases[0].folder, None
        with ExitStack() as stack:
            for ready, changed in self._staging(cases):
                if client:
                    servers.announce_changes(client, (folder / path for path in changed))
                client = client or stack.enter_context(server.serving(folder, state))
                for column, case in product(columns, ready):
                    self.answers[column][case] = (
                        _deep_answer(client, case)
                        if column == "deep"
                        else _answer(client, case, refine=column == "fc-lsp")
                    )


def _answer(client: Client, case: Case, refine: bool) -> Answer:
    """A query that is refused counts as a miss."""
    start = time.perf_counter()
    try:
        result = client.request(*case.request(refine))
    except RpcError as error:
        if error.code != _INVALID_PARAMS:
            raise
        corpus.log(f"{case.repository.name}: refused: {error.message}")
        return Answer([])
    seconds = time.perf_counter() - start
    if not result["complete"]:
        raise RuntimeError(f"An answer in {case.folder} is incomplete: {result['notices']}")
    return Answer(case.counted(servers.places(result)), [each["code"] for each in result.get("notices", ())], seconds)


def _deep_answer(client: Client, case: Case) -> Answer:
    """A failure counts with the local hits that the user would get."""
    client.request("workspace/executeCommand", {"command": "fc.allowRemote", "arguments": []})
    method, params = case.request(refine=True)
    start, seen = time.perf_counter(), len(client.notifications)
    result = client.request(method, params | {"mode": "hybrid", "workDoneToken": case.key()})
    steps = (params["value"].get("message", "") for name, params in client.notifications[seen:] if name == "$/progress")
    turns = sum(step.startswith(("Turn", "Asking")) for step in steps)
    return Answer(
        servers.places(result), [each["code"] for each in result["notices"]], time.perf_counter() - start, turns
    )


def _print_deep_searches(answers: Sequence[Answer]) -> None:
    notices = Counter(code for answer in answers for code in answer.notices)
    rows = [
        ["Searches", len(answers)],
        ["Median turns", median(answer.turns for answer in answers)],
        ["Median seconds", report.figure(median(answer.seconds or 0 for answer in answers))],
        *([f"`{code}`", count] for code, count in notices.most_common()),
    ]
    report.print_table("Deep search", ["", "Value"], rows)


def _describe(places: Sequence[Place]) -> str:
    return ", ".join(f"{path}:{start}-{end}" if start else path for path, start, end in places) or "nothing"
