"""First version."""

import numpy as np

from fc_lsp.search.corpus import Corpus
from fc_lsp.search.hits import Spot, hits_at
from fc_lsp.search.postings import best
from fc_lsp.search.query import parse
from fc_lsp.search.wording import Wording
from fc_lsp.types import Options, SearchResult


def search(corpus: Corpus, allowed, text: str, options: Options, skip=None) -> SearchResult:
    query = parse(text)
    if not query.identifiers:
        return SearchResult()
    wording = Wording(corpus, query.identifiers)
    postings = wording.postings
    code = postings.fields.view(np.uint8).reshape(-1, 8)
    impact = code[:, 0] / 255 + (code[:, 1] & 1) * 0.6 + (code[:, 1] & 8 > 0) * 0.4 + (code[:, 1] & 64 > 0) * 0.3
    scores = np.bincount(postings.files, impact * wording.weights[postings.terms], corpus.size) * allowed
    scores = scores * np.where(corpus.roles & 15, 0.5, 1) * (1 + corpus.tie_breakers)
    files = best(scores, max(40, options.limit), 0)
    if not len(files):
        return SearchResult()
    candidates = postings.of(files)
    lines = candidates.occurrence_lines
    place = np.bincount(
        candidates.occurrence_places,
        wording.weights[candidates.occurrence_terms] * ((lines > 0) + (lines >> 31)),
        len(candidates.place_slots),
    )
    places = np.array(
        [s + place[s:e].argmax() for s, e in zip(candidates.place_starts, candidates.place_starts[1:], strict=False)]
    )
    masks = candidates.line_masks(places)
    bits = np.unpackbits(masks.view(np.uint8), axis=1, bitorder="little").reshape(len(places), -1, 32)[:, :, :31]
    line = np.einsum("ptl,t->pl", bits, wording.weights).argmax(1) + candidates.place_rows("places", places)[:, 0]
    order = (-scores[files] - place[places]).argsort()
    spots = (Spot(int(files[i]), int(line[i])) for i in order if files[i] != skip)
    return SearchResult(hits=tuple(hits_at(corpus, spots, wording.stems, options.limit)))
