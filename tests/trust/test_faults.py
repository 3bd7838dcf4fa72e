"""Processes that die, hang or lose their editor. FC_LSP_KILLS=200 runs the long series of kills."""

import os
import random
import shutil
import signal
import subprocess
import sys
import threading
from collections import Counter
from contextlib import suppress

import psutil
import pytest

from benchmarks.harness.client import ServerGoneError
from tests.support.sandbox import codes, eventually, write_files
from tests.trust.common import (
    answers,
    folder_status,
    fresh_answers,
    indexed,
    inject,
    marked,
    posix_only,
    project,
    source,
    wait_gone,
    workers,
)

KILLS = int(os.environ.get("FC_LSP_KILLS", 3))
# Dies at the nth call or return in the code that indexes, or in the code that writes the cache.
DIE = """
import itertools, threading
count = itertools.count(1)
def profile(frame, event, argument):
    if frame.f_code.co_filename.endswith({files}) and threading.current_thread().name == {thread!r}:
        if next(count) == {nth}:
            os.kill(os.getpid(), 9)
if os.environ.get("DOOMED"):
    threading.setprofile(profile)
"""
STAGES = {
    "indexing": (("indexer.py", "segment_set.py"), "writer", 1000),
    "publishing": (("manifest.py", "folder.py", "storage.py"), "upkeep", 500),
    "sharing": (("sharing.py", "lease.py", "manifest.py", "folder.py"), "writer", 300),
    "evicting": (("cleanup.py", "locks.py", "folder.py"), "tidy", 150),
}
BAD_GRAMMAR = """
import ctypes, itertools, fc_lsp.syntax.parsing as module
def parse(text, language, use_grammar, real=module.parse):
    if use_grammar and b"poison" in text:
        {}
    return real(text, language, use_grammar)
module.parse = parse
"""


def large_project():
    return project(random.Random(0), 120, functions=250)


def orphans(box):
    found = []
    for process in psutil.process_iter(["environ", "status"]):
        if (process.info["environ"] or {}).get("FC_LSP_CACHE_DIR") == str(box.cache):
            found.append(process)
    return found


@posix_only
@pytest.mark.timeout(120 + 20 * KILLS)
def test_after_a_kill_the_next_start_answers_as_a_fresh_index(box):
    chance, deaths = random.Random(1), Counter()
    # The workspace moves between a few states, so that each needs only one fresh index.
    base = project(chance, 40)
    states = [base | project(chance, count) for count in (0, 3, 25)]
    expected = [box.write(state) and fresh_answers(box) for state in states]
    box.configure("max_results = 999")
    assert box.run("remote", "allow").returncode == 0
    state = len(states) - 1
    while deaths.total() < KILLS:
        before, state = state, (state + chance.randint(1, 2)) % len(states)
        box.write({path: text for path, text in states[state].items() if text != states[before][path]})
        if chance.random() < 0.2:
            shutil.rmtree(box.cache, ignore_errors=True)
        elif chance.random() < 0.3:
            # The workspace is a new checkout, and the one that it borrows from has since been removed.
            other = write_files(box.home / "other", states[before])
            assert [box.run(*each).returncode for each in (("status", other), ("cache", "clear"))] == [0, 0]
            shutil.rmtree(other)
        stage = chance.choice(("publishing", *STAGES))
        files, thread, calls = STAGES[stage]
        inject(box, server=DIE.format(files=files, thread=thread, nth=chance.randint(1, calls)))
        companion = box.serve(folders=[], ready=False) if chance.random() < 0.5 else None
        box.env["DOOMED"] = "1"
        with box.launch() as doomed, suppress(ServerGoneError, BrokenPipeError):
            del box.env["DOOMED"]
            try:
                doomed.initialize(box.root)
            finally:
                if companion:
                    added = {"added": [{"uri": box.root.as_uri(), "name": ""}], "removed": []}
                    companion.notify("workspace/didChangeWorkspaceFolders", {"event": added})
            doomed.wait_ready()
        deaths[stage] += doomed.process.wait() == -signal.SIGKILL
        if companion:
            with companion:
                assert answers(companion) == expected[state]
        wait_gone(orphans(box))
        inject(box)
        with box.serve() as editor:
            assert answers(editor) == expected[state]
            status = editor.wait_ready()
            assert (status["folders"][0]["files"], status["notices"]) == (len(base), [])
            assert status["remote"]["allowedFolders"] == [str(box.root)]
    print(dict(deaths))


def test_killed_workers_are_replaced(box):
    editor = box.serve(large_project(), ready=False)
    editor.wait_for_status(lambda status: status["folders"][0]["pending"])
    for worker in eventually(lambda: workers(editor)):
        worker.kill()
    assert answers(editor) == fresh_answers(box)
    editor.open("a.py", "x = 1\n")
    assert editor.paths("a.py")[0] == "a.py"
    for worker in workers(editor):
        worker.kill()
    box.write(marked("b.py"))
    assert indexed(editor) == {"b.py"}


def test_workers_that_keep_dying_are_reported_and_reindex_recovers(box):
    inject(box, worker="os._exit(1)")
    editor = box.serve(marked("a.py"))
    result = editor.search("marker")
    assert (result["complete"], codes(result)) == (False, ["FC_INDEXING_FAILED"])
    assert folder_status(editor)["skipped"] == {"indexingFailed": 1}
    inject(box)
    editor.execute("fc.reindex")
    assert (indexed(editor), codes(editor.search("marker"))) == ({"a.py"}, [])


@pytest.mark.parametrize("fault", ["ctypes.string_at(0)", "sum(itertools.repeat(0))"], ids=["crash", "hang"])
def test_a_grammar_that_fails_on_one_file_costs_only_its_definitions(box, fault):
    inject(box, worker=BAD_GRAMMAR.format(fault if sys.platform != "win32" or "sum" in fault else "os.abort()"))
    editor = box.serve(marked("a.py", "z.py") | {"m.py": "def marker():\n    poison()\n"})
    result = editor.search("marker")
    assert (result["complete"], indexed(editor)) == (True, {"a.py", "m.py", "z.py"})
    assert {hit["title"] for hit in result["hits"] if hit["path"] != "m.py"} == {"marker"}
    assert "m.py" in editor.stderr


def test_grammars_that_cannot_be_unpacked_do_not_stop_search(box):
    box.write(marked("a.py"))
    box.env["SEMBLE_GRAMMARS_CACHE_DIR"] = str(box.root / "a.py/grammars")
    assert indexed(box.serve()) == {"a.py"}
    assert "SEMBLE_GRAMMARS_CACHE_DIR" in box.run("doctor").stdout


def test_files_that_change_while_they_are_read_give_no_wrong_hit(box):
    versions = [
        "\n" * number + f"def marker():\n    return {number}\n" + "padding = [1, 2]\n" * 3000 for number in range(9)
    ]
    editor = box.serve({"a.py": versions[0], "b.py": versions[0]} | marked("still.py"))
    stop = threading.Event()

    def churn():
        chance = random.Random(0)
        while not stop.wait(chance.choice((0, 0.001, 0.02))):
            box.write({chance.choice(("a.py", "b.py")): chance.choice(versions)})

    thread = threading.Thread(target=churn)
    thread.start()
    try:
        for number in range(16):
            hits = editor.search("marker", wait=number % 2 == 0)["hits"]
            assert "still.py" in {hit["path"] for hit in hits}
            for hit in (hit for hit in hits if hit["path"] != "still.py"):
                assert hit["preview"].startswith(f"def marker():\n    return {hit['startLine'] - 1}")
    finally:
        stop.set()
        thread.join()
    box.write({"a.py": source(random.Random(0))})
    assert answers(editor) == fresh_answers(box)


@pytest.mark.parametrize("ending", ["input closes", "killed", pytest.param("terminated", marks=posix_only)])
def test_nothing_outlives_a_server_that_ends_while_indexing(box, ending):
    editor = box.serve(large_project(), ready=False)
    editor.wait_for_status(lambda status: status["folders"][0]["pending"])
    assert eventually(lambda: workers(editor))
    {"input closes": editor.process.stdin.close, "killed": editor.process.kill, "terminated": editor.process.terminate}[
        ending
    ]()
    editor.process.wait(60)
    wait_gone(orphans(box))


@posix_only
def test_the_server_ends_with_an_editor_whose_children_hold_its_input_open(box):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as parent:
        editor = box.serve(large_project(), ready=False, processId=parent.pid)
        parent.kill()
    assert editor.process.wait(60) == 1
    wait_gone(orphans(box))


@posix_only
def test_an_interrupted_command_ends_quietly(box):
    box.write(large_project())
    # A shell starts its background jobs, and so perhaps these tests, deaf to the signal.
    inject(box, server="import signal\nsignal.signal(signal.SIGINT, signal.default_int_handler)")
    with subprocess.Popen(
        [*box.command, "search", "retry"], env=box.env, cwd=box.root, stderr=subprocess.PIPE, stdout=subprocess.PIPE
    ) as command:
        eventually(lambda: len(orphans(box)) > 2)
        command.send_signal(signal.SIGINT)
        assert (command.wait(60), command.stderr.read()) == (130, b"")
    wait_gone(orphans(box))
