"""One kind of content as it stands: which file lives in which segment. Only a workspace's writer changes it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from fc_lsp.files.reasons import Reason
from fc_lsp.index.segment import Segment
from fc_lsp.index.snapshot import Part
from fc_lsp.index.workers.jobs import Record

# Sizes are bytes of source. The cap bounds the memory that one merge takes.
_MAX_SEGMENT_BYTES = 200_000_000
_CHEAP_MERGE_BYTES = 1_000_000
_TIER_RATIO = 10
_MAX_DEAD_SHARE = 0.15


class LiveIndex:
    def __init__(self, root: str, buffers: Mapping[str, bytes] | None = None) -> None:
        self.records: dict[str, Record] = {}
        self.refused: dict[str, Reason] = {}
        self.parts: list[Part] = []
        self._root = root
        self._buffers = buffers

    def add(self, segment: Segment, live: Sequence[bool]) -> None:
        if any(live):
            self.parts.append(Part(self._root, segment, np.array(live, bool), self.records, self._buffers))

    def record(self, records: Mapping[str, Record]) -> None:
        self.records.update(records)
        for path in self.refused.keys() & records.keys():
            del self.refused[path]
        self.refused.update((path, record.refusal) for path, record in records.items() if record.refusal)

    def discard_rows(self, paths: Iterable[str]) -> None:
        self.parts = without(self.parts, [path for path in paths if path in self.records])

    def remove(self, paths: Iterable[str]) -> None:
        known = [path for path in paths if path in self.records]
        self.discard_rows(known)
        for path in known:
            del self.records[path]
            self.refused.pop(path, None)

    def built_without(self, model: str) -> set[str]:
        """The files whose vectors come from another model, or none."""
        return live_paths(part for part in self.parts if part.segment.model != model)

    def merge_plan(self, still_building: bool) -> list[Part]:
        """The parts worth merging now. Sizes go in tiers, so that an edit does not rewrite the base."""
        for model in {part.segment.model for part in self.parts}:
            parts = sorted(
                (part for part in self.parts if part.segment.model == model), key=lambda each: each.live_bytes
            )
            open_parts = [part for part in parts if part.live_bytes < _MAX_SEGMENT_BYTES // 2]
            plan: list[Part] = []
            total = 0
            for part in open_parts:
                if total + part.live_bytes > _MAX_SEGMENT_BYTES:
                    return plan
                if plan and part.live_bytes > max(_TIER_RATIO * total, _CHEAP_MERGE_BYTES):
                    if len(plan) > 1 and not still_building:
                        return plan
                    plan, total = [], 0
                plan.append(part)
                total += part.live_bytes
            if not still_building:
                if len(plan) > 1:
                    return plan
                for part in parts:
                    if part.live_bytes < (1 - _MAX_DEAD_SHARE) * part.segment.sizes.sum():
                        return [part]
        return []

    def replace_merged(self, sources: Sequence[Part], merged: Segment) -> None:
        """Files that changed while the merge ran stay dead in its result."""
        now = {part.segment: part.live for part in self.parts}
        live = np.concatenate([now.get(part.segment, np.zeros_like(part.live))[part.live] for part in sources])
        gone = {part.segment for part in sources}
        self.parts = [part for part in self.parts if part.segment not in gone]
        self.add(merged, live.tolist())

    def replace_segment(self, old: Segment, same: Segment) -> None:
        self.parts = [replace(part, segment=same) if part.segment is old else part for part in self.parts]


def live_paths(parts: Iterable[Part]) -> set[str]:
    return {part.segment.paths[row] for part in parts for row in np.flatnonzero(part.live).tolist()}


def without(parts: Sequence[Part], paths: Sequence[str]) -> list[Part]:
    """The parts with those files dead. Parts that hold none of them are kept as they are."""
    result = []
    for part in parts:
        rows = [row for path in paths if (row := part.segment.rows.get(path)) is not None and part.live[row]]
        if rows:
            live = part.live.copy()
            live[rows] = False
            part = replace(part, live=live)
        if part.live_count:
            result.append(part)
    return result
