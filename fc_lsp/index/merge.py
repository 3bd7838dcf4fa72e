"""Joins the live files of several segments into one, without reading any source again."""

from collections.abc import Sequence
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fc_lsp.index.segment import Segment, spans, starts_of

_PER_FILE = ("digests", "sizes", "files", "file_name_hashes", "name_words", "imports", "file_vectors", "name_vectors")
_BELOW_FILES = {
    "place_starts": ("places", "place_subjects", "place_vectors"),
    "definition_starts": ("definitions", "name_hashes", "title_offsets"),
    "title_starts": ("titles",),
}


def merge_segments(sources: Sequence[tuple[Segment, NDArray[np.bool_]]]) -> Segment:
    """The segments must share a model. Files keep their order."""
    arrays: dict[str, Any] = {
        name: np.concatenate([getattr(segment, name)[live] for segment, live in sources]) for name in _PER_FILE
    }
    for starts, names in _BELOW_FILES.items():
        counts = [np.diff(getattr(segment, starts)) for segment, _ in sources]
        arrays[starts] = starts_of(
            np.concatenate([each[live] for each, (_, live) in zip(counts, sources, strict=True)])
        )
        kept = [_selection(live.repeat(each)) for each, (_, live) in zip(counts, sources, strict=True)]
        for name in names:
            arrays[name] = np.concatenate(
                [getattr(seg, name)[rows] for (seg, _), rows in zip(sources, kept, strict=True)]
            )
    return Segment(
        model=sources[0][0].model,
        paths=[path for segment, live in sources for path in compress(segment.paths, live.tolist())],
        languages=[language for segment, live in sources for language in compress(segment.languages, live.tolist())],
        **arrays,
        **_merge_postings(sources),
    )


def _selection(kept: NDArray[np.bool_]) -> NDArray[np.bool_] | slice:
    return slice(None) if kept.all() else kept


class _LivePostings:
    """A segment's postings less those of dead files, with their counts for each term that is left."""

    def __init__(self, segment: Segment, live: NDArray[np.bool_]) -> None:
        self.segment, self.live = segment, live
        posting_starts = segment.posting_starts
        occurrence_starts: NDArray[np.integer] = segment.occurrence_starts
        self.postings: NDArray[np.bool_] | slice = slice(None)
        self.occurrences: NDArray[np.bool_] | slice = slice(None)
        if not live.all():
            self.postings = alive = live[segment.posting_files]
            counts = np.diff(occurrence_starts)
            self.occurrences = alive.repeat(counts)
            posting_starts, occurrence_starts = starts_of(alive)[posting_starts], starts_of(counts[alive])
        self.occurrence_starts = occurrence_starts
        used = np.diff(posting_starts) > 0
        self.terms = segment.terms[used]
        self.posting_counts = np.diff(posting_starts)[used]
        self.occurrence_counts = np.diff(occurrence_starts[posting_starts])[used]


def _merge_postings(sources: Sequence[tuple[Segment, NDArray[np.bool_]]]) -> dict[str, Any]:
    parts = [_LivePostings(segment, live) for segment, live in sources]
    terms = np.concatenate([part.terms for part in parts])
    # A stable sort merges the sorted runs, and keeps each term's postings in the order of their files.
    order = terms.argsort(kind="stable")
    terms = terms[order]
    is_new = np.ones(len(terms) + 1, bool)
    is_new[1:-1] = terms[1:] != terms[:-1]
    rank = np.empty_like(order)
    rank[order] = np.arange(len(order))
    posting_at = starts_of(np.concatenate([part.posting_counts for part in parts])[order])
    occurrence_at = starts_of(np.concatenate([part.occurrence_counts for part in parts])[order])

    files, postings = np.empty(posting_at[-1], np.int32), np.empty(posting_at[-1], np.uint32)
    occurrence_starts = np.zeros(posting_at[-1] + 1, np.int32)
    places, lines = np.empty(occurrence_at[-1], np.uint16), np.empty(occurrence_at[-1], np.uint32)
    first_file = 0
    for part, ranks in zip(parts, np.split(rank, starts_of([len(part.terms) for part in parts])[1:-1]), strict=True):
        segment = part.segment
        target = spans(posting_at[ranks], part.posting_counts)
        files[target] = (part.live.cumsum() + (first_file - 1))[segment.posting_files[part.postings]]
        postings[target] = segment.postings[part.postings]
        occurrence_starts[1:][target] = np.diff(part.occurrence_starts)
        target = spans(occurrence_at[ranks], part.occurrence_counts)
        places[target] = segment.occurrence_places[part.occurrences]
        lines[target] = segment.occurrence_lines[part.occurrences]
        first_file += int(part.live.sum())
    return {
        "terms": terms[is_new[:-1]],
        "posting_starts": posting_at[is_new],
        "posting_files": files,
        "postings": postings,
        "occurrence_starts": occurrence_starts.cumsum(out=occurrence_starts),
        "occurrence_places": places,
        "occurrence_lines": lines,
    }
