"""The cache keeps within its budget, and drops what is of no use, with no one asking."""

import os
import random
import shutil
import time

from fc_lsp.index.cache.version import FORMAT
from tests.support.sandbox import eventually, write_files
from tests.trust.common import answers, indexed, marked, project


def make(box, *names):
    """Unrelated projects of one size, each searched once, in that order."""
    for name in names:
        search(box, write_files(box.home / name, project(random.Random(name), 20)))
    return [box.home / name for name in names]


def search(box, folder):
    assert box.run("search", "retry", folder).returncode == 0


def cached(box):
    return {os.path.basename(file.read_text()) for file in box.cache.glob("workspaces/*/root")}


def size(box):
    return sum(path.stat().st_size for path in box.cache.rglob("*") if path.is_file())


def test_the_least_recently_used_index_goes_first(box):
    first, *_ = make(box, "a", "b", "c")
    budget = int(1.1 * size(box))
    box.configure(f"max_cache_bytes = {budget}")
    search(box, first)
    assert cached(box) == {"a", "b", "c"}
    make(box, "d")
    assert (cached(box), size(box) <= budget) == ({"a", "c", "d"}, True)


def test_an_index_in_use_is_never_evicted(box):
    (first,) = make(box, "a")
    editor = box.serve(folders=[first])
    expected = answers(editor)
    box.configure("max_cache_bytes = 1")
    make(box, "b", "c")
    assert (cached(box), answers(editor)) == ({"a", "c"}, expected)
    editor.process.kill()
    editor.process.wait()
    make(box, "b")
    assert cached(box) == {"b"}


def test_vanished_folders_and_old_formats_go_unaided(box):
    gone, kept = make(box, "gone", "kept")
    (index,) = (each for each in box.cache.glob("workspaces/*/*/") if (each.parent / "root").read_text() == str(kept))
    unwanted = ["0123456789abcdef", f"{FORMAT - 1}-abc", f"{FORMAT}-abc.dropped", f"{FORMAT}-unused"]
    write_files(index.parent, {f"{name}/listings": "x" for name in [*unwanted, f"{FORMAT + 1}-abc", f"{FORMAT}-abc"]})
    os.utime(index.parent / unwanted[-1], (0, time.time() - 40 * 24 * 3600))
    precious = write_files(box.cache, marked("workspaces/mine/src/a.py", "notes/b.py"))
    shutil.rmtree(gone)
    box.serve(folders=[kept])
    left = {index.name, f"{FORMAT + 1}-abc", f"{FORMAT}-abc"}
    eventually(lambda: {each.name for each in index.parent.glob("*/")} == left)
    eventually(lambda: len(os.listdir(box.cache / "workspaces")) == 2)
    assert len(list(precious.rglob("*.py"))) == 2


def test_an_editor_cannot_set_the_budget(box):
    make(box, "a")
    with box.serve(marked("a.py"), initializationOptions={"maxCacheBytes": 1}) as editor:
        assert indexed(editor) == {"a.py"}
        assert "max_cache_bytes" in editor.received("window/showMessage")[0]["message"]
    assert cached(box) == {"a", "project"}
