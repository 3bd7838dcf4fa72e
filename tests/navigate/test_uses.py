import re
from pathlib import Path

import pytest

from benchmarks.harness.client import RpcError
from benchmarks.sets.calls import python_calls
from fc_lsp import navigate
from tests.support.sandbox import Sandbox, codes, write_files
from tests.support.shop import SHOP

# Each line that holds `ship` follows the use that it should be marked as, and a bar.
MARKED = {
    "a.py": '''
import|from post import (
import|    ship,
      |)
definition|def ship(order):
text|    """Calls ship(order)
text|    or ship again."""
call|    print(f"{ship(order)!r} done", 'it\\'s')
text|    print(f"{{ship(order)}}")  # ship(order)
reference|    retry(ship, "ship(order)")
call|    return order.ship (1)
reference|@ship
      |def other():
definition|    def ship(): pass
      |    match order:
reference|        case ship(): pass
''',
    "a.ts": """
import|import { ship } from "./post";
import|import "./ship";
      |interface Port {
definition|  ship(order: Order): void;
      |}
      |function run() {
      |  const quote = /["'`]/;
call|  ship<Map<string, { a: 1; b: 2 }>>(order);
call|  port?.ship?.(order);
call|  log(`sent ${[1].map((n) => `${ship({ n })}`)}`);
text|  log(`ship(${order}) and
text|    ship(again)`);
text|  /* ship(order) */
call|  return new ship;
reference|  const { ship: alias } = port;
definition|  return { async ship(order) { return 1; } };
      |}
""",
    "a.tsx": """
call|const a = <p>Don't {ship(order)}</p>;
text|const b = <p>We ship (soon)</p>;
""",
    "a.vue": """
text|<template><a @click="ship(1)">it's here</a></template>
      |<script setup>
call|await ship(1)
      |</script>
text|<style>.ship { color: red }</style>
""",
    "a.go": """
      |package a
definition|func (p *Port) ship(n int) {
call|\tgo p.ship(n)
reference|\tf := p.ship
text|\ts := `ship(1)`
      |}
""",
    "a.rs": """
import|use crate::post::ship;
      |fn run<'a>(name: &'a str) {
call|    ship::<u8>(name);
call|    ship!(name, '"');
text|    let s = r#"say "ship(1)""#;
      |}
""",
    "a.rb": """
      |class Port
definition|  def ship(order)
call|    order.ship
call|    ship order, fast: true
reference|    retry_with :ship
reference|    @ship = 1
call|    puts "a #{ship} b"
      |    puts <<~TEXT
text|      ship(order) isn't code
      |    TEXT
call|    ship
      |  end
      |end
""",
    "A.java": """
      |class A {
definition|  void ship(int n) {
call|    this.<T>ship(n);
reference|    orders.forEach(this::ship);
      |  }
      |}
""",
    "a.c": """
import|#include "ship.h"
definition|int ship(int n);
      |int main(void) {
call|  return ship(1);
      |}
""",
    "a.php": """
text|<p>ship(it), won't you</p>
      |<?php
call|$port->ship($order);
text|# ship($order)
""",
    "a.sh": """
call|if ship "$1"; then
call|  echo "$(ship)"
text|  echo "ship"
      |fi
""",
    "a.clj": "\ncall|(ship order)\nreference|(map ship orders)\ntext|; (ship)\n",
    "a.yaml": "\ntext|ship: ship(1)\n",
    "a.html": "\ntext|<b>{{ ship(1) }}</b>\n",
    "a.md": "\ntext|# ship\n",
}
AWKWARD = {
    "bom.py": "\ufeffsend_mail()\r\nx = 1\r\nsend_mail\r\n",
    "wide.txt": "see send_mail\n".encode("utf-16"),
    "dash.md": "first—send_mail—then\n“send_mail”\nresend_mail send_mails Send_mail sendMail éSend_mail ésend_mail\n",
    "chinese.py": "# " + "这是一段很长的注释" * 12 + "，send_mail，结束\n",
    "long.js": "const a = [" + "1, " * 200 + "send_mail];\nlet _ = $el.valid, b = 'btn-primary';\n",
    "locales/de.json": '{"send_mail": "Senden"}\n',
    "tail.rb": "x = 1\nsend_mail if valid?",
    "huge.py": "a_" * 90 + "z = 1\n",
}


@pytest.fixture(scope="module")
def server(tmp_path_factory, model, grammars):
    sandbox = Sandbox(tmp_path_factory.mktemp("uses").resolve(), model, grammars)
    yield sandbox.serve(AWKWARD | {path: re.sub(r"\n *\w*\|", "\n", text)[1:] for path, text in MARKED.items()})
    sandbox.close()


def uses(editor, name, **params):
    return editor.request("fc/uses", {"name": name, "wait": True} | params)


def places(result):
    return [(hit["path"], hit["startLine"]) for hit in result["hits"]]


@pytest.mark.parametrize("path", MARKED)
def test_each_line_is_marked_with_its_use(server, path):
    lines = [line.split("|", 1) for line in MARKED[path].strip("\n").split("\n")]
    hits = sorted(uses(server, "ship", include=[path])["hits"], key=lambda hit: hit["startLine"])
    assert [[hit["use"], hit["line"]] for hit in hits] == [line for line in lines if "ship" in line[1]]


@pytest.mark.parametrize("name", ["send_mail", "_", "$el", "valid?", "valid", "btn-primary", "1", "a_" * 90 + "z"])
def test_every_line_with_the_whole_word_is_found(server, name):
    whole_word = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
    expected = {
        (path, number)
        for path in (*AWKWARD, *MARKED)
        for number, line in enumerate(
            (server.root / path).read_text("utf-16" if path == "wide.txt" else "utf-8").split("\n"), 1
        )
        if whole_word.search(line)
    }
    result = uses(server, name)
    assert set(places(result)) == expected != set()
    assert result["total"] == len(result["hits"]) == len(expected)


def test_calls_agree_with_pythons_own_parser(box):
    files = {file.name: file.read_bytes() for file in sorted(Path(navigate.__file__).parent.rglob("*.py"))}
    editor = box.serve(files)
    truth = set(python_calls(box.root, list(files)))
    found = {
        (name, hit["path"], hit["startLine"])
        for name in {call.name for call in truth}
        for hit in uses(editor, name)["hits"]
        if hit["use"] == "call"
    }
    assert len(found & truth) >= 0.98 * max(len(found), len(truth)) > 300


def test_definitions_come_first_and_tests_last(shop):
    result = uses(shop, "Invoice")
    assert [(hit["path"], hit["use"], hit["title"]) for hit in result["hits"]] == [
        ("src/billing/invoice.py", "definition", "Invoice"),
        ("src/billing/refund.py", "reference", "refund_amount"),
        ("src/billing/refund.py", "import", "refund.py"),
        ("tests/test_invoice.py", "call", "test_total_price_adds_tax"),
        ("tests/test_invoice.py", "import", "test_invoice.py"),
    ]
    for limit in range(1, 5):
        page = uses(shop, "Invoice", limit=limit)
        assert (page["hits"], page["total"]) == (result["hits"][:limit], 5)


def test_every_way_of_asking_gives_the_same(shop):
    expected = uses(shop, "total_price")
    for query in (
        "uses:total_price",
        "who calls total_price?",
        "Where is `total_price()` used",
        "callers of total_price",
    ):
        assert shop.search(query) == expected
    cursor = {"textDocument": {"uri": shop.uri("src/billing/refund.py")}, "position": {"line": 7, "character": 30}}
    assert shop.request("fc/uses", cursor | {"wait": True}) == expected
    locations = [hit["location"] for hit in expected["hits"]]
    assert shop.execute("fc.uses", "total_price") == shop.execute("fc.uses", cursor) == locations
    assert [each["location"] for each in shop.request("workspace/symbol", {"query": "uses:total_price"})] == locations
    assert places(shop.search("uses:total_price path:tests")) == [("tests/test_invoice.py", 5)]


def test_a_question_that_names_no_code_is_searched(shop):
    assert shop.search("where is retrying used")["hits"][0]["path"] == "src/net/retry.go"
    assert shop.search("uses:retrying")["total"] == 0


def test_the_likely_uses_of_a_method_come_first(box):
    editor = box.serve(
        {
            "a_door.py": "class Door:\n  def close(self):\n    pass\n\n  def slam(self):\n    self.close()\n",
            "b_house.py": "def leave(door):\n    door.close()\n",
            "pool.py": "def drain(log, web_socket):\n    log.close()\n    web_socket.close()\n",
            "sockets.py": "class WebSocket:\n    def close(self):\n        pass\n",
        }
    )
    for name in ("WebSocket.close", "net::WebSocket::close", "WebSocket#close"):
        result = uses(editor, name)
        assert places(result)[:3] == [("sockets.py", 2), ("pool.py", 3), ("pool.py", 2)]
        assert (result["total"], codes(result)) == (6, ["FC_USES_BY_NAME"])
    assert places(uses(editor, "Door.close"))[:3] == [("a_door.py", 2), ("a_door.py", 6), ("b_house.py", 2)]


def test_uses_follow_unsaved_text_and_the_disk(box):
    editor = box.serve(SHOP)
    editor.open("src/billing/refund.py", "# 🙂 gone\n\nprint('🙂', total_price(1))\n")
    (box.root / "tests/test_invoice.py").unlink()
    box.write({"jobs.yaml": "run: total_price\n"})
    cursor = {"textDocument": {"uri": editor.uri("src/billing/refund.py")}, "position": {"line": 2, "character": 12}}
    result = editor.request("fc/uses", cursor | {"wait": True})
    assert places(result) == [("src/billing/invoice.py", 10), ("src/billing/refund.py", 3), ("jobs.yaml", 1)]
    assert result["hits"][1]["matches"] == [[12, 23]]


def test_a_folder_inside_another_gives_no_line_twice(box):
    box.write(SHOP)
    assert uses(box.serve(folders=[box.root, box.root / "src"]), "total_price")["total"] == 3


def test_text_that_never_closes_is_no_trouble(box):
    files = {"a.js": "ship(1)\n" + "`${\n" * 5000 + "ship(2)\n", "b.c": "/*\n" * 50_000 + "ship(3)\n"}
    assert [hit["use"] for hit in uses(box.serve(files), "ship")["hits"]] == ["call", "call", "text"]


@pytest.mark.parametrize(
    ("params", "cause"),
    [
        ({}, "`name`"),
        ({"name": " "}, "not a name"),
        ({"name": "two words"}, "use search"),
        ({"name": "a" * 5000}, "longer than"),
        ({"name": "a", "limit": 10**9}, "limit"),
        ({"textDocument": {"uri": "README.md"}, "position": {"line": 1, "character": 0}}, "no name at the cursor"),
        ({"textDocument": {"uri": "README.md"}, "position": {"line": 99, "character": 0}}, "no line 100"),
    ],
)
def test_bad_params_name_their_cause(shop, params, cause):
    if "textDocument" in params:
        params = params | {"textDocument": {"uri": shop.uri(params["textDocument"]["uri"])}}
    with pytest.raises(RpcError, match=cause):
        shop.request("fc/uses", params)


def test_the_command_takes_several_folders_and_says_what_it_cut(box):
    box.write(SHOP)
    library = write_files(box.home / "library", {"report.py": "def report(bill):\n    return bill.total_price(0)\n"})
    lines = box.run("uses", "total_price", ".", "--limit", "9", library).stdout.splitlines()
    assert lines[:3] == [
        "4 uses:",
        "src/billing/invoice.py",
        "  10 definition of Invoice.total_price: def total_price(self, tax_rate):",
    ]
    assert lines[lines.index(str(library / "report.py")) + 1] == "  2 call in report: return bill.total_price(0)"
    assert box.run("uses", "total_price", "-n", "1").stdout.splitlines()[-1] == "Cut: 2 more."
    hits = box.run_json("search", "total price of a bill", ".", library)["hits"]
    assert {"library/report.py", "project/src/billing/invoice.py"} <= {hit["shownPath"] for hit in hits}
    assert box.run("uses", "zzqqxx").returncode == 1
