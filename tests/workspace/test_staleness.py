"""Ways in which an answer could outlive the truth, or never come."""

import random
import shutil

import pytest

from benchmarks.harness.client import RpcError
from tests.support.sandbox import codes, eventually
from tests.trust.common import MARKED, answers, fresh_answers, indexed, inject, marked, project
from tests.trust.hub import NAME, Hub

# Each fails on its first call only.
FAIL_ONCE = """
import logging, {module} as module
logging.disable()
owner = {owner}
def fail(*arguments, real=owner.{name}, **options):
    owner.{name} = real
    raise MemoryError
owner.{name} = fail
"""
FAULTS = {
    "scan": ("fc_lsp.files.tree", "module.Tree", "scan"),
    "outcome": ("fc_lsp.workspace.indexer", "module.Indexer", "accept"),
    "publish": ("fc_lsp.workspace.tiers", "module.Tiers", "progress"),
    "save": ("fc_lsp.index.cache.folder", "module.CacheFolder", "write_segment"),
}
SLOW_SEARCH = """
import time, fc_lsp.search.flow as module
from fc_lsp.cancellation import checkpoint
def parse(text, *rest, real=module.parse):
    try:
        while text == "endless":
            checkpoint()
            time.sleep(0.005)
    finally:
        print("stopped on", __import__("threading").current_thread().name, file=sys.stderr, flush=True)
    return real(text, *rest)
module.parse = parse
"""


@pytest.mark.parametrize("look_first", [True, False])
def test_an_unedited_document_goes_with_its_file(box, look_first):
    editor = box.serve(marked("deleted.py", "renamed.py", "old/moved.py") | {"no_end.py": MARKED.rstrip()})
    for path in ("deleted.py", "renamed.py", "old/moved.py", "no_end.py")[: 4 if look_first else 3]:
        editor.open(path, MARKED)
    if look_first:
        assert len(indexed(editor)) == 4
    (box.root / "deleted.py").unlink()
    (box.root / "no_end.py").unlink()
    (box.root / "renamed.py").rename(box.root / "new.py")
    (box.root / "old").rename(box.root / "lib")
    assert indexed(editor) == {"new.py", "lib/moved.py"}
    assert editor.why("deleted.py")["reason"] == "missing"
    box.write(marked("deleted.py"))
    assert "deleted.py" in indexed(editor)


def test_a_new_or_edited_document_outlives_its_file(box):
    names = ("edited.py", "saved.py", "reloaded.py", "outdated.py", "later.py")
    editor = box.serve(marked(*names, "restored.py"))
    changed = MARKED + "x = 1\n"
    for path in (*names, "new.py"):
        editor.open(path, MARKED)
    editor.open("restored.py", changed)
    editor.change("edited.py", {"text": changed})
    editor.change("saved.py", {"text": changed})
    assert len(indexed(editor)) == 7
    box.write(dict.fromkeys(("saved.py", "reloaded.py", "outdated.py"), changed))
    editor.save("saved.py")
    editor.change("reloaded.py", {"text": changed})
    assert len(indexed(editor)) == 7
    for path in (*names, "restored.py"):
        (box.root / path).unlink()
    assert indexed(editor) == {"edited.py", "restored.py", "new.py"}
    editor.change("later.py", {"text": changed})
    assert "later.py" in indexed(editor, wait=False)


@pytest.mark.parametrize("fault", FAULTS)
def test_reindex_recovers_from_a_failure_of_the_writer(box, fault):
    module, owner, name = FAULTS[fault]
    inject(box, server=FAIL_ONCE.format(module=module, owner=owner, name=name))
    editor = box.serve(marked("a.py"))
    editor.open("unsaved.py", MARKED)
    result = editor.search("marker")
    assert (result["complete"], codes(result)) == (False, ["FC_INDEXING_FAILED"])
    assert editor.why("b.py")["indexed"] is False
    box.write(marked("b.py"))
    editor.execute("fc.reindex")
    assert (indexed(editor), codes(editor.search("marker"))) == ({"a.py", "b.py", "unsaved.py"}, [])
    box.write(marked("c.py"))
    eventually(lambda: "c.py" in indexed(editor, wait=False))


def test_a_model_that_loads_late_is_used_with_the_cached_segments(box, model):
    box.write(project(random.Random(0), 10))
    hub = Hub(model)
    del box.env["HF_HUB_OFFLINE"]
    box.env |= {"HF_ENDPOINT": hub.url, "SEMBLE_MODEL_NAME": NAME}
    with box.serve() as editor:
        expected = answers(editor)
    shutil.rmtree(box.home / ".cache/huggingface")
    hub.release.clear()
    editor = box.serve(ready=False)
    assert answers(editor) != expected
    hub.release.set()
    assert editor.wait_ready()["model"]["state"] == "loaded"
    assert answers(editor) == expected
    hub.stop()


def test_reindex_of_a_subfolder_reads_its_files_again(box):
    inject(box, server="import fc_lsp.files.watch.watcher as module\nmodule.start_watcher = module.Watcher")
    editor = box.serve({"src/a.py": "x = 1\n", "src2/b.py": "x = 1\n"})
    box.write(marked("src/a.py", "src/new/c.py", "src2/b.py"))
    editor.execute("fc.reindex", editor.uri("src"))
    assert indexed(editor) == {"src/a.py", "src/new/c.py"}
    editor.execute("fc.reindex")
    assert answers(editor) == fresh_answers(box)


def test_a_slow_search_holds_up_nothing_and_can_be_cancelled(box):
    inject(box, server=SLOW_SEARCH)
    editor = box.serve(marked("a.py"))
    slow = editor.send("fc/search", {"query": "endless"})
    assert editor.paths("marker") == ["a.py"]
    stops = editor.stderr.count("stopped on asyncio")
    editor.cancel(slow)
    with pytest.raises(RpcError):
        editor.result(slow)
    eventually(lambda: editor.stderr.count("stopped on asyncio") > stops)
