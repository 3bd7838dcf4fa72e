"""The benchmark harness: its measures, its data and its LSP client."""

import json
import math
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import pytest

from benchmarks.harness import metrics, quick
from benchmarks.harness.client import Client, RpcError, ServerGoneError
from benchmarks.harness.metrics import Place
from benchmarks.sets import corpus, definitions, mining, typed_sets
from benchmarks.sets.corpus import Corpus, Query, Repository
from tests.support.sandbox import write_files

SCRIPTED_SERVER = """
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

server = LanguageServer("scripted", "0")

@server.feature("fc/status")
def status(params):
    server.protocol.notify("fc/statusChanged", {"state": "ready"})
    return {"state": "indexing"}

@server.feature("ask")
async def ask(params):
    return await server.protocol.send_request_async("question", {"number": 20})

@server.feature("fail")
def fail(params):
    raise JsonRpcException("out of tea", 418)

server.start_io()
"""

LEDGER = """\
class Ledger:
    def settle_overdue_invoices(self, account):
        if not account:
            raise ValueError(f"cannot settle the account {account} twice")
        return "all invoices are settled", "привет"

    def shared_name(self):
        return "this text is there twice", "this text is there twice"
"""


def test_ndcg_takes_each_target_at_its_first_overlapping_hit() -> None:
    hits = [Place("a.py", 1, 9), Place("a.py", 10, 20), Place("b.py", 1, 5), Place("b.py", 6, 9)]
    targets = [Place("src/a.py", 20, 30), Place("src/b.py")]
    assert metrics.ndcg(hits, targets) == pytest.approx((1 / math.log2(3) + 1 / 2) / (1 + 1 / math.log2(3)))
    assert metrics.ndcg([Place("other.py", 1, 2)] * 10 + hits, targets) == 0


def test_paths_match_by_whole_components_and_exactly_where_asked() -> None:
    hit = [Place("util.py", 1, 2)]
    assert metrics.top1(hit, [Place("src/util.py")]) == 1
    assert metrics.top1(hit, [Place("src/myutil.py")]) == 0
    assert metrics.exact_top1(hit, [Place("src/util.py")]) == 0


@pytest.mark.parametrize(("line", "met"), [(10, 0), (11, 1), (50, 1), (51, 0)])
def test_the_reader_stops_after_a_hundred_lines(line: int, met: int) -> None:
    hits = [Place("a.py", 1, 60), Place("b.py", 11, 90), Place("b.py", 1, 10)]
    assert metrics.lines_met(hits, [Place("b.py", line, line)]) == met


def test_the_interval_is_paired() -> None:
    theirs = [number / 100 for number in range(90)]
    assert metrics.paired_difference([score + 0.01 for score in theirs], theirs) == pytest.approx((0.01,) * 3)
    noise = metrics.paired_difference(theirs[::-1], theirs)
    assert noise.low < 0 < noise.high


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.py", "class Pool:\n  def drain(self):\n    def inner(): ...", ["Pool", "Pool.drain", "inner"]),
        ("a.go", "package a\nfunc (p *Pool) Drain() {}", ["Pool.Drain"]),
        ("a.rs", "impl<T> Pool<T> { fn drain() {} }", ["Pool.drain"]),
        ("a.c", "int *drain(void);\nint *fill(void) { return 0; }", ["fill"]),
        ("a.ex", "defmodule Pool do\n def drain(a) when a, do: 1\nend", ["Pool", "Pool.drain"]),
        ("a.lua", "Pool.drain = function() end", ["Pool.drain"]),
    ],
)
def test_definitions_know_their_owners(path: str, text: str, expected: list[str]) -> None:
    assert [f"{found.owner}.{found.name}".lstrip(".") for found in definitions.find(path, text)] == expected


def test_typed_queries_are_seeded_and_have_one_answer(tmp_path: Path) -> None:
    write_files(
        tmp_path, {"src/ledger.py": LEDGER, "tests/test_books.py": "def sharedName(): ...\ndef only_tested(): ..."}
    )
    queries = typed_sets.build(tmp_path)
    texts = {kind: {one.text for one in own} for kind, own in corpus.grouped(queries, lambda one: one.kind).items()}
    assert queries == typed_sets.build(tmp_path)
    assert texts.keys() == typed_sets.KINDS.keys()
    assert texts["identifier"] == {"Ledger", "settle_overdue_invoices"}
    assert texts["quoted literal"] == {'"all invoices are settled"'}
    assert texts["half-typed"] == {"settle overdue invo"}
    assert Query("привет", "other script", (Place("src/ledger.py", 5, 5),)) in queries
    (message,) = texts["error message"]
    assert message.startswith("cannot settle the account ") and "{" not in message


def test_quick_queries_cannot_find_their_own_docstrings(tmp_path: Path) -> None:
    write_files(tmp_path, {"a.py": 'def one():\n    """Secret\n    words."""\ndef two(): pass\n'})
    found = list(quick.copy_without_docstrings(tmp_path / "a.py", tmp_path, "b.py"))
    assert found == [("one", "Secret\nwords.", Place("b.py", 1, 1)), ("two", "", Place("b.py", 4, 4))]
    assert (tmp_path / "b.py").read_text() == "def one():\n    ...\n\ndef two(): pass\n"


def test_a_missing_repository_is_cloned_exported_and_mined(tmp_path: Path) -> None:
    origin = tmp_path / "acme" / "shop"

    def git(*arguments: str) -> str:
        command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *arguments]
        environment = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull}
        return subprocess.check_output(command, cwd=origin, env=environment, text=True).strip()

    origin.mkdir(parents=True)
    git("init")
    for subject, files in {
        "Start": {"cart.py": "a\nb\nc\n", "tax.py": "t\nu\nv\n", ".gitattributes": "tax.py export-ignore"},
        "fix(cart): round the total to whole cents (#12)": {"cart.py": "a\nb\nc\nd\ne\nf\n", "tests/a.py": "t\n"},
        "Fix a typo in the many words here": {"tax.py": "t\nu\nv\nw\nx\ny\n"},
    }.items():
        write_files(origin, files)
        git("add", "--all")
        git("commit", "--message", subject)
    shop = Repository("shop", "python", "acme/shop", git("rev-parse", "HEAD"), "")
    folders = (tmp_path / name for name in ("repos", "labels", "commits", "work"))
    data = Corpus(*folders, git_url=tmp_path.as_uri() + "/{owner}/{project}")

    assert data.commit_queries(shop) == [Query("round the total to whole cents", "commit", (Place("cart.py", 4, 6),))]
    assert (data.checkout(shop) / "tax.py").read_text() == "t\nu\nv\nw\nx\ny\n"
    (pair,) = data.mined(data.work, shop, mining.co_changes)
    assert (pair["line"], {pair["path"], *pair["others"]}) == (2, {"cart.py", "tax.py"})


def test_only_the_labels_asked_for_are_downloaded(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    span = {"path": "b.py", "start_line": 2, "end_line": 3}
    labels = json.dumps([{"query": "q", "category": "symbol", "relevant": ["a.py"], "secondary": [span]}])
    remote = write_files(tmp_path / "remote", {"flask.json": labels, "other.json": labels})
    monkeypatch.setattr(corpus, "LABELS_URL", remote.as_uri() + "/{name}.json")
    data = Corpus(labels=tmp_path / "labels")
    queries = data.labelled_queries(corpus.REPOSITORIES["flask"])
    assert queries == [Query("q", "symbol", (Place("a.py"), Place("b.py", 2, 3)))]
    assert os.listdir(data.labels) == ["flask.json"]


@pytest.fixture
def scripted_client(tmp_path: Path) -> Iterator[Client]:
    handlers = {"question": lambda params: params["number"] + 1}
    with Client([sys.executable, "-c", SCRIPTED_SERVER], handlers=handlers) as client:
        client.initialize(tmp_path)
        yield client


def test_the_client_converses_with_a_server(scripted_client: Client) -> None:
    assert scripted_client.wait_ready() == {"state": "ready"}
    assert scripted_client.request("ask", {}) == 21
    with pytest.raises(RpcError) as failure:
        scripted_client.request("fail", {})
    assert (failure.value.code, failure.value.message) == (418, "out of tea")
    with pytest.raises(TimeoutError):
        scripted_client.wait_until(lambda: scripted_client.received("never"), timeout=0.01)
    assert scripted_client.close() == 0


def test_the_client_reports_stray_output() -> None:
    with (
        Client([sys.executable, "-c", "input(); print('hello')"]) as client,
        pytest.raises(ServerGoneError, match="hello"),
    ):
        client.initialize()
