"""One segment can reach a process twice, by its own save and by another's, at moments that a test cannot arrange."""

import copy

import pytest

from fc_lsp.index.build.builder import Document, build_segment
from fc_lsp.index.segment_set import SegmentSet, merge
from fc_lsp.index.workers.jobs import Record
from fc_lsp.syntax.parsing import Parsed


def segment_of(*paths):
    return build_segment(
        [Document(path, "python", "code", 0, b"x = 1\n", Parsed([], [])) for path in paths], None
    ).segment


def put(files, segment, **stamps):
    files.put({path: Record(stamp, 0, True, None) for path, stamp in stamps.items()}, segment)


def test_a_segment_that_is_adopted_while_it_is_being_saved_keeps_its_files():
    files, built = SegmentSet("/"), segment_of("a", "b")
    saved = copy.copy(built)
    put(files, built, a=1, b=2)
    put(files, saved, b=3)
    files.replace_segments({built: saved})
    put(files, segment_of("c"), c=4)
    plan = files.merge_plan(still_building=False)
    files.replace_merged(plan, merge(plan))
    assert files.stamps() == {"a": 1, "b": 3, "c": 4}


def test_a_manifest_that_names_a_segment_twice_keeps_its_files():
    files, segment = SegmentSet("/"), segment_of("a", "b")
    for stamps in ({"a": 1}, {"b": 2}):
        put(entry := SegmentSet("/"), segment, **stamps)
        files.restore(entry.segments, {})
    put(files, segment_of("c"), c=3)
    plan = files.merge_plan(still_building=False)
    files.replace_merged(plan, merge(plan))
    assert files.stamps() == {"a": 1, "b": 2, "c": 3}


@pytest.mark.parametrize("adopted", [{"a": 5}, {"b": 6}, {"a": 5, "b": 6}])
def test_files_that_are_adopted_during_a_merge_are_kept_once(adopted):
    files, segment = SegmentSet("/"), segment_of("a", "b")
    put(files, segment, a=1)
    put(files, segment_of("c"), c=3)
    plan = files.merge_plan(still_building=False)
    put(files, segment, **adopted)
    files.replace_merged(plan, merge(plan))
    assert files.stamps() == {"a": 1, "c": 3} | adopted
    assert sum(each.live_count for each in files.segments) == len(files.paths())
