"""The likeliest places in some candidate files, and the best line of each."""

import numpy as np
from numpy.typing import NDArray

from fc_lsp.index.packed import line_flags
from fc_lsp.index.segment import PlaceField
from fc_lsp.search.postings import Candidates, best


class Shortlist:
    """Each file's best place, and the best places of all."""

    def __init__(
        self, candidates: Candidates, scores: NDArray[np.float64], file_bonus: NDArray[np.float64], count: int
    ) -> None:
        """`scores` has an entry for every place of the candidates, and `file_bonus` for each of their files."""
        slots, starts = candidates.place_slots, candidates.place_starts
        # Earlier places win ties. Sorting by a tuple would cost more than the rest of this class.
        scores = scores.round(9) - (np.arange(len(slots)) - starts.take(slots)) * 2e-14
        chosen: NDArray[np.bool_] = scores == np.maximum.reduceat(scores, starts[:-1]).take(slots)
        chosen[best((scores + file_bonus.take(slots)) * (scores > 0), count, 0)] = True
        self.places = chosen.nonzero()[0]
        self.slots = slots.take(self.places)
        self.file_starts = self.slots.searchsorted(np.arange(len(candidates.files)))
        self.masks = candidates.line_masks(self.places)  # By place and term.
        self.fields = fields = candidates.place_rows("places", self.places)
        self.subjects = candidates.place_rows("place_subjects", self.places)
        self.code_lines = fields[:, PlaceField.CODE_LINES].astype(np.uint32)
        self.first_lines = fields[:, PlaceField.FIRST_LINE]

    def best_of_file(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.maximum.reduceat(values, self.file_starts)

    def best_lines(self, places: NDArray[np.intp], weights: NDArray[np.float64]) -> list[int]:
        """The line of each place whose terms weigh most, code counting for a little more than comments."""
        shares = (weights @ line_flags(self.masks.take(places, axis=0)).astype(np.float64)).round(9)
        shares *= 5 + line_flags(self.code_lines.take(places))
        lines: list[int] = (self.first_lines[places] + shares.argmax(axis=1)).tolist()
        return lines
