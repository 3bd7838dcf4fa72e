"""The order of the hits: exact matches first, then files by their signals, then the places inside them."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from fc_lsp.search.exact.match import Exact
from fc_lsp.search.hits import Spot
from fc_lsp.search.rank import weights as weighing
from fc_lsp.search.rank.weights import Weights
from fc_lsp.search.signals.evidence import Evidence

# A file may hold several hits, but the first hits are of different files, and repeats get only a share.
_LEADING_FILES = 2
_REPEAT_SHARE = 0.2
_BEHIND = 0.5
_HANDFUL = 14


def ranked_spots(evidence: Evidence, weights: dict[str, Weights], explain: bool) -> Iterator[Spot]:
    shortlist, files = evidence.shortlist, evidence.files
    file_scores = weighing.score(evidence.file_signals, weights["files"])
    file_scores += evidence.context.corpus.tie_breakers.take(files)

    def explained(file: int, more: dict[str, float]) -> dict[str, float] | None:
        if not explain:
            return None
        return weighing.parts(evidence.file_signals, weights["files"], int(files.searchsorted(file))) | more

    def standing(match: Exact) -> tuple[object, ...]:
        return match.precedence, file_scores[files.searchsorted(match.file)], match.is_type, match.length

    exact = sorted(evidence.exact, key=standing, reverse=True)
    for each in exact:
        if not each.is_topic:
            yield Spot(
                each.file, each.line, each.focus, explained(each.file, {f"exact {each.kind}": 1}), each.definition
            )

    topics = {each.file: each for each in reversed(exact) if each.is_topic}
    order = _place_order(evidence, weights, file_scores)
    # Few places are ever shown, so their lines are worked out a handful at a time.
    for first in range(0, len(order), _HANDFUL):
        places = order[first : first + _HANDFUL]
        for place, line in zip(places.tolist(), shortlist.best_lines(places, evidence.terms.shares), strict=True):
            file = files.item(shortlist.slots.item(place))
            if named := topics.pop(file, None):
                yield Spot(file, named.line, named.focus, explained(file, {}), named.definition)
            else:
                more = weighing.parts(evidence.place_signals, weights["places"], place) if explain else {}
                yield Spot(file, line, "", explained(file, more))


def _place_order(evidence: Evidence, weights: dict[str, Weights], file_scores: NDArray[np.float64]) -> NDArray[np.intp]:
    shortlist = evidence.shortlist
    place_scores = weighing.score(evidence.place_signals, weights["places"])
    by_file = np.lexsort((-place_scores, shortlist.slots))
    is_repeat = np.arange(len(by_file)) > shortlist.file_starts.take(shortlist.slots)
    place_scores = place_scores.take(by_file)
    behind = place_scores - place_scores.take(shortlist.file_starts).take(shortlist.slots)
    # A file whose path answers the query is the answer itself, and has less need of a second hit.
    in_path = evidence.file_signals["words in path"].take(shortlist.slots)
    penalty = weights["repeats"]["any"] + weights["repeats"]["words in path"] * in_path - _BEHIND * behind
    totals = file_scores.take(shortlist.slots) - is_repeat * penalty
    leads = np.zeros(len(totals), bool)
    leads[shortlist.file_starts.take((-file_scores).argsort()[:_LEADING_FILES])] = True
    order = np.lexsort((-totals, ~leads))
    is_repeat = is_repeat.take(order)
    crowding = is_repeat & (is_repeat.cumsum() > _REPEAT_SHARE * evidence.context.limit)
    return by_file.take(order.take(crowding.argsort(kind="stable")))
