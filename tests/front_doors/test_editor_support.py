"""What the server does for the editors' lists and messages. The editors themselves are in `tests/editors`."""

import os
import re
import shutil
import subprocess
import threading

import pytest

from tests.support.sandbox import codes, eventually
from tests.support.shop import SHOP
from tests.support.windsurf import Windsurf, answer

PLUGIN = {
    "experimental": {"fc": {"rows": True, "commands": {"fc.allowRemote": ":Allow"}}},
    "window": {"showMessage": {}},
}
HELIX = {"name": "helix"}
UNTITLED = {"uri": "untitled:Untitled-1", "languageId": "python", "version": 1}


@pytest.fixture
def service(box):
    with Windsurf() as windsurf:
        box.env |= windsurf.env
        windsurf.script(answer(("src/net/socket.js", 1, 2)))
        yield windsurf


def test_rows_have_the_title_and_the_marked_line(box):
    long_line = f"\tcall({'argument, ' * 30}'é😀\x1b', zeppelin, {'argument, ' * 10})\n"
    editor = box.serve(SHOP | {"a.py": long_line}, capabilities=PLUGIN)
    first = editor.search("total_price")["hits"][0]["row"]
    assert first == {"title": "Invoice.total_price", "code": ["def ", "total_price", "(self, tax_rate):"]}
    row = editor.search("zeppelin")["hits"][0]["row"]
    assert row["title"] == "" and row["code"][1] == "zeppelin"
    assert row["code"][0].endswith("'é😀�', ") and len(row["code"][0]) < 30

    groups = [hit["row"]["group"] for hit in editor.request("fc/uses", {"name": "Invoice", "wait": True})["hits"]]
    assert groups == ["Definitions", "Calls", "References", "Imports", "Imports"]
    assert "row" not in box.serve().search("total_price")["hits"][0]


def test_an_untitled_document_is_searched_and_never_sent(box, service):
    editor = box.serve(SHOP)
    text = "#!/usr/bin/env python\ndef idle_zeppelin(): pass\n"
    editor.notify("textDocument/didOpen", {"textDocument": UNTITLED | {"text": text}})
    hit = editor.search("idle_zeppelin")["hits"][0]
    assert (hit["location"]["uri"], hit["selectionRange"]["start"]["line"]) == (UNTITLED["uri"], 1)
    assert editor.request("fc/status", {"uri": UNTITLED["uri"]})["file"]["indexed"]

    editor.execute("fc.allowRemote")
    assert "remote" in [hit["source"] for hit in editor.search("idle", mode="hybrid")["hits"]]
    assert not re.search("zeppelin|ntitled", repr(service.requests))

    editor.notify("textDocument/didClose", {"textDocument": UNTITLED})
    assert UNTITLED["uri"] not in editor.paths("idle_zeppelin")


def test_a_remedy_is_something_that_the_user_can_run(box, service):
    def remedy(**params):
        return box.serve(SHOP, **params).search("idle", mode="hybrid")["notices"][-1]["message"]

    assert remedy(capabilities={"experimental": PLUGIN["experimental"]}).endswith("Run `:Allow`.")
    assert remedy(clientInfo=HELIX).endswith("Run `:lsp-workspace-command fc.allowRemote`.")

    folders = box.env["PATH"].split(os.pathsep)
    box.env["PATH"] = os.pathsep.join(each for each in folders if not shutil.which("fc-lsp", path=each))
    subprocess.run(re.search("`(.+?)`", remedy())[1], shell=True, env=box.env, cwd=box.root, check=True)
    assert box.serve().request("fc/status", {})["remote"]["allowedFolders"]


def test_consent_is_asked_for_on_request(box, service):
    answers = [{"title": "Not now"}, {"title": "Allow"}]
    editor = box.serve(SHOP, capabilities=PLUGIN, handlers={"window/showMessageRequest": lambda _: answers.pop(0)})
    outcomes = [editor.request("fc/consent", {})["message"] for _ in range(3)]
    assert outcomes == ["Deep search is not allowed here.", *["Deep search is allowed here."] * 2]
    assert service.requests == []


def test_consent_counts_after_its_search_was_cancelled(box, service):
    is_asked, may_answer = threading.Event(), threading.Event()

    def allow_late(_):
        is_asked.set()
        return may_answer.wait(30) and {"title": "Allow"}

    editor = box.serve(SHOP, capabilities=PLUGIN, handlers={"window/showMessageRequest": allow_late})
    editor.send("fc/search", {"query": "idle", "mode": "hybrid", "workDoneToken": "deep"})
    assert is_asked.wait(30)
    editor.notify("window/workDoneProgress/cancel", {"token": "deep"})
    may_answer.set()
    eventually(lambda: editor.request("fc/status", {})["remote"]["allowedFolders"])
    assert service.requests == []
    assert codes(editor.search("idle", mode="hybrid")) == []


def test_helix_gets_the_refined_order_once_that_is_quick(box, refiner):
    box.env["FC_LSP_REFINE_MODEL"] = str(refiner)
    editor = box.serve(SHOP, clientInfo=HELIX)

    def places(query, refine):
        return [hit["location"] for hit in editor.search(query, refine=refine)["hits"]]

    queries = ["close the user session", "retry the order total", "send the bill price", "total price of an invoice"]
    query = next(each for each in queries if places(each, True) != places(each, False))
    expected = places(query, True)
    eventually(lambda: [each["location"] for each in editor.request("workspace/symbol", {"query": query})] == expected)


@pytest.mark.parametrize(
    ("files", "expected"),
    [({}, ""), ({"services/.helix/config.toml": ""}, "services"), ({".gitignore": "web/\n"}, "services/web")],
)
def test_helix_gets_the_repository_for_a_folder_in_it(box, files, expected):
    box.write(files | {"services/web/go.mod": "module web\n"})
    box.git("init")
    status = box.serve(folders=[box.root / "services/web"], clientInfo=HELIX).request("fc/status", {})
    assert [folder["path"] for folder in status["folders"]] == [str(box.root / expected)]
