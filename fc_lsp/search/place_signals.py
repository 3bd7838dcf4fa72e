"""The likeliest places in the candidate files, each with its best line and its signals."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fc_lsp.embedding.model import packed_cosines
from fc_lsp.index.segment import PLACE_LINES, PlaceField, Seen
from fc_lsp.search.postings import Candidates, best, line_bits, sums
from fc_lsp.search.wording import Wording

Signals = dict[str, Any]  # Arrays of numbers or flags, one entry for each candidate.

IN_PATH = int(Seen.FILE_NAME | Seen.FOLDER)
_SHORTLIST = 40
# By the number of lines that hold a term.
_SATURATED = np.arange(33) / (np.arange(33) + 1.0)


def standardised(values: NDArray[np.floating]) -> NDArray[np.float64]:
    """Free of the embedding model's scale."""
    centred = values.astype(np.float64)
    centred -= centred.sum() / len(centred)
    return centred / (np.sqrt(centred @ centred / len(centred)) + 1.0)


def shortlist_places(
    candidates: Candidates, scores: NDArray[np.float64], file_bonus: NDArray[np.float64], count: int
) -> NDArray[np.intp]:
    """Each file's best place, and the best of all."""
    slots, starts = candidates.place_slots, candidates.place_starts
    # Earlier places win ties.
    scores = scores.round(9) - (np.arange(len(slots)) - starts.take(slots)) * 2e-14
    chosen: NDArray[np.bool_] = scores == np.maximum.reduceat(scores, starts[:-1]).take(slots)
    chosen[best((scores + file_bonus.take(slots)) * (scores > 0), count, 0)] = True
    return chosen.nonzero()[0]


class Shortlist:
    def __init__(
        self,
        candidates: Candidates,
        wording: Wording,
        file_scores: NDArray[np.float64],
        vector: NDArray[np.float32] | None,
        limit: int,
    ) -> None:
        masks, words, weights = candidates.occurrence_lines, wording.word_count, wording.weights
        worth = (_SATURATED.take(np.bitwise_count(masks << 1)) + 0.5 * (masks >> PLACE_LINES)) * weights.take(
            candidates.occurrence_terms
        )
        rough = sums(candidates.occurrence_places, worth, len(candidates.place_slots))
        places = shortlist_places(candidates, rough, 0.5 * file_scores, _SHORTLIST + limit)
        self.slots = candidates.place_slots.take(places)
        self.file_starts = self.slots.searchsorted(np.arange(len(candidates.files)))

        fields = candidates.place_rows("places", places)
        masks = candidates.line_masks(places)
        in_name, lines = masks >> PLACE_LINES, masks << 1
        holds = masks[:, :words] > 0
        in_path = (candidates.fields[:, :words] & IN_PATH << 8 > 0).take(self.slots, axis=0)
        code = fields[:, PlaceField.CODE_LINES].astype(np.uint32)
        self._masks, self._code, self._weights = masks, code, weights
        self._first_lines = fields[:, PlaceField.FIRST_LINE]
        pairs = lines[:, : words - 1] & lines[:, 1:words]
        self.signals: Signals = {
            "beyond the path": (holds & ~in_path) @ weights[:words],
            "neighbours on one line": (pairs > 0) @ (weights[: words - 1] + weights[1:words]) / 2,
            "words in its name": in_name[:, :words] @ weights[:words],
            "compound in its name": (in_name[:, words:] * weights[words:]).max(axis=1, initial=0),
            "compound in place": ((lines[:, words:] > 0) * weights[words:]).max(axis=1, initial=0),
            "lines of code": np.log1p(np.bitwise_count(code), dtype=np.float64),
        }
        if vector is not None:
            self.signals["meaning of place"] = standardised(
                packed_cosines(candidates.place_rows("place_vectors", places), vector)
            )

    def best_of_file(self, signal: str) -> NDArray[np.float64]:
        return np.maximum.reduceat(self.signals[signal], self.file_starts)

    def best_lines(self, places: NDArray[np.intp]) -> list[int]:
        """The line of each place that holds most of the query, code counting for a little more than comments."""
        shares = (self._weights @ line_bits(self._masks.take(places, axis=0)).astype(np.float64)).round(9)
        shares *= 5 + line_bits(self._code.take(places))
        lines: list[int] = (self._first_lines[places] + shares[:, :PLACE_LINES].argmax(axis=1)).tolist()
        return lines
