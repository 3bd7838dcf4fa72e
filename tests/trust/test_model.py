"""The model is downloaded once, and search works whatever becomes of it."""

import random
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from fc_lsp.embedding.model import Model
from fc_lsp.embedding.model_source import EMBEDDING
from tests.support.models import build_model
from tests.support.sandbox import codes
from tests.support.shop import SHOP
from tests.trust.common import answers, fresh_answers, inject, posix_only, project, source
from tests.trust.hub import NAME, Hub


@pytest.fixture
def hub(box, model):
    server = Hub(model)
    del box.env["HF_HUB_OFFLINE"]
    box.env |= {"HF_ENDPOINT": server.url, "SEMBLE_MODEL_NAME": NAME}
    box.write(SHOP | project(random.Random(0), 10))
    yield server
    server.stop()


def model_state(editor):
    return editor.wait_ready()["model"]["state"]


def test_the_default_is_sembles():
    from semble.utils import DEFAULT_MODEL_NAME

    assert EMBEDDING.default == DEFAULT_MODEL_NAME


def test_search_works_during_the_download_and_gains_from_it(box, hub):
    hub.release.clear()
    editor = box.serve(ready=False, capabilities={"window": {"workDoneProgress": True}})
    assert editor.paths("Backoff") == ["src/net/retry.go"]
    editor.wait_until(lambda: "downloading the model: 1" in str(editor.received("$/progress")))
    assert editor.request("fc/status", {})["state"] == "indexing"
    editor.open("unsaved.py", source(random.Random(1)))
    without_model = answers(editor)
    hub.release.set()
    assert model_state(editor) == "loaded"
    with_model = answers(editor)
    hub.requests.clear()
    box.write({"unsaved.py": source(random.Random(1))})
    assert with_model == fresh_answers(box) != without_model
    assert hub.requests == []


def test_a_download_cut_short_is_finished_by_the_next_run(box, hub):
    hub.release.clear()
    editor = box.serve(ready=False)
    editor.wait_for_status(lambda status: status["model"]["downloadedBytes"] > 1e6)
    editor.process.kill()
    hub.release.set()
    assert box.run_json("search", "Backoff")["notices"] == []
    weights = next(box.home.rglob("model.safetensors"))
    weights.write_bytes(weights.read_bytes()[:500])
    assert model_state(box.serve()) == "loaded"


def test_a_public_model_is_fetched_with_no_token_and_no_telemetry(box, hub):
    box.env |= {"HF_TOKEN": "hf_canary", "AI_AGENT": "canary"}
    assert model_state(box.serve()) == "loaded"
    assert "canary" not in "".join(map(str, hub.headers))
    assert [path for path in hub.requests if NAME not in path] == []


def test_the_token_goes_only_to_a_private_model_that_the_user_named(box, hub):
    hub.token = box.env["HF_TOKEN"] = "hf_canary"
    assert model_state(box.serve()) == "loaded"
    del box.env["SEMBLE_MODEL_NAME"]
    hub.headers.clear()
    assert model_state(box.serve()) == "missing"
    assert {headers["Authorization"] for headers in hub.headers} == {None}


def test_a_slow_download_finishes(box, hub):
    inject(box, server="import fc_lsp.embedding.model_source as module\nmodule._STALL_SECONDS = 2")
    hub.pause = 0.2
    assert model_state(box.serve()) == "loaded"


def test_a_model_that_is_off_is_neither_fetched_nor_missed(box, hub):
    box.env["SEMBLE_MODEL_NAME"] = "off"
    editor = box.serve()
    assert (model_state(editor), codes(editor.search("Backoff")), hub.requests) == ("off", [], [])


def test_threads_that_embed_at_once_get_the_right_rows(model):
    loaded = Model(str(model))
    tokens = [np.random.default_rng(seed).integers(0, 20, 20_000) for seed in range(4)]
    alone = list(map(loaded.vectors, tokens))
    with ThreadPoolExecutor(4) as threads:
        assert np.array_equal(list(threads.map(loaded.vectors, tokens)), alone)


def test_a_stalled_download_is_not_waited_for_but_may_still_finish(box, hub):
    inject(box, server="import fc_lsp.embedding.model_source as module\nmodule._STALL_SECONDS = 1")
    hub.release.clear()
    editor = box.serve()
    assert "stalled" in editor.wait_ready()["model"]["problem"]
    assert codes(box.run_json("search", "Backoff")) == ["FC_MODEL_MISSING"]
    hub.release.set()
    editor.wait_for_status(lambda status: status["model"]["state"] == "loaded")
    assert answers(editor) == fresh_answers(box)


def test_a_failed_download_is_tried_again_only_on_request(box, hub):
    hub.refuses = True
    assert codes(box.run_json("search", "Backoff")) == ["FC_MODEL_MISSING"]
    hub.refuses, hub.requests = False, []
    editor = box.serve()
    assert (model_state(editor), hub.requests) == ("missing", [])
    editor.execute("fc.reindex")
    assert model_state(editor) == "loaded"
    assert answers(editor) == fresh_answers(box)


def test_a_failure_does_not_hide_a_model_that_another_program_fetched(box, hub):
    hub.refuses = True
    assert model_state(box.serve()) == "missing"
    hub.refuses = False
    fresh_answers(box)
    assert model_state(box.serve()) == "loaded"


def test_a_run_in_offline_mode_does_not_put_off_the_download(box, hub):
    box.env["HF_HUB_OFFLINE"] = "1"
    assert (model_state(box.serve()), hub.requests) == ("missing", [])
    del box.env["HF_HUB_OFFLINE"]
    assert model_state(box.serve()) == "loaded"


@pytest.mark.parametrize("name", ["/no/such/folder", "not--a..name-", "~/half"])
def test_a_bad_model_gives_one_notice_and_a_working_search(box, model, name):
    weights = shutil.copytree(model, box.home / "half") / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:2000])
    box.env["SEMBLE_MODEL_NAME"] = name
    result = box.serve(SHOP).search("retry delay")
    assert (result["hits"][0]["path"], result["complete"]) == ("src/net/retry.go", True)
    assert codes(result) == ["FC_MODEL_MISSING"]
    assert "SEMBLE_MODEL_NAME" in result["notices"][0]["message"]


def test_a_model_replaced_between_runs_embeds_everything_again(box):
    folder = box.env["SEMBLE_MODEL_NAME"] = str(build_model(box.home / "model"))
    with box.serve(project(random.Random(0), 30)) as editor:
        before = answers(editor)
    build_model(folder, seed=1)
    assert answers(box.serve()) == fresh_answers(box) != before


@posix_only
def test_a_model_replaced_under_a_running_server_spoils_neither_it_nor_the_cache(box):
    folder = build_model(box.home / "model")
    box.env["SEMBLE_MODEL_NAME"] = str(folder)
    box.serve(project(random.Random(0), 30)).close()
    editor = box.serve()
    folder.rename(box.home / "old")
    build_model(folder, 32, seed=1)
    box.write(project(random.Random(1), 3))
    assert all(answers(editor))
    editor.close()
    assert answers(box.serve()) == fresh_answers(box)
