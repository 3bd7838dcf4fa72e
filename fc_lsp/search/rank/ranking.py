"""From the evidence to ranked lines: the instant network, the refiner if there is one, and the order."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from fc_lsp.embedding.transformer import Compare
from fc_lsp.search.hits import Spot
from fc_lsp.search.rank import confidence
from fc_lsp.search.rank.network import REFINED, Inputs, instant_name, shipped
from fc_lsp.search.rank.order import exact_order, place_order
from fc_lsp.search.rank.specialists import with_specialists
from fc_lsp.search.refine.describing import excerpt_at, query_texts
from fc_lsp.search.refine.refining import closeness_by_place, places_to_read, refined_chances, second_inputs
from fc_lsp.search.retrieve.meaning import is_plausible
from fc_lsp.search.signals.evidence import Evidence

_HANDFUL = 14
# Unrelated texts stay below this cosine in a sentence transformer.
_LEAST_CLOSENESS = 0.25


class Ranking:
    def __init__(self, evidence: Evidence, inputs: Inputs, compare: Compare | None) -> None:
        self._evidence, self._inputs = evidence, inputs
        self._network = shipped(instant_name(evidence.context.corpus.model is not None))
        self._chances = self._network.chances(inputs)
        self._second: tuple[Inputs, list[int]] | None = None
        self._closeness = np.zeros((len(inputs.slots), 2))
        is_kept = self._refine(compare) if compare and not evidence.is_certain else True
        self._chances = with_specialists(self._network, inputs, self._chances) * is_kept
        self._order = place_order(inputs, self._chances)

    @property
    def is_refined(self) -> bool:
        return self._second is not None

    @property
    def is_weak(self) -> bool:
        weights = (shipped(REFINED) if self.is_refined else self._network).confidence
        return confidence.is_weak(confidence.confidence_signals(self._inputs, self._chances, self._closeness), weights)

    def spots(self, explain: bool) -> Iterator[Spot]:
        evidence, slots = self._evidence, self._inputs.slots
        if evidence.is_certain:
            chances = np.log(np.bincount(slots, self._chances) + 1e-300).round(4)
            chances += evidence.context.corpus.tie_breakers.take(evidence.files)
            for each in exact_order(evidence.exact, dict(zip(evidence.files.tolist(), chances.tolist(), strict=True))):
                why = {f"exact {each.kind}": 1.0} if explain else None
                yield Spot(each.file, each.line, each.focus, why, each.definition)
        # Few places are ever shown, so their lines are worked out a handful at a time.
        for first in range(0, len(self._order), _HANDFUL):
            places = self._order[first : first + _HANDFUL]
            for place, spot in zip(places.tolist(), evidence.spots(places), strict=True):
                yield spot._replace(explain=self._parts(place)) if explain else spot

    def _refine(self, compare: Compare) -> NDArray[np.bool_]:
        """Returns which places are worth showing: some were retrieved only for the refiner to judge."""
        evidence, context = self._evidence, self._evidence.context
        read = places_to_read(self._inputs, self._chances)
        excerpts = [excerpt_at(context.corpus.file(spot.file), spot.line) for spot in evidence.spots(read)]
        closeness = compare(query_texts(context.query), [each.description for each in excerpts])
        is_kept = self._plausible_places()
        if closeness:
            second = second_inputs(self._inputs, self._chances, read, excerpts, closeness)
            self._chances = refined_chances(shipped(REFINED), second, self._chances, read)
            self._second = second, read.tolist()
            self._closeness = closeness_by_place(closeness, read, len(is_kept))
        return is_kept | (self._closeness[:, 0] >= _LEAST_CLOSENESS)

    def _plausible_places(self) -> NDArray[np.bool_]:
        evidence = self._evidence
        return np.array([is_plausible(evidence.context, file) for file in evidence.files.tolist()])[self._inputs.slots]

    def _parts(self, place: int) -> dict[str, float]:
        parts = self._network.parts(self._inputs, place)
        if self._second and place in self._second[1]:
            more = shipped(REFINED).parts(self._second[0], self._second[1].index(place))
            parts |= {name: part for name, part in more.items() if name not in self._inputs.columns}
        return parts
