"""Deep search through LSP: its own cost beside a service that answers at once, or with --live its worth.

--live sends the benchmark's public repositories to the provider that you have set up.
"""

import argparse
import re
import statistics
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks import model
from benchmarks.harness import servers
from benchmarks.harness.client import Client
from benchmarks.harness.metrics import ndcg, paired_difference, recall, top1
from benchmarks.harness.report import figure, print_table
from benchmarks.sets import corpus
from benchmarks.sets.corpus import Corpus, Query
from fc_lsp.deep.providers.windsurf.turnstile import COOLDOWN_SECONDS
from tests.support import windsurf as wire

_MODES = ("local", "remote", "hybrid")
_ABSENT = r"def\s+\w*(zzqx|qqzx)"


class Trial(NamedTuple):
    query: Query
    result: dict[str, Any]
    seconds: float
    first_hits_seconds: float

    @property
    def fell_back(self) -> bool:
        return all(hit["source"] == "local" for hit in self.result["hits"])


@contextmanager
def consenting(server: servers.Server, folder: Path) -> Iterator[Client]:
    """A ready server whose consent lives in a scratch home."""
    with servers.scratch() as state, server.serving(folder, state) as client:
        client.request("workspace/executeCommand", {"command": "fc.allowRemote", "arguments": []})
        yield client


def trial(client: Client, query: Query, mode: str) -> Trial:
    token, seen = f"{mode} {query.text}", len(client.notifications)

    def has_hits() -> bool:
        partial = (params for name, params in client.notifications[seen:] if name == "$/progress")
        return request in client.responses or any(params["token"] == token for params in partial)

    started = time.perf_counter()
    request = client.send("fc/search", {"query": query.text, "mode": mode, "partialResultToken": token})
    client.wait_until(has_hits)
    first_hits = time.perf_counter()
    result = client.result(request)
    return Trial(query, result, time.perf_counter() - started, first_hits - started)


def three_turns(query: str, paths: Sequence[str]) -> list[wire.Reply]:
    """What a model might ask for: 14 commands, six of them searches, one of which must read every file."""
    words = sorted(re.findall(r"[A-Za-z]+", query), key=len, reverse=True)
    first, second = words[0], words[len(words) // 2]
    top = paths[0].partition("/")[0]
    return [
        wire.explore(
            wire.rg(f"(?i){first}.*{second}"),
            wire.rg(rf"(class|module|def)\s+\w*{first}"),
            wire.rg(f"{first}|{second}", exclude=["test"]),
            wire.glob(f"**/*{first.lower()}*"),
            wire.tree(top, levels=2),
        ),
        wire.explore(wire.rg(_ABSENT), wire.rg(second, top), wire.ls(top), *map(wire.readfile, paths[:2])),
        wire.explore(wire.rg(rf"\b{first}\b", include=[f"*{Path(paths[0]).suffix}"]), *map(wire.readfile, paths[2:5])),
        wire.answer(*((path, 1, 1) for path in paths[:3])),
    ]


def time_searches(client: Client, service: wire.Windsurf, queries: Sequence[Query]) -> None:
    local, hybrid = [], []
    for query in queries:
        # Asked once before either is timed, so that neither pays for what the other then finds warm.
        paths = [place.path for place in servers.search(client, query.text)]
        local.append(trial(client, query, "local"))
        service.script(*three_turns(query.text, paths))
        hybrid.append(_succeeded(trial(client, query, "hybrid")))
    remembered = [_succeeded(trial(client, query, "hybrid")) for query in queries]
    rows = {
        "Local search": [each.seconds for each in local],
        "Deep search: first local hits": [each.first_hits_seconds for each in hybrid],
        "Deep search: three tool turns and the answer": [each.seconds for each in hybrid],
        "The same query again, from memory": [each.seconds for each in remembered],
    }
    print_table(
        f"{len(queries)} queries, with a service that answers at once",
        ["Milliseconds", "Median", "Slowest", "First"],
        [[name, *_milliseconds(statistics.median(row), max(row), row[0])] for name, row in rows.items()],
    )


def time_tools(client: Client, service: wire.Windsurf, path: str, repeats: int) -> None:
    commands = {
        "A refused command: the turn alone": {"type": "none"},
        "`readfile`": wire.readfile(path),
        "`ls`": wire.ls(long_format=True),
        "`tree`, 3 levels": wire.tree(levels=3),
        "`glob` that matches nothing": wire.glob("**/*zzqx*"),
        "`rg` that fills its 50 lines": wire.rg("return"),
        "`rg` that matches nothing": wire.rg(_ABSENT),
    }
    rows = []
    for name, command in commands.items():
        first, again = [], []
        for repeat in range(repeats):
            service.script(wire.explore(command), wire.explore(command), wire.answer((path, 1, 1)))
            _succeeded(trial(client, Query(f"{name} {repeat}", "tool", ()), "remote"))
            arrivals = [request.arrived for request in service.streams]
            first.append(arrivals[1] - arrivals[0])
            again.append(arrivals[2] - arrivals[1])
        rows.append([name, *_milliseconds(statistics.median(first), statistics.median(again))])
    print_table("One turn with one command, as the service sees it", ["Median milliseconds", "First", "Again"], rows)


def run_instant(server: servers.Server, data: Corpus, count: int) -> None:
    for repository in data.repositories:
        queries = data.labelled_queries(repository)[:count]
        print(f"## {repository.name}\n")
        with (
            wire.Windsurf() as service,
            consenting(server._replace(variables=tuple(service.env.items())), data.checkout(repository)) as client,
        ):
            time_searches(client, service, queries)
            time_tools(client, service, servers.search(client, queries[0].text)[0].path, min(count, 5))


def run_live(server: servers.Server, data: Corpus, count: int, cooldown: float) -> None:
    server = servers.with_own_provider(server)
    trials: dict[str, list[Trial]] = {mode: [] for mode in _MODES}
    for repository in data.repositories:
        with consenting(server, data.source_folder(repository)) as client:
            for query in data.labelled_queries(repository)[:count]:
                # Capacity runs out over a series, so the remote modes take turns to go first.
                for mode in _MODES[:: 1 if len(trials["local"]) % 2 else -1]:
                    trials[mode].append(trial(client, query, mode))
                    time.sleep(0 if mode == "local" else cooldown)
                corpus.log(f"{len(trials['local'])} queries done")
    _print_comparison(trials)


def _print_comparison(trials: Mapping[str, Sequence[Trial]]) -> None:
    def scores(mode: str, score: Any = ndcg) -> list[float]:
        return [score(servers.places(each.result), each.query.targets) for each in trials[mode]]

    rows, causes = [], Counter[tuple[str, str]]()
    for mode, runs in trials.items():
        succeeded = [mode == "local" or not each.fell_back for each in runs]
        earned = [score * success for score, success in zip(scores(mode), succeeded, strict=True)]
        means = (statistics.mean(row) for row in (earned, scores(mode), scores(mode, recall), scores(mode, top1)))
        median = statistics.median(each.seconds for each in runs)
        gain = paired_difference(scores(mode), scores("local"))
        rows.append(
            [mode, f"{statistics.mean(succeeded):.0%}", *_milliseconds(median), *map("{:.3f}".format, means), gain]
        )
        failed = (each for each, success in zip(runs, succeeded, strict=True) if not success)
        causes.update((mode, notice["code"]) for each in failed for notice in each.result["notices"][-1:])
    header = ["Mode", "Success", "Median ms", "NDCG@10, a fallback as 0", "NDCG@10 as returned", "Recall@10", "Top-1"]
    print_table(f"{len(trials['local'])} queries", [*header, "NDCG@10 as returned, less local's"], rows)
    if causes:
        print_table("Fallbacks", ["Mode", "Notice", "Count"], [[*cause, count] for cause, count in causes.items()])


def _succeeded(done: Trial) -> Trial:
    if done.fell_back:
        raise RuntimeError(f"The search fell back: {done.result['notices']}")
    return done


def _milliseconds(*seconds: float) -> list[str]:
    return [figure(1000 * value) for value in seconds]


def _arguments() -> argparse.Namespace:
    parser = corpus.argument_parser(__doc__)
    parser.add_argument("--live", action="store_true", help="compare local, remote and hybrid on the real service")
    parser.add_argument("--queries", type=int, default=20, help="for each repository; default %(default)s")
    parser.add_argument(
        "--cooldown", type=float, default=COOLDOWN_SECONDS + 5, help="seconds after each live search ends (%(default)s)"
    )
    parser.set_defaults(only=None)
    arguments = parser.parse_args()
    arguments.only = arguments.only or (["fastapi", "axios"] if arguments.live else ["rails"])
    return arguments


def main() -> None:
    arguments = _arguments()
    data = corpus.from_arguments(arguments)
    server = servers.fc_lsp(model.resolve(arguments))
    if arguments.live:
        run_live(server, data, arguments.queries, arguments.cooldown)
    else:
        run_instant(server, data, arguments.queries)


if __name__ == "__main__":
    main()
