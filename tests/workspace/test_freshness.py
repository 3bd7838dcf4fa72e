"""The freshness state machine, driven by hand: no threads, no clock and no files."""

import math

import pytest

from fc_lsp.workspace.freshness import Freshness, Phase, Progress

IDLE = Progress(is_built=True, caught_up=frozenset({"program"}))


def busy(quick=(), buffers=(), bulk=None, is_built=True):
    return Progress(is_built, frozenset(), frozenset(buffers), frozenset({*quick, *buffers}), bulk or {})


def turn(freshness, progress=IDLE, now=0):
    work = freshness.take(now)
    freshness.settle(progress)
    return work


def waiter(freshness, tiers=None, not_before=0):
    """A list that gets an entry when the waiter is released."""
    released = []
    freshness.wait(lambda: released.append(True), tiers, not_before)
    return released


@pytest.fixture
def built():
    freshness = Freshness(["program"])
    turn(freshness)
    return freshness


def test_the_phases_of_a_first_build():
    freshness = Freshness(["program"])
    released = waiter(freshness, ["program"])
    assert (freshness.phase, freshness.has_edits(), freshness.has_disk(["program"])) == (Phase.SCANNING, True, False)
    turn(freshness, busy(bulk={1: "program"}, is_built=False))
    turn(freshness, IDLE._replace(is_built=False))
    assert (freshness.phase, released) == (Phase.BUILDING, [])
    turn(freshness)
    assert (freshness.phase, released, freshness.has_disk(["program"])) == (Phase.BUILT, [True], True)
    assert freshness.due == math.inf


def test_an_edit_is_behind_until_its_job_is_published(built):
    built.saved.note(["a.py"], 0)
    assert not built.has_edits()
    assert built.take(0).saved == {"a.py"}
    assert not built.has_edits()
    built.settle(busy(quick=[1]))
    assert not built.has_edits()
    turn(built, busy(quick=[2]))
    assert built.has_edits()


def test_a_change_on_disk_holds_up_only_those_who_wait_wholly(built):
    built.noticed.note(["/a.py"], 0)
    assert (built.has_edits(), built.has_disk(["program"])) == (True, False)
    waiter(built)
    assert turn(built).noticed == set()
    waiter(built, ["program"])
    assert built.take(0).noticed == {"/a.py"}
    assert not built.has_disk(["program"])
    built.settle(IDLE)
    assert built.has_disk(["program"])


def test_typing_is_taken_when_it_pauses_or_when_someone_asks(built):
    built.documents.note(["a.py"], 0)
    built.documents.note(["a.py"], 0.2)
    assert (built.due, turn(built, now=0.4).documents) == (0.5, set())
    waiter(built)
    assert (built.due, turn(built, now=0.4).documents) == (0, {"a.py"})


@pytest.mark.parametrize("cause", ["a pause", "a request that waits wholly"])
def test_a_document_taken_in_haste_is_handed_out_again(built, cause):
    built.documents.note(["a.py"], 0)
    waiter(built)
    assert turn(built).drafted == {"a.py"}
    assert (built.has_edits(), built.has_edits(in_full=True), built.due) == (True, False, 0.3)
    if cause != "a pause":
        waiter(built, [])
    work = turn(built, now=0.3 if cause == "a pause" else 0)
    assert (work.documents, work.drafted, built.has_edits(in_full=True)) == ({"a.py"}, set(), True)


def test_a_disk_that_never_rests_is_still_looked_at(built):
    for step in range(100):
        built.noticed.note(["/log.py"], step / 100)
    assert built.due == 0.5


def test_later_changes_cannot_keep_a_waiter_waiting(built):
    released = waiter(built, ["program"])
    turn(built, busy(quick=[1]))
    turn(built, busy(quick=[2], buffers=[3]))
    assert not released
    turn(built, busy(quick=[2, 4], buffers=[5]))
    assert released


def test_a_waiter_that_comes_during_a_turn_waits_for_the_next(built):
    built.take(0)
    built.saved.note(["a.py"], 0)
    released = waiter(built)
    built.settle(IDLE)
    assert not released
    assert (turn(built).saved, released) == ({"a.py"}, [True])


def test_bulk_work_holds_up_only_those_who_want_its_content(built):
    assert (built.use(["docs"]), built.use(["program", "docs"])) == (True, False)
    for_edits, for_code, for_docs = waiter(built), waiter(built, ["program"]), waiter(built, ["docs"])
    assert turn(built, busy(bulk={1: "docs"})).tiers == {"program", "docs"}
    assert (for_edits, for_code, for_docs) == ([True], [True], [])


def test_a_waiter_lets_a_slow_watcher_report_first(built):
    released = waiter(built, ["program"], not_before=0.05)
    turn(built)
    built.noticed.note(["/a.py"], 0.04)
    assert (released, built.due) == ([], 0.05)
    assert (turn(built, now=0.05).noticed, released) == ({"/a.py"}, [True])


def test_a_restart_counts_as_an_edit():
    freshness = Freshness(["program"], is_restart=True)
    assert not freshness.has_edits()
    turn(freshness)
    assert freshness.has_edits()


@pytest.mark.parametrize("phase", [Phase.FAILED, Phase.CLOSED])
def test_nobody_waits_for_a_writer_that_has_stopped(built, phase):
    built.saved.note(["a.py"], 0)
    before = waiter(built, ["docs"])
    built.take(0)
    built.end(phase)
    built.settle(IDLE)
    assert (before, waiter(built), built.phase) == ([True], [True], phase)
    assert built.has_edits() and built.has_disk(["docs"])


def test_changes_that_came_to_nothing_let_the_next_gather_unless_a_search_waits(built):
    built.noticed.note(["1.png"], 0)
    turn(built, IDLE._replace(noticed_in_vain=True), now=1)
    built.noticed.note(["2.png"], 1.1)
    assert built.due == 1.5
    waiter(built, ["program"])
    assert turn(built, now=1.2).noticed == {"2.png"}
    built.noticed.note(["a.py"], 9)
    assert built.due == 9.03
