"""What the LSP specification asks of a server's life, where pygls would do otherwise or leaves it to us."""

import threading

import pytest
from lsprotocol import types

from benchmarks.harness.client import RpcError
from tests.support.sandbox import eventually
from tests.support.shop import SHOP
from tests.trust.common import inject

PROGRESS = {"capabilities": {"window": {"workDoneProgress": True}}}


def test_exit_is_clean_only_after_shutdown(box):
    abrupt, orderly = box.serve(SHOP), box.serve()
    abrupt.notify("exit")
    assert abrupt.process.wait(60) == 1
    assert orderly.request("shutdown") is None
    with pytest.raises(RpcError) as raised:
        orderly.search("invoice")
    assert raised.value.code == types.ErrorCodes.InvalidRequest
    orderly.notify("exit")
    assert orderly.process.wait(60) == 0


def test_nothing_is_sent_before_initialized(box):
    editor = box.launch()
    editor.request("initialize", {"rootUri": box.write(SHOP).as_uri()} | PROGRESS)
    assert editor.paths("Backoff") == ["src/net/retry.go"]
    assert (editor.notifications, editor.server_requests) == ([], [])


def test_initialize_does_not_wait_for_the_model_and_a_library_cannot_print_into_the_protocol(box):
    noisy = """
    import threading, fc_lsp.embedding.model as module
    module.Model.__init__ = lambda *_: (print("noise", flush=True), threading.Event().wait())
    """
    inject(box, server=noisy)
    editor = box.serve(SHOP, ready=False)
    eventually(lambda: "noise" in editor.stderr)
    assert editor.request("fc/status", {})["model"]["state"] == "loading"
    editor.process.stdin.close()
    assert editor.process.wait(60) == 1


def test_a_refused_progress_token_is_not_used(box):
    def refuse(params):
        raise RpcError(types.ErrorCodes.InternalError, "no")

    editor = box.serve(SHOP, handlers={"window/workDoneProgress/create": refuse}, **PROGRESS)
    editor.wait_until(lambda: [each for each in editor.received("fc/statusChanged") if each["state"] == "ready"])
    assert editor.received("$/progress") == []


def test_a_late_answer_from_the_editor_is_harmless(box):
    late = threading.Event()
    editor = box.serve(SHOP, handlers={"window/workDoneProgress/create": lambda _: late.wait() and None}, **PROGRESS)
    editor.wait_until(lambda: [each for each in editor.received("fc/statusChanged") if each["state"] == "ready"])
    late.set()
    assert editor.paths("Backoff") == editor.paths("NextDelay") == ["src/net/retry.go"]


def test_positions_past_a_line_or_the_document_mean_its_end(box):
    editor = box.serve()
    editor.open("a.py", "zebra = 1\r\nkoala = 2")
    for line, text in ((0, "0"), (99, "1")):
        at = {"line": line, "character": 2**31 - 1}
        editor.change("a.py", {"range": {"start": at, "end": at}, "text": text})
    assert editor.search("zebra koala")["hits"][0]["preview"].startswith("zebra = 10")
    assert editor.search('"koala = 21"')["hits"][0]["endLine"] == 2
