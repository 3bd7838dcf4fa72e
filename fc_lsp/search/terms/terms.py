"""The index terms that stand for a query: where each comes from, and how much it counts."""

from collections.abc import Collection, Iterable
from enum import IntEnum, auto
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fc_lsp.index.terms import stems_of, term_keys
from fc_lsp.search.corpus import Corpus
from fc_lsp.search.postings import Postings, rarity_of
from fc_lsp.search.terms import lexicon

_SYNONYM_WORTH = 0.6


class Origin(IntEnum):
    WORD = auto()
    COMPOUND = auto()  # An identifier of several words, as typed.
    JOIN = auto()  # Neighbouring words run together, since "status line" may be `statusline` or `StatusLine`.
    SYNONYM = auto()


_ORIGINS = tuple(Origin)


class Term(NamedTuple):
    stem: str
    spelling: str
    origin: Origin
    weight: float = 1.0  # Before its rarity is counted.
    lead: float = 0.0  # Its weight in what the query leads with: a report's title, or the first words of a question.
    in_code: float = 0.0  # Its weight in the code that a report quotes.
    is_name: bool = False  # Written as a name in the code: with a capital, an underscore or brackets.
    stands_for: tuple[str, ...] = ()  # The stems of the words that a synonym may replace.


class Terms:
    """Distinct terms with their postings. Each is a column of the arrays here and of those in `Candidates`."""

    def __init__(self, corpus: Corpus, terms: Iterable[Term], names: list[str]) -> None:
        """`names` are the stems that a definition would have if the whole query were its name."""
        distinct: dict[str, Term] = {}
        for term in terms:
            distinct.setdefault(term.stem, term)
        # Most joins and many synonyms are in no file, and each would widen every array of the search.
        is_listed = lexicon.are_listed(corpus, list(distinct))
        self.terms = [
            term
            for term, listed in zip(distinct.values(), is_listed, strict=True)
            if listed or term.origin is Origin.WORD or term.stem in names
        ]
        self.stems = [term.stem for term in self.terms]
        self.names = names
        self._columns: dict[Origin, list[int]] = {origin: [] for origin in _ORIGINS}
        for column, term in enumerate(self.terms):
            self._columns[term.origin].append(column)
        self.words = words = self.columns(Origin.WORD)
        self.postings = Postings(corpus, term_keys(self.stems))
        self.known: NDArray[np.bool_] = self.postings.counts > 0
        # Of all the terms, of which those that were dropped are in no file.
        self.most_rarity = rarity_of(corpus, self.postings.counts * all(is_listed)).max(initial=0)
        rarity = self.postings.rarity * self.known
        weighted = rarity * [term.weight for term in self.terms]
        # Scores are shares of the query, which makes them comparable between queries.
        self.shares: NDArray[np.float64] = weighted / (weighted[words].sum() or weighted.sum() or 1.0)
        # A word that no file holds counts as the rarest that some file does, since a synonym may stand in for it.
        self.word_rarity = np.where(self.known[words], rarity[words], rarity.max(initial=1))
        self.word_shares = shares_of(self.word_rarity * [term.weight for term in self.of(Origin.WORD)])
        self.substitutes = self._substitutes(rarity)
        self.weights = self.shares + self.substitutes @ self.word_shares * (self.shares == 0)

    def columns(self, *origins: Origin) -> NDArray[np.intp]:
        return np.array([column for origin in origins for column in self._columns[origin]], np.intp)

    def of(self, *origins: Origin) -> list[Term]:
        return [self.terms[column] for origin in origins for column in self._columns[origin]]

    @property
    def shown_stems(self) -> Collection[str]:
        """Those to look for in a hit's line, the typed ones first."""
        columns = self.columns(Origin.WORD, Origin.COMPOUND, Origin.SYNONYM)
        return dict.fromkeys(self.stems[column] for column in columns[self.known[columns]].tolist())

    @property
    def spellings(self) -> list[str]:
        """The words as they were typed, in lower case."""
        return [term.spelling for term in self.of(Origin.WORD)]

    @property
    def unknown_share(self) -> float:
        """How much of the query no file holds, in any of its words."""
        return float(self.word_shares @ (self.known @ self.substitutes == 0))

    def _substitutes(self, rarity: NDArray[np.float64]) -> NDArray[np.float64]:
        """How far each term stands for each word. A synonym counts less if it is commoner, or one of many."""
        word_of = {self.stems[column]: word for word, column in enumerate(self.words.tolist())}
        table: NDArray[np.float64] = np.zeros((len(self.terms), len(word_of)))
        for column, term in enumerate(self.terms):
            for stem in term.stands_for:
                table[column, word_of[stem]] = rarity[column]
        crowding = np.maximum((table > 0).sum(axis=0), 1) ** 0.25
        table[:] = _SYNONYM_WORTH * np.minimum(table / self.word_rarity, 1) / crowding
        table[self.words, np.arange(len(word_of))] = 1
        return table


def stemmed(spellings: list[str], origin: Origin, weight: float = 1.0) -> list[Term]:
    return [Term(stem, each, origin, weight) for stem, each in zip(stems_of(spellings), spellings, strict=True)]


def shares_of(values: NDArray[np.float64]) -> NDArray[np.float64]:
    return values / (values.sum() or 1.0)
