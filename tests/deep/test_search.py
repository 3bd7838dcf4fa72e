"""Deep searches that succeed, through the real server and command."""

import json
import socket

import pytest

from benchmarks.harness.client import RpcError
from tests.deep.common import FINDS_SOCKET, SOCKET, remote_places
from tests.support import windsurf as wire
from tests.support.sandbox import codes
from tests.support.shop import SHOP

CANCELLED = -32800


def progress(editor, token):
    return [params["value"] for params in editor.received("$/progress") if params["token"] == token]


def test_hybrid_sends_local_hits_first_then_turns_then_one_merged_list(deep):
    editor, service = deep.editor, deep.service
    local = editor.search(deep.query)

    def once_the_local_hits_are_in(_):
        editor.wait_until(lambda: progress(editor, "partial"))
        return wire.explore(wire.rg(r"\bcloseIdleSockets|nowhere"), wire.readfile("README.md", end_line=1))

    service.script(once_the_local_hits_are_in, wire.explore(wire.ls()), wire.explore(wire.tree()), FINDS_SOCKET)
    result = editor.search(deep.query, mode="hybrid", partialResultToken="partial", workDoneToken="work")

    assert progress(editor, "partial") == [local]
    assert [step.get("message") for step in progress(editor, "work")[1:-1]] == [
        f"Turn {turn} of at most 4" for turn in (1, 2, 3, 4)
    ]
    assert remote_places(result) == [SOCKET]
    assert result["hits"][0]["preview"].strip() == SHOP[SOCKET[0]].strip()
    assert result["hits"][1:] == [hit for hit in local["hits"] if hit["path"] != SOCKET[0]]
    assert (result["complete"], result["notices"], result["followUp"][0]) == (True, [], "closeIdleSockets")

    first, second, _, last = service.streams
    assert first.prompts[1].startswith(f"Problem Statement: {deep.query}\n\n")
    assert "/codebase/src/billing/invoice.py:L" in first.prompts[1] and "    net/\n" in first.prompts[1]
    assert second.prompts[-1] == (
        "<command1_result>\n/codebase/src/net/socket.js:1:export function closeIdleSockets(pool) {\n</command1_result>"
        "<command2_result>\n1:# Shop\n</command2_result>"
    )
    call, tool_result = second.message.chat_message_prompts[2:]
    assert call.tool_calls[0].id == tool_result.tool_call_id != ""
    assert (first.tools, last.tools) == (["restricted_exec", "answer"], ["answer"])
    assert last.sources == [5, 1, 2, 4, 2, 4, 2, 4, 1]


def test_remote_sends_no_hints_and_returns_only_what_the_service_named(deep):
    deep.service.script(wire.answer(SOCKET, piece=4))
    result = deep.editor.search(deep.query, mode="remote")
    assert remote_places(result) == [SOCKET] and len(result["hits"]) == 1
    assert deep.service.streams[0].prompts[1].startswith(f"Problem Statement: {deep.query}\n\nRepo Map")


def test_the_command_returns_locations(deep):
    deep.service.script(FINDS_SOCKET)
    assert deep.editor.execute("fc.deepSearch", deep.query)[0]["uri"] == deep.editor.uri(SOCKET[0])


@pytest.mark.parametrize(("options", "only_remote"), [(["--deep"], False), (["--mode", "remote"], True)])
def test_the_command_line_searches_deep_with_the_protocols_headers(deep, options, only_remote):
    deep.service.script(wire.explore(wire.rg("replicas")), FINDS_SOCKET)
    result = deep.run_json("search", deep.query, *options)
    assert remote_places(result) == [SOCKET] and (len(result["hits"]) == 1) == only_remote
    assert "/codebase/deploy.yaml:2:" in deep.service.streams[1].prompts[-1]

    login, preflight, turn, _ = deep.service.requests
    assert (login.message.metadata.api_key, login.message.metadata.os) == (wire.API_KEY, "")
    assert (preflight.headers["Content-Encoding"], preflight.message.model_uid) == ("gzip", "MODEL_SWE_1_6_FAST")
    assert (turn.headers["Content-Type"], turn.headers["Accept-Encoding"]) == ("application/connect+proto", "identity")
    assert turn.headers["Connect-Timeout-Ms"] == "30000" and turn.message.metadata.user_jwt.endswith("CANARYJWT")
    assert json.loads(turn.message.metadata.os)["Nodename"] == ""
    assert json.loads(turn.message.metadata.hardware)["Memory"] == 0
    assert f'"{socket.gethostname()}"' not in deep.service.everything_sent


def test_false_ranges_are_dropped_and_counted(deep):
    deep.service.script(wire.answer((SOCKET[0], 1, 6), SOCKET, ("src/gone.py", 1, 1)))
    result = deep.editor.search(deep.query, mode="hybrid")
    assert (remote_places(result), result["complete"], codes(result)) == ([SOCKET], False, ["FC_RANGES_REJECTED"])
    assert "1 accepted, 2 rejected" in result["notices"][0]["message"]


@pytest.mark.parametrize(
    ("turns", "added"),
    [([], "src/billing/invoice.py"), ([wire.explore(wire.readfile("src/billing/refund.py"))], "src/billing/refund.py")],
)
def test_an_answer_of_tests_gets_the_implementation(deep, turns, added):
    deep.service.script(*turns, wire.answer(("tests/test_invoice.py", 4, 5)))
    hits = deep.editor.search(deep.query, mode="remote")["hits"]
    assert [(hit["path"], hit["source"]) for hit in hits] == [(added, "local"), ("tests/test_invoice.py", "remote")]


@pytest.mark.parametrize("defect", [wire.say("It is in socket.js"), wire.call("answer", {"answer": "socket.js"})])
def test_an_unreadable_reply_gets_a_correction(deep, defect):
    deep.service.script(defect, FINDS_SOCKET)
    assert remote_places(deep.editor.search(deep.query, mode="hybrid")) == [SOCKET]
    assert deep.service.streams[1].sources == [5, 1, 1]


def test_filters_bind_the_service_too(deep):
    deep.service.script(wire.explore(wire.rg(".")), wire.answer(SOCKET, ("src/billing/refund.py", 1, 1)))
    result = deep.editor.search(f"{deep.query} path:src/billing", mode="hybrid")
    assert remote_places(result) == [("src/billing/refund.py", 1, 1)]
    assert "socket" not in deep.service.everything_sent
    assert codes(deep.editor.search("invoice path:nowhere", mode="hybrid"))[-1] == "FC_REMOTE_NO_FILES"


def test_the_jwt_and_answers_are_remembered_until_the_text_changes(box, service):
    editor = box.serve(SHOP)
    editor.execute("fc.allowRemote")
    service.script(FINDS_SOCKET)
    assert editor.search("idle", mode="hybrid") == editor.search("idle", mode="hybrid")
    assert service.calls == ["login", "preflight", "stream"]

    editor.open(SOCKET[0], "// shortened and unsaved\n")
    editor.open("src/new.py", "unsaved = True\n")
    service.script(wire.explore(wire.rg("unsaved")), wire.answer(SOCKET, ("src/new.py", 1, 1)))
    assert remote_places(editor.search("idle", mode="hybrid")) == [("src/new.py", 1, 1)]
    assert service.calls == ["preflight", "stream", "stream"]
    assert service.streams[1].prompts[-1].count("unsaved") == 2


def test_large_results_are_trimmed_and_a_spent_budget_ends_the_turns(box, service):
    editor = box.serve(SHOP | {"wide.py": ("# " + "größe " * 50 + "\n") * 60})
    editor.execute("fc.allowRemote")
    reads = wire.explore(*[wire.readfile("wide.py")] * 8)
    service.script(reads, reads, FINDS_SOCKET)
    result = editor.search("idle", mode="hybrid")
    assert (remote_places(result), result["complete"], codes(result)) == ([SOCKET], False, ["FC_REMOTE_BUDGET"])
    assert max(len(request.payload) for request in service.streams) <= 128 << 10
    assert service.streams[-1].tools == ["answer"]


def test_one_search_covers_the_folders_that_have_consent(box, service):
    box.write({f"{folder}/code.py": f"name = '{folder}'\n" for folder in ("a/app", "b/app", "closed")})
    editor = box.serve(folders=[box.root / folder for folder in ("a/app", "b/app", "closed")])
    for folder in ("a/app", "b/app"):
        editor.execute("fc.allowRemote", editor.uri(folder))
    service.script(wire.explore(wire.rg("name")), wire.answer(("app_/code.py", 1, 1)))
    result = editor.search("name", mode="hybrid")
    assert result["hits"][0]["location"]["uri"] == editor.uri("b/app/code.py") and len(result["hits"]) == 3
    assert codes(result) == ["FC_CONSENT_PARTIAL"]
    assert "/codebase/app/code.py:1:name = 'a/app'" in service.everything_sent
    assert "closed" not in service.everything_sent


@pytest.mark.parametrize("reply", [wire.stall(), wire.stream(wire.output_frame(b"Thinking"), then="stall")])
@pytest.mark.parametrize("how", ["$/cancelRequest", "fc.cancel", "a newer search"])
def test_cancelling_hangs_up(deep, how, reply):
    editor, service = deep.editor, deep.service
    service.script(reply, FINDS_SOCKET)
    request = editor.send("fc/search", {"query": deep.query, "mode": "hybrid"})
    service.wait_until(lambda: service.streams)
    if how == "$/cancelRequest":
        editor.cancel(request)
    elif how == "fc.cancel":
        editor.execute(how)
    else:
        assert remote_places(editor.search(f"{deep.query} again", mode="hybrid")) == [SOCKET]
    with pytest.raises(RpcError) as raised:
        editor.result(request)
    assert raised.value.code == CANCELLED
    service.wait_until(lambda: service.hangups)


def test_a_second_process_waits_its_turn_and_shutdown_hangs_up(box, service):
    first = box.serve(SHOP)
    first.execute("fc.allowRemote")
    second = box.serve()
    service.script(wire.stall(), FINDS_SOCKET)
    first.send("fc/search", {"query": "idle", "mode": "hybrid"})
    service.wait_until(lambda: service.streams)

    waiting = second.send("fc/search", {"query": "idle", "mode": "hybrid", "workDoneToken": "work"})
    second.wait_until(lambda: any("Waiting" in step.get("message", "") for step in progress(second, "work")))
    box.configure("[remote]\ndeadline_seconds = 1\n")
    assert codes(box.run_json("search", "idle", "--deep")) == ["FC_REMOTE_BUSY"]
    assert len(service.streams) == 1

    first.request("shutdown")
    service.wait_until(lambda: service.hangups)
    assert remote_places(second.result(waiting)) == [SOCKET]
