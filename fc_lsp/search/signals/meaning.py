"""How close each file, file name and place is to the query, by the static model's vectors."""

import numpy as np

from fc_lsp.embedding.model import packed_cosines
from fc_lsp.search.signals.evidence import Evidence, standardised


def measure(evidence: Evidence) -> None:
    model, candidates, shortlist = evidence.context.corpus.model, evidence.candidates, evidence.shortlist
    if model is None:
        return
    vectors = model.embed(evidence.terms.spellings)
    whole, words = vectors[0], vectors[1:]
    places = standardised(packed_cosines(candidates.place_rows("place_vectors", shortlist.places), whole))
    files = candidates.file_rows("file_vectors").astype(np.float64)
    # What the candidates have in common says nothing about which is best.
    files -= files.sum(axis=0) / len(files)
    names = candidates.file_rows("name_vectors") @ words.T * evidence.early_shares
    evidence.place_signals["meaning of place"] = places
    evidence.file_signals |= {
        "meaning of file": standardised(300 * (files @ whole) / (np.sqrt(np.einsum("ij,ij->i", files, files)) + 1)),
        "meaning of best place": standardised(1000 * shortlist.best_of_file(places)),
        "meaning of name": standardised(names.max(axis=1)),
    }
