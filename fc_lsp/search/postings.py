"""Reads the postings of a query's terms: for every file first, then place by place for the chosen few."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fc_lsp.index.packed import Packed
from fc_lsp.index.segment import spans, starts_of
from fc_lsp.search.corpus import Corpus, joined

_SAMPLE_STEP = 16


class Postings:
    """One entry for each term and file that holds it. Dead files are in the arrays, but not in `counts`."""

    def __init__(self, corpus: Corpus, keys: NDArray[np.bytes_]) -> None:
        self.corpus = corpus
        self.term_count = len(keys)
        numbers = np.arange(len(keys))
        terms, files, packed = [], [], []
        self._positions: list[NDArray[np.int64]] = []
        self.counts: NDArray[np.int64] = np.zeros(len(keys), np.int64)
        for each, start in zip(corpus.segments, corpus.starts, strict=False):
            segment = each.segment
            first = segment.posting_starts[segment.terms.searchsorted(keys)]
            counts = segment.posting_starts[segment.terms.searchsorted(keys, "right")] - first
            positions = spans(first, counts)
            rows = segment.posting_files.take(positions).astype(np.intp)
            term = numbers.repeat(counts)
            if each.live_count < len(each.live):
                counts = counts - np.bincount(term[~each.live.take(rows)], minlength=len(keys))
            self.counts += counts
            self._positions.append(positions)
            terms.append(term)
            files.append(rows + start if start else rows)
            packed.append(segment.postings.take(positions))
        self.terms: NDArray[np.intp] = joined(terms)
        self.files: NDArray[np.intp] = joined(files)
        self.packed: Packed = joined(packed)
        self.rarity: NDArray[np.float64] = rarity_of(corpus, self.counts)

    def counts_by_file(self, terms: NDArray[np.intp] | None = None) -> NDArray[np.intp]:
        """How many of those terms, or of all, each file of the corpus holds."""
        files = self.files
        if terms is not None:
            is_counted = np.zeros(self.term_count, bool)
            is_counted[terms] = True
            files = files[is_counted.take(self.terms)]
        return np.bincount(files, minlength=self.corpus.size)

    def of(self, files: NDArray[np.intp]) -> "Candidates":
        """`files` must ascend."""
        chosen = np.zeros(self.corpus.size, bool)
        chosen[files] = True
        entries = chosen.take(self.files).nonzero()[0]
        return Candidates(self, files, entries, joined(self._positions).take(entries))


class Candidates:
    """Some files, numbered by slot, with their places numbered one after the other."""

    def __init__(
        self, postings: Postings, files: NDArray[np.intp], entries: NDArray[np.intp], positions: NDArray[np.int64]
    ) -> None:
        corpus = self.corpus = postings.corpus
        self.files = files
        slots = files.searchsorted(postings.files.take(entries))
        terms = postings.terms.take(entries)
        self.postings: Packed = np.zeros((len(files), postings.term_count), np.uint32)  # By slot and term.
        self.postings[slots, terms] = postings.packed.take(entries)

        first_places, place_counts, counts, places, lines = [], [], [], [], []
        for segment, span, rows in corpus.by_segment(files):
            own = positions if span.start is None else positions[(slots >= span.start) & (slots < span.stop)]
            first = segment.occurrence_starts.take(own)
            counts.append(segment.occurrence_starts.take(own + 1) - first)
            occurrences = spans(first, counts[-1])
            places.append(segment.occurrence_places.take(occurrences))
            lines.append(segment.occurrence_lines.take(occurrences))
            first_places.append(segment.place_starts.take(rows))
            place_counts.append(segment.place_starts.take(rows + 1) - first_places[-1])
        self.place_counts: NDArray[np.int64] = joined(place_counts)
        self.place_starts = starts_of(self.place_counts)
        self.place_slots = np.arange(len(files)).repeat(self.place_counts)
        self._place_shift = joined(first_places) - self.place_starts[:-1]
        # One occurrence for each term and place that holds it.
        self.occurrence_terms = terms.repeat(joined(counts))
        self.occurrence_places = self.place_starts.take(slots).repeat(joined(counts)) + joined(places)
        self.occurrence_lines: NDArray[np.uint32] = joined(lines)

    def file_rows(self, column: str) -> NDArray[Any]:
        return joined(
            [getattr(segment, column).take(rows, axis=0) for segment, _, rows in self.corpus.by_segment(self.files)]
        )

    def place_rows(self, column: str, places: NDArray[np.intp]) -> NDArray[Any]:
        """`places` must ascend."""
        slots = self.place_slots.take(places)
        rows = places + self._place_shift.take(slots)
        pieces = self.corpus.by_segment(self.files.take(slots))
        return joined([getattr(segment, column).take(rows[span], axis=0) for segment, span, _ in pieces])

    def place_at(self, file: int, line: int) -> int:
        """The place that holds a line of one of the files."""
        return int(self.place_starts[self.files.searchsorted(file)]) + self.corpus.file(file).place_at(line)

    def line_masks(self, places: NDArray[np.intp]) -> NDArray[np.uint32]:
        """For each of those places and each term, the lines that hold it. A place of -1 holds none."""
        # Occurrences in other places land in a spare row, and the one after it stays empty.
        row = np.full(len(self.place_slots) + 1, places.size)
        row[places.ravel()] = np.arange(places.size)
        row[-1] = places.size + 1
        masks = np.zeros((places.size + 2, self.postings.shape[1]), np.uint32)
        masks[row.take(self.occurrence_places), self.occurrence_terms] = self.occurrence_lines
        return masks.take(row.take(places), axis=0)


def rarity_of(corpus: Corpus, file_counts: NDArray[np.int64]) -> NDArray[np.float64]:
    return np.log1p((corpus.live_count - file_counts + 0.5) / (file_counts + 0.5))


def sums(groups: NDArray[np.integer], values: NDArray[np.floating], size: int) -> NDArray[np.float64]:
    """The sum of the values in each group. NumPy alone would give integers where there are no values."""
    return np.bincount(groups, values, size).astype(np.float64, copy=False)


def best(scores: NDArray[np.float64], count: int, above: float) -> NDArray[np.intp]:
    """The indices of the highest scores that pass `above`, in ascending order."""
    if len(scores) > _SAMPLE_STEP * count * 4:
        # The best of a sample are a floor for the best of all, which leaves few to partition.
        above = max(above, np.nextafter(np.partition(scores[::_SAMPLE_STEP], -count)[-count], -np.inf))
    passing = (scores > above).nonzero()[0]
    if len(passing) > count:
        passing = passing.take(scores.take(passing).argpartition(-count)[-count:])
        passing.sort()
    return passing
