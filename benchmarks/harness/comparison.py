"""Put the same requests to each server, and compare the scores of their answers."""

import argparse
import hashlib
import json
import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from importlib.metadata import version
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from benchmarks import model
from benchmarks.harness import report, servers
from benchmarks.harness.metrics import Place, paired_difference
from benchmarks.harness.servers import Server
from benchmarks.sets import corpus
from benchmarks.sets.corpus import Query, Repository, grouped

Score = Callable[[Sequence[Place], Sequence[Place]], float]
_SERVERS = ("semble", "fc-lsp", "no-model")


class Case(NamedTuple):
    """A search for the query's text or, given an `origin`, a request for the code related to it."""

    repository: Repository
    folder: Path
    query: Query
    origin: Place | None = None

    def request(self) -> str:
        if self.origin:
            return json.dumps(["fc/related", servers.cursor_at(self.folder / self.origin.path, self.origin.start)])
        return json.dumps(["fc/search", {"query": self.query.text}])

    def counted(self, hits: Iterable[Place]) -> list[Place]:
        """History cannot say which other parts of the origin's own file are related, so those are left out."""
        return [hit for hit in hits if not self.origin or hit.path != self.origin.path]


Row = tuple[str, Sequence[Case], Score]


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = corpus.argument_parser(description)
    parser.add_argument("--servers", nargs="+", choices=_SERVERS, default=_SERVERS, help="the columns; default all")
    parser.add_argument("--reuse-baseline", action="store_true", help="take Semble's saved answers where there are any")
    parser.add_argument("--reuse-index", action="store_true", help="keep fc-lsp's index caches from run to run")
    parser.add_argument("--misses", action="store_true", help="also list the queries that score nothing")
    return parser


class Comparison:
    """Every chosen server's hits for every case."""

    def __init__(self, arguments: argparse.Namespace, cases: Iterable[Case]) -> None:
        self._arguments = arguments
        folder = model.resolve(arguments)
        known = dict(zip(_SERVERS, [servers.semble(folder), servers.fc_lsp(folder), servers.fc_lsp(None)], strict=True))
        self._baseline, self._ours = known["semble"], known["fc-lsp"]
        self._hits: dict[Server, dict[Case, list[Place]]] = {known[name]: {} for name in arguments.servers}
        workspaces = list(grouped(cases, lambda case: case.folder).values())
        for server, hits in self._hits.items():
            corpus.log(f"{server.name}: {len(workspaces)} workspaces")
            with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
                for answers in pool.map(self._ask, [server] * len(workspaces), workspaces):
                    hits.update(answers)
        print(f"Semble {version('semble')}, with the model `{folder.name}`.\n")

    def print_table(self, title: str, rows: Iterable[Row]) -> None:
        paired = self._baseline in self._hits and self._ours in self._hits
        header = ["", "Queries", *(server.name for server in self._hits), *["Gain over Semble [95% interval]"] * paired]
        table = []
        for label, cases, score in rows:
            if cases:
                scores = {
                    server: [score(hits[case], case.query.targets) for case in cases]
                    for server, hits in self._hits.items()
                }
                gain = [paired_difference(scores[self._ours], scores[self._baseline])] if paired else []
                table.append([label, len(cases), *(f"{fmean(column):.3f}" for column in scores.values()), *gain])
        report.print_table(title, header, table)

    def print_misses(self, cases: Iterable[Case], score: Score) -> None:
        if not self._arguments.misses:
            return
        hits = self._hits.get(self._ours) or next(iter(self._hits.values()))
        for case in cases:
            if not score(hits[case], case.query.targets):
                wanted, found = _describe(case.query.targets[:2]), _describe(hits[case][:2])
                print(f"- {case.repository.name}, {case.query.kind}: `{case.query.text}` wants {wanted}; got {found}")

    def _ask(self, server: Server, cases: list[Case]) -> dict[Case, list[Place]]:
        folder, work, is_baseline = cases[0].folder, self._arguments.work, server == self._baseline
        built = server.model and max(file.stat().st_mtime_ns for file in server.model.iterdir())
        key = hashlib.sha256(f"{folder} {server.model} {built} {version('semble')}".encode()).hexdigest()[:16]
        kept = work / ("semble" if is_baseline else "fc-lsp") / f"{cases[0].repository.name}-{key}"
        saved = kept / "answers.json"
        answers = json.loads(saved.read_bytes()) if is_baseline and saved.exists() else {}
        requests = dict.fromkeys(case.request() for case in cases)
        if pending := [one for one in requests if not (self._arguments.reuse_baseline and one in answers)]:
            storage = nullcontext(kept) if is_baseline or self._arguments.reuse_index else servers.scratch(work)
            with storage as state, server.serving(folder, state) as client:
                answers |= {request: servers.places(client.request(*json.loads(request))) for request in pending}
            if is_baseline:
                corpus.write_json(saved, answers)
        return {case: case.counted(Place(*hit) for hit in answers[case.request()]) for case in cases}


def _describe(places: Sequence[Place]) -> str:
    return ", ".join(f"{path}:{start}-{end}" if start else path for path, start, end in places) or "nothing"
