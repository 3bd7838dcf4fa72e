"""The refiner is downloaded once, nothing waits for it but a command, and search works whatever becomes of it."""

import shutil

import pytest

from fc_lsp.embedding.refiner.client import DEFAULT, REVISION
from tests.refiner.common import QUESTION, refiner_status
from tests.trust.common import inject, posix_only
from tests.trust.hub import NAME, Hub

GRAPH = "onnx/model_quantized.onnx"
DAMAGE = {
    "no graph": (GRAPH, None),
    "empty graph": (GRAPH, lambda data: b""),
    "short graph": (GRAPH, lambda data: data[:-100]),
    "page for a graph": (GRAPH, lambda data: b"<html>Sign in to this network</html>"),
    "zeros for a graph": (GRAPH, lambda data: bytes(len(data))),
    "no tokenizer": ("tokenizer.json", None),
    "short tokenizer": ("tokenizer.json", lambda data: data[:-100]),
}


@pytest.fixture
def hub(box, refiner):
    server = Hub(refiner, REVISION)
    server.files["onnx/model.onnx"] = server.files[GRAPH]
    del box.env["HF_HUB_OFFLINE"], box.env["FC_LSP_REFINE_MODEL"]
    box.env["HF_ENDPOINT"] = server.url
    yield server
    server.stop()


def fetched(hub):
    return {path.partition("/resolve/")[2] for path in hub.requests if "/resolve/" in path}


def spoil_inside(graph):
    """Only the runtime can tell."""
    graph.write_bytes(graph.read_bytes().replace(b"Gather", b"Gothic"))


def doctors_line(box):
    return next(line for line in box.run("doctor").stdout.splitlines() if line.split()[1] == "refiner")


def test_the_server_is_ready_and_answers_during_the_download(box, hub):
    inject(box, server="sys.modules['huggingface_hub.file_download'] = None")
    box.env |= {"HF_TOKEN": "hf_canary", "AI_AGENT": "canary"}
    hub.release.clear()
    editor = box.serve()
    status = editor.wait_for_status(lambda status: status["refiner"]["downloadedBytes"] > 1e6)
    assert (status["state"], status["refiner"]["state"], status["refiner"]["name"]) == ("ready", "loading", DEFAULT)
    result = editor.search(QUESTION)
    assert (result["refined"], result["complete"], bool(result["hits"])) == (False, True, True)
    hub.release.set()
    assert refiner_status(editor)["state"] == "loaded"
    assert editor.search(QUESTION)["refined"]
    assert fetched(hub) == {f"{REVISION}/{GRAPH}", f"{REVISION}/tokenizer.json"}
    assert "canary" not in "".join(map(str, hub.headers))
    assert [path for path in hub.requests if DEFAULT not in path] == []


def test_a_command_downloads_it_once_and_only_to_refine(box, hub):
    assert not box.run_json("search", QUESTION, "--no-refine")["refined"]
    assert (box.run("uses", "Invoice").returncode, hub.requests) == (0, [])
    assert box.run_json("search", QUESTION)["refined"]
    hub.requests.clear()
    shutil.rmtree(box.cache)
    assert (box.run_json("search", QUESTION)["refined"], hub.requests) == (True, [])


def test_another_model_may_lack_a_quantised_graph(box, hub):
    box.env["FC_LSP_REFINE_MODEL"] = NAME
    del hub.files[GRAPH]
    assert box.run_json("search", QUESTION)["refined"]


def test_a_failed_download_is_tried_again_only_on_request(box, hub):
    hub.refuses = True
    assert not box.run_json("search", QUESTION)["refined"]
    hub.refuses, hub.requests = False, []
    editor = box.serve()
    assert (refiner_status(editor)["state"], hub.requests) == ("missing", [])
    editor.execute("fc.reindex")
    assert refiner_status(editor)["state"] == "loaded"
    assert editor.search(QUESTION)["refined"]


def test_the_doctor_downloads_a_model_that_is_missing_or_damaged(box, hub):
    hub.refuses = True
    assert doctors_line(box).startswith("warn")
    hub.refuses = False
    assert doctors_line(box).split() == ["ok", "refiner", DEFAULT]
    spoil_inside(next(box.home.glob(f".cache/**/{GRAPH}")))
    assert not box.run_json("search", QUESTION)["refined"]
    assert doctors_line(box).startswith("ok")
    assert box.run_json("search", QUESTION)["refined"]


def test_a_refiner_that_is_off_is_neither_fetched_nor_missed(box, hub):
    box.env["FC_LSP_REFINE_MODEL"] = "off"
    editor = box.serve()
    assert (refiner_status(editor)["state"], editor.search(QUESTION)["refined"], hub.requests) == ("off", False, [])
    assert doctors_line(box).split() == ["ok", "refiner", "off"]


@pytest.mark.parametrize(("name", "change"), DAMAGE.values(), ids=DAMAGE)
def test_a_broken_file_shows_in_the_status_before_any_search(box, name, change):
    file = box.refiner / name
    if change:
        file.write_bytes(change(file.read_bytes()))
    else:
        file.unlink()
    status = box.run_json("status")
    assert (status["state"], status["refiner"]["state"]) == ("ready", "missing")
    assert any(file.name in each and "FC_LSP_REFINE_MODEL" in each for each in status["sentences"])


def test_a_model_that_fails_to_load_leaves_searches_unrefined_until_it_is_mended(box, refiner):
    spoil_inside(box.refiner / GRAPH)
    editor = box.serve()
    result = editor.search(QUESTION)
    assert result == editor.search(QUESTION, refine=False)
    assert "damaged" in refiner_status(editor)["problem"]
    editor.execute("fc.reindex")
    assert refiner_status(editor)["state"] == "missing"
    shutil.copy(refiner / GRAPH, box.refiner / GRAPH)
    editor.execute("fc.reindex")
    assert editor.search(QUESTION)["refined"]


@pytest.mark.parametrize(
    ("fault", "problem"),
    [("sys.modules['onnxruntime'] = None", "onnxruntime"), pytest.param("os.abort()", "crashed", marks=posix_only)],
)
def test_a_runtime_that_cannot_start_shows_in_the_status(box, fault, problem):
    inject(box, refiner=fault)
    editor = box.serve()
    assert editor.search(QUESTION) == editor.search(QUESTION, refine=False)
    status = refiner_status(editor)
    assert status["state"] == "missing" and problem in status["problem"]
