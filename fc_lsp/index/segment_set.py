"""Which file lives in which segment, and which segments are worth merging. Only a workspace's writer changes it."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from fc_lsp.files.reasons import Reason
from fc_lsp.index.live_segment import LiveSegment, without
from fc_lsp.index.merge import merge_segments
from fc_lsp.index.segment import Segment
from fc_lsp.index.workers.jobs import Record

# Sizes are bytes of source. The cap bounds the memory that one merge takes.
_MAX_SEGMENT_BYTES = 200_000_000
_CHEAP_MERGE_BYTES = 1_000_000
_STEP_RATIO = 10
_MAX_DEAD_SHARE = 0.15


class SegmentSet:
    """Each file that has been read is either live in one segment or refused. No segment is listed twice."""

    def __init__(self, root: str) -> None:
        self.root = root
        self.segments: list[LiveSegment] = []
        self.refused: dict[str, Record] = {}
        self.refusals: Counter[Reason] = Counter()
        self._reasons: dict[str, Reason] | None = None

    def paths(self) -> set[str]:
        return set(self.refused).union(*(each.paths() for each in self.segments))

    def reasons(self) -> Mapping[str, Reason]:
        """Why each refused file is. The mapping is never changed, so a snapshot may keep it."""
        if self._reasons is None:
            self._reasons = {path: record.refusal for path, record in self.refused.items() if record.refusal}
        return self._reasons

    def record(self, path: str) -> Record | None:
        for each in self.segments:
            if (row := each.row_of(path)) is not None:
                return Record(each.stamps.item(row), each.segment.digests.item(row), each.verbatim.item(row), None)
        return self.refused.get(path)

    def stamp(self, path: str) -> int | None:
        record = self.record(path)
        return record.stamp if record else None

    def stamps(self) -> dict[str, int]:
        """Of all the files at once, for a restart."""
        stamps = {path: record.stamp for path, record in self.refused.items()}
        for each in self.segments:
            stamps.update(zip(each.paths(), each.stamps[each.live].tolist(), strict=True))
        return stamps

    def restore(self, segments: Sequence[LiveSegment], refused: Mapping[str, Record]) -> None:
        """Take in files that are not here yet."""
        self.segments = _united([*self.segments, *segments])
        self.refused |= refused
        self._reasons = None if refused else self._reasons
        self.refusals.update(record.refusal for record in refused.values() if record.refusal)

    def put(
        self, records: Mapping[str, Record], segment: Segment | None, buffers: Mapping[str, bytes] | None = None
    ) -> None:
        """Take in what was read. A file that is neither refused nor in the segment still has its indexed text."""
        indexed = records.keys() & (segment.paths if segment else ())
        refused = {path: record for path, record in records.items() if record.refusal}
        self.remove(indexed | refused.keys())
        self.restore((), refused)
        if unchanged := records.keys() - indexed - refused.keys():
            self.segments = [_restamped(each, each.rows_of(unchanged), records) for each in self.segments]
        if segment and indexed:
            live = np.array([path in indexed for path in segment.paths])
            added = LiveSegment(self.root, segment, live, np.zeros(len(live), np.int64), np.zeros_like(live), buffers)
            self.restore([_restamped(added, np.flatnonzero(live).tolist(), records)], {})

    def remove(self, paths: Collection[str]) -> None:
        self.segments = without(self.segments, paths)
        for path in self.refused.keys() & paths:
            if refusal := self.refused.pop(path).refusal:
                self.refusals[refusal] -= 1
                self._reasons = None

    def built_without(self, model: str) -> set[str]:
        """The files whose vectors come from another model, or none."""
        return {path for each in self.segments if each.segment.model != model for path in each.paths()}

    def merge_plan(self, still_building: bool) -> list[LiveSegment]:
        """The segments worth merging now. Sizes go in steps, so that an edit does not rewrite the base."""
        for model in {each.segment.model for each in self.segments}:
            alike = [each for each in self.segments if each.segment.model == model]
            if plan := _merge_plan(sorted(alike, key=lambda each: each.live_bytes), still_building):
                return plan
        return []

    def replace_merged(self, sources: Sequence[LiveSegment], merged: Segment) -> None:
        """Files that changed while the merge ran stay dead in its result."""
        present = {each.segment: each for each in self.segments}
        now = [present.pop(each.segment, replace(each, live=np.zeros_like(each.live))) for each in sources]
        live, stamps, verbatim = (
            np.concatenate([getattr(each, name)[then.live] for each, then in zip(now, sources, strict=True)])
            for name in ("live", "stamps", "verbatim")
        )
        buffers = {path: each.buffers[path] for each in now if each.buffers for path in each.paths()}
        # Rows that were taken from the cache meanwhile are not in the result.
        revived = (replace(each, live=each.live & ~then.live) for each, then in zip(now, sources, strict=True))
        self.segments = [*present.values(), *(each for each in revived if each.live_count)]
        if live.any():
            self.segments.insert(0, LiveSegment(self.root, merged, live, stamps, verbatim, buffers or None))

    def replace_segments(self, twins: Mapping[Segment, Segment]) -> None:
        """Swap segments for others that hold the same."""
        self.segments = _united(
            replace(each, segment=twins[each.segment]) if each.segment in twins else each for each in self.segments
        )


def merge(plan: Sequence[LiveSegment]) -> Segment:
    return merge_segments([(each.segment, each.live) for each in plan])


def _united(segments: Iterable[LiveSegment]) -> list[LiveSegment]:
    """A segment from the cache may be here already, with other rows live."""
    united: dict[Segment, LiveSegment] = {}
    for each in segments:
        other = united.get(each.segment)
        united[each.segment] = (
            each
            if other is None
            else replace(
                each,
                live=each.live | other.live,
                stamps=np.where(each.live, each.stamps, other.stamps),
                verbatim=np.where(each.live, each.verbatim, other.verbatim),
            )
        )
    return list(united.values())


def _restamped(segment: LiveSegment, rows: list[int], records: Mapping[str, Record]) -> LiveSegment:
    if not rows:
        return segment
    found = [records[segment.segment.paths[row]] for row in rows]
    stamps, verbatim = segment.stamps.copy(), segment.verbatim.copy()
    stamps[rows] = [record.stamp for record in found]
    verbatim[rows] = [record.verbatim for record in found]
    return replace(segment, stamps=stamps, verbatim=verbatim)


def _merge_plan(by_size: Sequence[LiveSegment], still_building: bool) -> list[LiveSegment]:
    plan: list[LiveSegment] = []
    total = 0
    for each in by_size:
        if each.live_bytes >= _MAX_SEGMENT_BYTES // 2:
            break
        if total + each.live_bytes > _MAX_SEGMENT_BYTES:
            return plan
        if plan and each.live_bytes > max(_STEP_RATIO * total, _CHEAP_MERGE_BYTES):
            if len(plan) > 1 and not still_building:
                return plan
            plan, total = [], 0
        plan.append(each)
        total += each.live_bytes
    if still_building:
        return []
    if len(plan) > 1:
        return plan
    return [each for each in by_size if each.live_bytes < (1 - _MAX_DEAD_SHARE) * each.segment.sizes.sum()][:1]
