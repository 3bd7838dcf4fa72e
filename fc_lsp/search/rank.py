"""A search from end to end: exact matches first, then files by their signals, then the places inside them."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from fc_lsp.notices import Code, notice
from fc_lsp.search import weights as weighing
from fc_lsp.search.corpus import Corpus
from fc_lsp.search.evidence import Evidence, gather
from fc_lsp.search.follow_up import follow_up
from fc_lsp.search.hits import Spot, hits_at
from fc_lsp.search.meaning import nearest_in_meaning
from fc_lsp.search.query import parse
from fc_lsp.search.weights import Weights
from fc_lsp.search.wording import Wording
from fc_lsp.types import Options, SearchResult

# A file may hold several hits, but the first hits are of different files, and repeats get only a share.
_LEADING_FILES = 2
_REPEAT_SHARE = 0.2
_FAR = 1000
_BEHIND = 0.5
_HANDFUL = 14
_WEAK_COVERAGE = 0.4
_WEAK = notice(Code.FC_WEAK_MATCH, "Nothing matches well, so these hits are guesses. Try other words.")
_NO_WORDS = notice(Code.FC_WEAK_MATCH, "Punctuation alone is not indexed. Add a word from the same line.")
_NO_LITERAL = notice(Code.FC_LITERAL_NOT_FOUND, "No line holds the quoted text, so these hits only share its words.")


def search(corpus: Corpus, allowed: NDArray[np.bool_], text: str, options: Options) -> SearchResult:
    query = parse(text)
    if not query.words:
        return SearchResult(notices=(_NO_WORDS,))
    wording = Wording(corpus, query)
    evidence = gather(corpus, allowed, query, wording, options.limit)
    if evidence is None:
        guesses = () if query.literals else nearest_in_meaning(corpus, allowed, wording.words, options.limit)
        hits = hits_at(corpus, guesses, (), options.limit)
        return SearchResult(hits=tuple(hits), notices=(_WEAK,) if hits else ())
    spots = ranked_spots(corpus, evidence, weighing.shipped(corpus.model is not None), options.limit, options.explain)
    hits = hits_at(corpus, spots, wording.stems[: wording.typed_count], options.limit)
    is_weak = evidence.coverage * (1 - wording.unknown_share) < _WEAK_COVERAGE
    notices = () if evidence.is_certain else (_NO_LITERAL,) if query.literals else (_WEAK,) if is_weak else ()
    return SearchResult(hits=tuple(hits), notices=notices, follow_up=follow_up(hits, text))


def ranked_spots(
    corpus: Corpus, evidence: Evidence, weights: dict[str, Weights], limit: int, explain: bool
) -> Iterator[Spot]:
    shortlist, files = evidence.shortlist, evidence.files
    file_scores = weighing.score(evidence.file_signals, weights["files"]) + corpus.tie_breakers.take(files)

    def explained(slot: int, more: dict[str, float]) -> dict[str, float] | None:
        return weighing.parts(evidence.file_signals, weights["files"], slot) | more if explain else None

    slots = files.searchsorted([each.file for each in evidence.exact]).tolist() if evidence.exact else []
    exact = sorted(
        zip(evidence.exact, slots, strict=True),
        key=lambda pair: (-pair[0].certainty, -file_scores[pair[1]], not pair[0].is_type, -pair[0].lines),
    )
    doubtful = {each.file: each for each, _ in reversed(exact) if each.is_topic}
    for each, slot in exact:
        if not each.is_topic:
            why = explained(slot, {f"exact {each.signal}": round(each.certainty, 3)})
            yield Spot(each.file, each.line, each.focus, why, each.definition)

    place_scores = weighing.score(shortlist.signals, weights["places"])
    by_file = np.lexsort((-place_scores, shortlist.slots))
    repeats = np.arange(len(by_file)) - shortlist.file_starts.take(shortlist.slots)
    place_scores = place_scores.take(by_file)
    behind = place_scores - place_scores.take(shortlist.file_starts).take(shortlist.slots)
    # A file whose path answers the query is the answer itself, and has less need of a second hit.
    in_path = evidence.file_signals["words in path"].take(shortlist.slots)
    penalty = weights["repeats"]["any"] + weights["repeats"]["words in path"] * in_path - _BEHIND * behind
    totals = file_scores.take(shortlist.slots) - (repeats > 0) * penalty
    totals[shortlist.file_starts.take((-file_scores).argsort()[:_LEADING_FILES])] += _FAR
    order = (-totals).argsort(kind="stable")
    is_repeat = repeats.take(order) > 0
    crowding = is_repeat & (is_repeat.cumsum() > _REPEAT_SHARE * limit)
    order = by_file.take(order.take(crowding.argsort(kind="stable")))
    # Few places are ever shown, so their lines are worked out a handful at a time.
    for first in range(0, len(order), _HANDFUL):
        places = order[first : first + _HANDFUL]
        for place, line in zip(places.tolist(), shortlist.best_lines(places), strict=True):
            slot = shortlist.slots.item(place)
            if named := doubtful.pop(files.item(slot), None):
                yield Spot(named.file, named.line, named.focus, explained(slot, {}), named.definition)
            else:
                more = weighing.parts(shortlist.signals, weights["places"], place) if explain else {}
                yield Spot(files.item(slot), line, "", explained(slot, more))
