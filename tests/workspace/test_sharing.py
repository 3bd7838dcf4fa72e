"""Processes that need the same index build it once, and checkouts of one repository share what they can."""

import os
import random
import shutil
import signal
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.sandbox import codes, eventually, write_files
from tests.trust.common import (
    MARKED,
    answers,
    fresh_answers,
    indexed,
    inject,
    linux_only,
    marked,
    posix_only,
    project,
    workers,
)

FILES = project(random.Random(0), 60, functions=20)
# Small projects are built in batches, as large ones are.
BATCHES = """
import fc_lsp.workspace.indexer as module
module._BULK_BYTES, module._MIN_BATCH_BYTES, module._MAX_BATCH_BYTES = 10_000, 5000, 10_000
"""
# Notes each file that is indexed. A worker halts before `file0.py`, the oldest, while `hold` exists.
SPY = """
import time, fc_lsp.index.build.builder as module
def build_segment(documents, *rest, real=module.build_segment):
    paths = [document.path for document in documents]
    while "part0/file0.py" in paths and os.path.exists(os.environ["HOLD"]):
        time.sleep(0.01)
    with open(os.path.expanduser("~/parsed"), "a") as log:
        log.writelines(path + "\\n" for path in paths)
    return real(documents, *rest)
module.build_segment = build_segment
"""
CANNOT_RAISE_PRIORITY = """
def setpriority(which, who, value, real=os.setpriority):
    if value < os.getpriority(which, who):
        raise PermissionError
    real(which, who, value)
os.setpriority = setpriority
"""


@pytest.fixture
def box(box):
    inject(box, server=BATCHES, worker=SPY)
    box.hold = box.home / "hold"
    box.env["HOLD"] = str(box.hold)
    box.write(FILES)
    os.utime(box.root / "part0/file0.py", (0, 0))
    return box


def parsed(box):
    """How often each file was indexed since this was last asked."""
    log = box.home / "parsed"
    log.touch()
    counts = Counter(log.read_text().split())
    log.unlink()
    return counts


def held_builder(box):
    """An editor that has indexed some files, and cannot finish until `box.hold` is deleted."""
    box.hold.touch()
    editor = box.serve(ready=False)
    editor.wait_for_status(lambda status: status["folders"][0]["files"])
    return editor


def places(hits):
    return [[(hit["path"], hit["startLine"], hit["preview"]) for hit in each] for each in hits]


@pytest.mark.parametrize("size", ["batches", "one job"])
def test_commands_at_once_index_each_file_once(box, size):
    inject(box, server=BATCHES * (size == "batches"), worker=SPY)
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: box.run_json("search", "retry invoice"), range(4)))
    assert parsed(box) == Counter(FILES.keys())
    shutil.rmtree(box.cache)
    assert results == [box.run_json("search", "retry invoice")] * 4


def test_an_editor_that_follows_gets_early_hits_progress_and_its_own_edits(box):
    builder, follower = held_builder(box), box.serve(ready=False)
    follower.wait_for_status(lambda status: 0 < status["folders"][0]["pending"] < len(FILES))
    early = follower.search("retry invoice", wait=False)
    assert (bool(early["hits"]), early["complete"], codes(early)) == (True, False, ["FC_INDEXING"])
    follower.open("unsaved.py", MARKED)
    eventually(lambda: indexed(follower, wait=False) == {"unsaved.py"})
    follower.close_document("unsaved.py")
    box.hold.unlink()
    found = answers(follower), answers(builder)
    assert parsed(box) == Counter([*FILES, "unsaved.py"])
    assert found == (fresh_answers(box),) * 2


@posix_only
@pytest.mark.parametrize("fate", ["SIGKILL", "SIGSTOP", "SIGTERM"])
def test_a_follower_takes_over_and_keeps_what_was_built(box, fate):
    builder = held_builder(box)
    box.env["HOLD"] = str(box.home / "never")
    follower = box.serve(ready=False)
    follower.wait_for_status(lambda status: status["folders"][0]["files"])
    parsed(box)
    builder.process.send_signal(getattr(signal, fate))
    found = answers(follower)
    assert len(parsed(box)) < len(FILES)
    box.hold.unlink()
    builder.process.send_signal(signal.SIGCONT)
    assert found == fresh_answers(box) == answers(box.serve())
    if fate == "SIGSTOP":
        assert answers(builder) == found


def test_files_that_change_during_a_shared_build_are_indexed_as_they_end_up(box):
    builder, follower = held_builder(box), box.serve(ready=False)
    follower.wait_for_status(lambda status: status["folders"][0]["files"])
    box.write(project(random.Random(1), 40, functions=20) | marked("new.py"))
    (box.root / "part1/file50.py").unlink()
    box.hold.unlink()
    assert answers(follower) == answers(builder) == fresh_answers(box)


def test_a_process_with_other_settings_indexes_only_what_the_builder_left_out(box):
    box.serve(initializationOptions={"exclude": ["part1/"]})
    parsed(box)
    editor = box.serve(initializationOptions={"exclude": ["part2/"]})
    found = answers(editor)
    assert parsed(box) == Counter(path for path in FILES if path.startswith("part1/"))
    box.configure('exclude = ["part2/"]')
    assert found == fresh_answers(box)


@pytest.mark.parametrize("way", ["worktree", "clone", "copy", "move"])
def test_a_new_checkout_indexes_only_what_differs(box, way):
    box.write({"empty.py": "", "binary.py": b"\0\1", "was_empty.py": "", "crlf.py": MARKED})
    box.git("init")
    box.git("add", ".")
    box.git("commit", "-m", "first")
    assert box.run("status").returncode == 0
    first, second = box.root, box.home / "second"
    {
        "worktree": lambda: box.git("worktree", "add", second),
        "clone": lambda: box.git("clone", "--depth=1", first.as_uri(), second),
        "copy": lambda: shutil.copytree(first, second),
        "move": lambda: first.rename(second),
    }[way]()
    differing = marked("new.py", "was_empty.py", "part1/file1.py")
    write_files(second, differing | {"crlf.py": MARKED.replace("\n", "\r\n")})
    (second / "part2/file2.py").unlink()
    parsed(box)
    box.root = second
    with box.serve() as editor:
        found = answers(editor), editor.search("marker"), editor.wait_ready()["folders"]
    assert parsed(box) == Counter(differing.keys())

    assert box.run("cache", "clear", first).returncode == 0
    shutil.rmtree(first, ignore_errors=True)
    assert answers(box.serve()) == found[0]
    assert not parsed(box)
    box.env["FC_LSP_CACHE_DIR"] = str(box.home / "fresh")
    fresh = box.serve()
    assert found == (answers(fresh), fresh.search("marker"), fresh.wait_ready()["folders"])


def test_removing_a_checkout_does_not_harm_the_one_that_it_came_from(box):
    with box.serve() as editor:
        expected = answers(editor)
    second = shutil.copytree(box.root, box.home / "second")
    with box.serve(folders=[second]) as editor:
        assert places(answers(editor)) == places(expected)
    shutil.rmtree(second)
    assert box.run("cache", "gc").stdout.count("Dropped") == 1
    assert answers(box.serve()) == expected
    assert parsed(box) == Counter(FILES.keys())


def test_a_project_with_the_same_paths_lends_nothing(box):
    box.serve(folders=[write_files(box.home / "other", project(random.Random(1), 60))]).close()
    assert answers(box.serve()) == fresh_answers(box)


def test_reindex_trusts_no_cache(box):
    editor = box.serve()
    box.serve(marked("new.py"))
    answers(editor)
    parsed(box)
    editor.execute("fc.reindex")
    answers(editor)
    assert parsed(box) == Counter([*FILES, "new.py"])


@linux_only
@pytest.mark.parametrize("waiter", ["the builder's user", "a follower's user"])
def test_workers_are_nice_only_while_nobody_waits(box, waiter):
    inject(box, server=BATCHES + CANNOT_RAISE_PRIORITY, worker=SPY)
    usual = os.nice(0)
    if usual == 19:
        pytest.skip("nothing can be nicer than these tests")
    builder = held_builder(box)

    def niceness():
        return {os.getpriority(os.PRIO_PROCESS, worker.pid) for worker in workers(builder)}

    eventually(lambda: max(niceness()) > usual)
    asker = builder if waiter == "the builder's user" else box.serve(ready=False)
    request = asker.send("fc/search", {"query": "retry invoice", "wait": True})
    eventually(lambda: niceness() == {usual})
    box.hold.unlink()
    assert asker.result(request)["complete"]
    assert answers(asker) == fresh_answers(box)


def test_many_cores_get_a_bounded_number_of_workers(box):
    cores = "os.sched_getaffinity = lambda pid: range(128)\nimport fc_lsp.index.workers.pool as pool\n"
    count = "def start(real=pool.start_worker):\n    print('worker', file=sys.stderr)\n    return real()\n"
    inject(box, server=BATCHES + cores + count + "pool.start_worker, pool._BYTES_PER_WORKER = start, 1")
    assert 1 < box.run("search", "retry").stderr.count("worker") <= 8
