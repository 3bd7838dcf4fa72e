"""The last resort for a query that shares no word with any file: the places nearest in meaning."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from fc_lsp.embedding.model import VECTOR_NORM, packed_cosines
from fc_lsp.index.segment import PlaceField
from fc_lsp.search.corpus import Corpus
from fc_lsp.search.hits import Spot
from fc_lsp.search.postings import best

# Well above the cosine of unrelated texts, in any model of useful width.
_MIN_COSINE = 0.4
_MAX_TOKENS_OF_A_WORD = 3
_FILES = 20


def nearest_in_meaning(corpus: Corpus, allowed: NDArray[np.bool_], words: Sequence[str], limit: int) -> list[Spot]:
    model = corpus.model
    if model is None:
        return []
    # A model gives any string a vector, but one pieced together from scraps means nothing.
    real = [
        word
        for word, tokens in zip(words, model.tokens(words), strict=True)
        if 0 < len(tokens) <= _MAX_TOKENS_OF_A_WORD
    ]
    if not real:
        return []
    vector = model.embed(real)[0]
    closeness = np.concatenate([np.einsum("ij,j->i", part.segment.file_vectors, vector) for part in corpus.parts])
    found = []
    for file in best((closeness + corpus.tie_breakers) * allowed, max(_FILES, limit), 0).tolist():
        part, row = corpus.locate(file)
        first, end = part.segment.place_starts[row : row + 2]
        cosines = packed_cosines(part.segment.place_vectors[first:end], vector) / VECTOR_NORM**2
        if cosines.max() >= _MIN_COSINE:
            line = part.segment.places.item(first + cosines.argmax(), PlaceField.FIRST_LINE)
            found.append((-float(cosines.max()) * corpus.priors.item(file), Spot(file, line)))
    return [spot for _, spot in sorted(found)]
