"""How close each file, file name and place is to the query, by the static model's vectors."""

import numpy as np

from fc_lsp.embedding.model import VECTOR_NORM, packed_cosines
from fc_lsp.search.signals.evidence import Evidence, side_by_side, standardised

# Sets a cosine well above the 1 that `standardised` adds to a spread.
_SCALE = 1000


def measure(evidence: Evidence) -> None:
    vectors, candidates, shortlist = evidence.context.vectors, evidence.candidates, evidence.shortlist
    if vectors is None:
        return
    whole = vectors[0]
    places = standardised(packed_cosines(candidates.place_rows("place_vectors", shortlist.places), whole))
    files = candidates.file_rows("file_vectors").astype(np.float64)
    plain = standardised(files @ whole)
    # What the candidates have in common says nothing about which is best.
    files -= files.sum(axis=0) / len(files)
    apart = standardised(VECTOR_NORM * (files @ whole) / (np.sqrt(np.einsum("ij,ij->i", files, files)) + 1))
    names = candidates.file_rows("name_vectors").astype(np.float32) @ vectors.T
    nearest_word = (names[:, 1:] * evidence.context.word_emphasis).max(axis=1, initial=0)
    evidence.place_signals["meaning of place"] = places
    evidence.file_signals |= {
        "meaning of file": side_by_side(apart, plain),
        "meaning of best place": standardised(_SCALE * shortlist.best_of_file(places)),
        "meaning of name": side_by_side(standardised(nearest_word), standardised(names[:, 0])),
    }
