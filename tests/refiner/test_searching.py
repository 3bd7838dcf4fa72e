"""Which searches are refined, and that none is the worse for what befalls the worker."""

import signal

import pytest

from benchmarks.harness.client import RpcError
from tests.deep.common import SOCKET, connect
from tests.refiner.common import OTHER_QUESTION, QUESTION, Gate, refiner_status, refiner_workers
from tests.support import chat as wire
from tests.support.agent import drive
from tests.support.chat import Chat
from tests.support.sandbox import eventually
from tests.trust.common import inject, posix_only, wait_gone

CLIENT = "import fc_lsp.embedding.refiner.client as client\n"
NO_RUNTIME = "sys.modules['onnxruntime'] = None"


def test_the_worker_starts_only_for_a_refined_question(box):
    inject(box, server=NO_RUNTIME)
    editor = box.serve()
    assert refiner_status(editor) == {"name": str(box.refiner), "state": "loaded", "problem": "", "downloadedBytes": 0}
    instant = editor.search(QUESTION, wait=False)
    assert not instant["refined"]
    assert editor.search(QUESTION, refine=False) == instant
    assert not any(editor.search(exact)["refined"] for exact in ("Backoff", '"closed while idle"', "uses:Invoice"))
    assert editor.request("workspace/symbol", {"query": QUESTION})
    assert refiner_workers(editor) == []

    refined = editor.search(QUESTION)
    assert (refined["refined"], len(refiner_workers(editor))) == (True, 1)
    assert editor.search(QUESTION, wait=False, refine=True) == refined
    assert editor.execute("fc.search", QUESTION) == [hit["location"] for hit in refined["hits"]]
    with pytest.raises(RpcError, match="refine"):
        editor.search(QUESTION, refine="yes")


def test_a_search_sent_with_the_handshake_waits_for_the_model(box):
    assert box.serve(ready=False).search(QUESTION)["refined"]


def test_the_command_refines_unless_told_not_to(box):
    inject(box, server=NO_RUNTIME)
    editor = box.serve()
    for options, refine in (((), True), (("--no-refine",), False)):
        result = box.run_json("search", QUESTION, *options)
        assert (result["refined"], result["hits"]) == (refine, editor.search(QUESTION, refine=refine)["hits"])


def test_a_command_that_refines_nothing_starts_no_worker(box):
    inject(box, refiner=f"open({str(box.home / 'started')!r}, 'w')")
    for command in (("search", "Backoff"), ("search", QUESTION, "--no-refine"), ("uses", "Invoice"), ("status",)):
        assert box.run(*command).returncode == 0
    assert not (box.home / "started").exists()


def test_an_agents_search_is_refined(box):
    async def conversation(call, client):
        assert "src/billing/invoice.py" in await call("search", query=QUESTION)

    gate = Gate(box)
    drive(box, conversation)
    assert any("worked out" in text for text in gate.encoded())


def test_a_text_is_encoded_once_and_a_warm_cache_changes_no_score(box):
    gate, editor = Gate(box), box.serve()
    cold = editor.search(QUESTION, explain=True)
    encoded = gate.encoded()
    assert (editor.search(QUESTION, explain=True), gate.encoded()) == (cold, encoded)
    assert editor.search(OTHER_QUESTION, explain=True) == box.serve().search(OTHER_QUESTION, explain=True)


def test_a_picker_and_a_cancel_do_not_wait_for_the_worker(box):
    gate, editor = Gate(box, CLIENT + "client._SILENT_SECONDS = 100"), box.serve()
    held = [gate.hold(editor), *(editor.send("fc/search", {"query": QUESTION, "wait": True}) for _ in range(40))]
    assert editor.search(OTHER_QUESTION, wait=False)["hits"]
    assert editor.request("fc/uses", {"name": "Invoice"})["hits"]
    assert editor.paths("Backoff") == ["src/net/retry.go"]
    worker = refiner_workers(editor)
    for request in reversed(held):
        editor.cancel(request)
        with pytest.raises(RpcError, match="-32800"):
            editor.result(request)
    gate.open()
    assert editor.search(OTHER_QUESTION) == box.serve().search(OTHER_QUESTION)
    assert refiner_workers(editor) == worker


def test_a_cancelled_search_leaves_its_other_texts_unencoded(box):
    gate, editor = Gate(box, seconds_a_text=0.2), box.serve()
    editor.cancel(gate.hold(editor))
    gate.open()
    assert editor.search(OTHER_QUESTION, include=["src/net"])["refined"]
    encoded = len(gate.encoded())
    assert editor.search(QUESTION)["refined"]
    assert len(gate.encoded()) > encoded + 1


def test_a_killed_worker_costs_at_most_one_refinement(box):
    gate, editor = Gate(box), box.serve()
    request = gate.hold(editor)
    refiner_workers(editor)[0].kill()
    assert editor.result(request) == editor.search(QUESTION, refine=False)
    gate.open()
    refined = editor.search(QUESTION)
    (idle,) = refiner_workers(editor)
    idle.kill()
    eventually(lambda: not idle.is_running())
    assert refined["refined"] and editor.search(QUESTION) == refined
    assert refiner_status(editor)["state"] == "loaded"


@pytest.mark.parametrize("fault", ["hung", pytest.param("stopped", marks=posix_only)])
def test_a_stuck_worker_is_replaced(box, fault):
    gate, editor = Gate(box, CLIENT + "client._SILENT_SECONDS = 2"), box.serve()
    assert editor.search(OTHER_QUESTION)["refined"]
    (stuck,) = refiner_workers(editor)
    if fault == "hung":
        result = editor.result(gate.hold(editor))
        gate.open()
    else:
        stuck.send_signal(signal.SIGSTOP)
        result = editor.search(QUESTION)
    assert result == editor.search(QUESTION, refine=False)
    wait_gone([stuck])
    assert editor.search(QUESTION)["refined"]


def test_the_worker_ends_when_idle_and_starts_again(box):
    inject(box, server=CLIENT + "client._IDLE_SECONDS = 0.1")
    editor = box.serve()
    refined = editor.search(QUESTION)
    wait_gone(refiner_workers(editor))
    assert refined["refined"] and editor.search(QUESTION) == refined


@pytest.mark.parametrize("end", [lambda editor: editor.close(), lambda editor: editor.process.kill()])
def test_a_busy_worker_ends_with_the_server(box, end):
    gate, editor = Gate(box), box.serve()
    gate.hold(editor)
    (worker,) = refiner_workers(editor)
    end(editor)
    wait_gone([worker])


def test_the_runtimes_telemetry_is_off_before_it_is_imported(box):
    check = """
    def refuse(event, arguments):
        if event == "import" and arguments[0] == "onnxruntime":
            assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
    sys.addaudithook(refuse)
    """
    inject(box, refiner=check)
    box.env["ORT_DISABLE_TELEMETRY"] = "0"
    assert box.run_json("search", QUESTION)["refined"]


def test_deep_search_refines_its_first_message_and_its_search_tool(box):
    gate = Gate(box)
    with Chat() as chat:
        connect(box, chat)
        editor = box.serve()
        editor.execute("fc.allowRemote")
        for question, refine in ((f"{QUESTION}?", False), (QUESTION, True)):
            chat.script(wire.call(("search", {"query": OTHER_QUESTION})), wire.answer(SOCKET))
            result = editor.search(question, mode="hybrid", refine=refine)
            assert (result["hits"][0]["source"], result["refined"]) == ("remote", refine)
            assert ("next retry" in "".join(gate.encoded())) == refine
