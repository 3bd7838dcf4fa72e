"""How much of a query some terms cover, by several ways of sharing the query out among its terms."""

import numpy as np
from numpy.typing import NDArray

from fc_lsp.search.postings import Candidates
from fc_lsp.search.terms.terms import Origin, Terms, shares_of

# The ways of sharing a query out. In the first three, synonyms count for their words.
RARITY, LEAD, LOCAL_RARITY = 0, 1, 2  # Rarity in the workspace; what the query leads with; rarity among the candidates.
WORDS, COMPOUNDS, NAMES, CODE = (
    3,
    4,
    5,
    6,
)  # Only its words as typed; its compounds; its names; the code that it quotes.
_MOST_BY_SYNONYMS = 0.7


class Coverage:
    def __init__(self, terms: Terms, candidates: Candidates) -> None:
        words, rarity = terms.of(Origin.WORD), terms.word_rarity
        self._substitutes, self._words = terms.substitutes, terms.words
        self.lead = shares_of(np.sqrt(rarity) * [word.lead for word in words])
        # Among files about one subject, its words no longer tell one place from another.
        places = np.bincount(candidates.occurrence_terms, minlength=len(terms.terms)).take(terms.words)
        local_rarity = np.log1p(len(candidates.place_slots) / (places + 1)) * (places > 0)
        local = shares_of(local_rarity * [word.weight for word in words])
        self._by_word = np.array([terms.word_shares, self.lead, local]).T
        traits = np.array([(term.origin is Origin.WORD, term.in_code, term.is_name, term.lead) for term in terms.terms])
        is_word, in_code, is_name, lead = traits.T
        self.named = np.array([is_name, is_name * (lead > 0)]).T  # Anywhere, and in what the query leads with.
        known_rarity = terms.postings.rarity * terms.known
        names = known_rarity * is_name * (1 + lead)
        self._by_term = np.array(
            [
                terms.shares * is_word,
                terms.shares * (1 - is_word),
                names / (names.sum() + 2),
                shares_of(known_rarity * in_code),
            ]
        ).T

    def every_way(self, held: NDArray[np.generic]) -> NDArray[np.float64]:
        """The last axis says how far each term is held, from 0 to 1. In the result it has a share for each way."""
        # One product of two dimensions is far quicker than a stack of them.
        rows = held.reshape(-1, held.shape[-1]).astype(np.float64, copy=False)
        by_word = np.minimum(rows @ self._substitutes, np.maximum(rows.take(self._words, axis=1), _MOST_BY_SYNONYMS))
        return np.concatenate([by_word @ self._by_word, rows @ self._by_term], axis=1).reshape(*held.shape[:-1], -1)
