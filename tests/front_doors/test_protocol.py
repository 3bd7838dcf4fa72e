import json

import pytest
from lsprotocol import converters, types

from benchmarks.harness.client import RpcError, frame
from tests.support.sandbox import codes, write_files
from tests.support.shop import SHOP

INVALID_PARAMS = -32602
structure = converters.get_converter().structure


def test_capabilities_are_valid_and_claim_no_references(shop):
    capabilities = structure(shop.description, types.InitializeResult).capabilities
    assert capabilities.workspace_symbol_provider
    assert capabilities.references_provider is None
    assert capabilities.definition_provider is None
    assert "fc.search" in capabilities.execute_command_provider.commands


def test_a_hit_is_a_whole_definition(shop):
    result = shop.search("Invoice.total_price")
    assert result["hits"][0] == {
        "location": {
            "uri": shop.uri("src/billing/invoice.py"),
            "range": {"start": {"line": 9, "character": 0}, "end": {"line": 12, "character": 40}},
        },
        "selectionRange": {"start": {"line": 9, "character": 8}, "end": {"line": 9, "character": 19}},
        "path": "src/billing/invoice.py",
        "shownPath": "src/billing/invoice.py",
        "startLine": 10,
        "endLine": 13,
        "title": "Invoice.total_price",
        "kind": types.SymbolKind.Method,
        "line": "    def total_price(self, tax_rate):",
        "matches": [[8, 19]],
        "preview": "\n".join(SHOP["src/billing/invoice.py"].splitlines()[9:]),
        "source": "local",
    }
    assert result["complete"]
    assert result["notices"] == []


@pytest.mark.parametrize(
    ("encoding", "codec", "unit"), [("utf-8", "utf-8", 1), ("utf-16", "utf-16-le", 2), ("utf-32", "utf-32-le", 4)]
)
def test_the_matched_words_of_a_line_are_marked(box, encoding, codec, unit):
    files = {"a.js": 'send("🙂é", maxRetries, HTTPLogs, login, catalog, retry_log);\n'}
    editor = box.serve(files, capabilities={"general": {"positionEncodings": [encoding]}})

    def marked(query):
        hit = editor.search(query)["hits"][0]
        return [hit["line"].encode(codec)[start * unit : end * unit].decode(codec) for start, end in hit["matches"]]

    assert marked("retry the log") == ["Retries", "Logs", "retry", "log"]
    assert marked('"login, catalog"') == ["login, catalog"]


def test_symbols_and_commands_give_the_same_hits(shop):
    locations = [hit["location"] for hit in shop.search("retry delay")["hits"]]
    symbols = shop.request("workspace/symbol", {"query": "retry delay"})
    assert [symbol["location"] for symbol in symbols] == locations
    assert structure(symbols[0], types.SymbolInformation).name.startswith("Backoff")
    assert shop.execute("fc.search", "retry delay") == locations
    assert shop.execute("fc.search", {"query": "retry delay", "limit": 1}) == locations[:1]
    assert shop.request("workspace/symbol", {"query": ""}) == []


def test_related_code_leaves_out_the_source(shop):
    hits = shop.related("src/billing/refund.py", 6)["hits"]
    assert hits[0]["path"] == "src/billing/invoice.py"
    assert not [hit for hit in hits if hit["title"] == "refund_amount"]
    locations = [hit["location"] for hit in hits]
    assert shop.execute("fc.related", "src/billing/refund.py", 6) == locations
    assert [symbol["location"] for symbol in shop.request("workspace/symbol", {"query": "~"})] == locations


def test_code_actions_come_only_when_asked_for_and_jump(shop):
    at = {"line": 5, "character": 0}
    params = {"textDocument": {"uri": shop.uri("src/billing/refund.py")}, "range": {"start": at, "end": at}}
    for context in ({"triggerKind": 2}, {"only": ["quickfix"]}):
        assert shop.request("textDocument/codeAction", params | {"context": context}) == []
    command = structure(shop.request("textDocument/codeAction", params | {"context": {}})[0], types.Command)
    shop.execute(command.command, *command.arguments)
    method, shown = shop.server_requests[-1]
    assert method == "window/showDocument"
    assert structure(shown, types.ShowDocumentParams).uri == shop.uri("src/billing/invoice.py")


def test_a_client_gets_only_what_it_announced(box):
    box.write(SHOP | {"src/timer.rs": "struct Stopwatch {\n    ticks: u64,\n}\n"})
    announced = {
        "textDocument": {"codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}}},
        "workspace": {"symbol": {"symbolKind": {"valueSet": list(range(1, 27))}}},
    }

    def given(editor):
        at = {"line": 5, "character": 0}
        where = {"textDocument": {"uri": editor.uri("src/billing/refund.py")}, "range": {"start": at, "end": at}}
        return (
            editor.description["capabilities"]["codeActionProvider"],
            set(editor.request("textDocument/codeAction", where)[0]),
            editor.request("workspace/symbol", {"query": "Stopwatch"})[0]["kind"],
        )

    assert given(box.serve()) == (True, {"title", "command", "arguments"}, types.SymbolKind.Class)
    assert given(box.serve(capabilities=announced)) == (
        {"codeActionKinds": ["source.fc.related"]},
        {"title", "kind", "command"},
        types.SymbolKind.Struct,
    )


@pytest.mark.parametrize(
    ("query", "code"), [('"invoice that was never written"', "FC_LITERAL_NOT_FOUND"), ("&&", "FC_WEAK_MATCH")]
)
def test_a_command_shows_the_notices_of_its_query_each_time(shop, query, code):
    shop.execute("fc.search", query)
    shop.execute("fc.search", query)
    assert sum(each["message"].startswith(code) for each in shop.received("window/showMessage")) == 2


def test_the_status_comes_in_sentences_which_the_command_line_prints_too(box):
    editor = box.serve(SHOP | {".env": "KEY=1\n"})
    status = editor.request("fc/status", {"uri": editor.uri("src/net/retry.go")})
    folder, *shared, file = status["sentences"]
    assert folder == f"{box.root}: {status['folders'][0]['files']} files indexed, watching for changes."
    assert {"Left out: 1 secret.", "Deep search: needs consent."} < set(shared)
    assert box.run("status").stdout.splitlines()[1:] == shared
    assert box.run("status", "--why", "src/net/retry.go").stdout == file + "\n"


def test_symbols_can_be_switched_off(box):
    editor = box.serve(SHOP, initializationOptions={"workspaceSymbols": False})
    assert "workspaceSymbolProvider" not in editor.description["capabilities"]
    assert editor.request("workspace/symbol", {"query": "invoice"}) == []


@pytest.mark.parametrize(
    ("params", "cause"),
    [
        ({"query": "  "}, "blank"),
        ({"query": "path:src"}, "blank"),
        (None, "query"),
        ({"query": 7}, "query"),
        ({"query": "a", "limit": 0}, "limit"),
        ({"query": "a", "limit": "ten"}, "limit"),
        ({"query": "a", "limit": 10**9}, "max_results"),
        ({"query": "a" * 200_001}, "max_query_length"),
        ({"query": "a", "mode": "psychic"}, "psychic"),
        ({"query": "a", "content": "films"}, "films"),
        ({"query": "a in:films"}, "films"),
        ({"query": "a", "languages": ["pyhton"]}, "'python'"),
        ({"query": "a", "include": "src"}, "include"),
        (["a"], "object"),
    ],
)
def test_bad_params_name_their_cause(shop, params, cause):
    with pytest.raises(RpcError, match=cause) as raised:
        shop.request("fc/search", params)
    assert raised.value.code == INVALID_PARAMS


@pytest.mark.parametrize(
    "arguments", [("fc.search",), ("fc.related", "nowhere.py", 1), ("fc.related", 3), ("fc.reindex", "/"), ("fc.nope",)]
)
def test_bad_commands_are_refused(shop, arguments):
    with pytest.raises(RpcError) as raised:
        shop.execute(*arguments)
    assert raised.value.code == INVALID_PARAMS


def test_half_an_emoji_is_searched_around(shop):
    assert shop.paths("retry delay \ud83d")[0] == "src/net/retry.go"


@pytest.mark.parametrize(("body", "code"), [(b"{oops", -32700), (b"\xff\xfe\xfd", -32700), (b"[1]", -32600)])
def test_a_malformed_message_gets_a_reply(shop, body, code):
    shop.send_raw(frame(body))
    with pytest.raises(RpcError) as raised:
        shop.result(None)
    assert raised.value.code == code
    assert shop.paths("Backoff") == ["src/net/retry.go"]


def test_a_stray_byte_spoils_only_itself(shop):
    shop.send_raw(frame(b'{"id": "latin", "method": "fc/search", "params": {"query": "retry delay caf\xe9"}}'))
    assert shop.result("latin")["hits"][0]["path"] == "src/net/retry.go"


def test_an_oversized_message_is_refused(box):
    box.configure("max_message_bytes = 5000")
    editor = box.serve(SHOP)
    editor.send_raw(frame(json.dumps({"id": "big", "method": "fc/search", "params": {"query": "a" * 6000}}).encode()))
    with pytest.raises(RpcError, match="max_message_bytes"):
        editor.result("big")
    assert editor.paths("Backoff") == ["src/net/retry.go"]


def test_requests_before_initialize_are_refused(box):
    with pytest.raises(RpcError) as raised:
        box.launch().request("fc/status", {})
    assert raised.value.code == types.ErrorCodes.ServerNotInitialized


def test_no_folder_indexes_nothing(box):
    result = box.serve(SHOP, folders=[]).search("invoice")
    assert (result["hits"], codes(result)) == ([], ["FC_NO_FOLDER"])


def test_folders_are_searched_together_and_come_and_go(box):
    other = write_files(box.home / "other", {"ledger.py": "def post_invoice(invoice):\n    pass\n"})
    editor = box.serve(SHOP)
    folder = {"uri": other.as_uri(), "name": "other"}
    editor.notify("workspace/didChangeWorkspaceFolders", {"event": {"added": [folder], "removed": []}})
    assert {"ledger.py", "src/billing/invoice.py"} <= set(editor.paths("invoice"))
    editor.notify("workspace/didChangeWorkspaceFolders", {"event": {"added": [], "removed": [folder]}})
    assert "ledger.py" not in editor.paths("invoice")


def test_folders_of_one_name_are_told_apart(box):
    folders = [write_files(box.home / name, SHOP) for name in ("web/app", "api/app", "lib")]
    editor = box.serve(folders=folders)
    shown = {hit["shownPath"] for hit in editor.search("NextDelay")["hits"]}
    assert shown == {f"{label}/src/net/retry.go" for label in ("web/app", "api/app", "lib")}
    for filters, kept in {
        "path:web/app": {"web/app"},
        "-path:web/app": {"api/app", "lib"},
        "path:lib/src/net/retry.go": {"lib"},
        "path:api/app/**/*.go": {"api/app"},
        "path:src -path:lib/src": {"web/app", "api/app"},
    }.items():
        assert {hit["shownPath"].partition("/src")[0] for hit in editor.search(f"NextDelay {filters}")["hits"]} == kept
    with pytest.raises(RpcError, match=r"Write web/app/README\.md or api/app/README\.md or lib/"):
        editor.execute("fc.related", "README.md", 1)
    assert editor.execute("fc.related", "api/app/src/billing/refund.py", 6)


def test_a_folder_inside_another_gives_no_place_twice(box):
    box.write(SHOP)
    hits = box.serve(folders=[box.root, box.root / "src"]).search("invoice total")["hits"]
    places = [(hit["location"]["uri"], hit["startLine"]) for hit in hits]
    assert len(places) == len(set(places)) > 2


def test_hits_are_under_the_folder_as_the_client_spelt_it(box):
    box.write({"a b/c#/100%.py": "def odd_place():\n    pass\n"})
    link = box.home / "link"
    link.symlink_to(box.root)
    editor = box.serve(folders=[link])
    assert editor.search("odd_place")["hits"][0]["location"]["uri"] == link.as_uri() + "/a%20b/c%23/100%25.py"
    editor.root = link
    editor.open("a b/c#/100%.py", "def renamed_thing():\n    pass\n")
    assert editor.paths("renamed_thing") == ["a b/c#/100%.py"]


def test_indexing_shows_progress_and_can_be_searched_and_cancelled_meanwhile(box):
    body = "".join(f"def step_{number}(value):\n    return value + {number}\n\n" for number in range(200))
    files = {f"part{number}.py": body for number in range(400)}
    editor = box.serve(files, ready=False, capabilities={"window": {"workDoneProgress": True}})
    waiting = editor.send("fc/search", {"query": "step", "wait": True})
    editor.cancel(waiting)
    with pytest.raises(RpcError) as raised:
        editor.result(waiting)
    assert raised.value.code == types.LSPErrorCodes.RequestCancelled
    early = editor.search("step", wait=False)
    assert (early["complete"], codes(early)) == (False, ["FC_INDEXING"])
    assert editor.wait_ready()["folders"][0]["files"] == 400
    editor.wait_until(lambda: any(each["value"]["kind"] == "end" for each in editor.received("$/progress")))
    begin, *reports, _ = (each["value"] for each in editor.received("$/progress"))
    assert structure(begin, types.WorkDoneProgressBegin).title == "Indexing"
    assert [report["percentage"] for report in reports] == sorted(report["percentage"] for report in reports)


def test_bad_settings_give_a_message_and_a_working_server(box):
    box.configure('exclud = ["src"]\nmax_files = "many"')
    editor = box.serve(SHOP, initializationOptions={"maxFileBytes": -1})
    messages = " ".join(each["message"] for each in editor.received("window/showMessage"))
    assert all(cause in messages for cause in ("is it `exclude`", "max_files", "maxFileBytes"))
    assert editor.paths("Backoff") == ["src/net/retry.go"]
