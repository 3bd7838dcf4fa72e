"""The index terms that stand for a query: where each comes from, and how much it counts."""

from collections.abc import Iterable
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fc_lsp.index.terms import identifiers_of, stems_of, term_keys, whole_of
from fc_lsp.search.corpus import Corpus
from fc_lsp.search.postings import Postings
from fc_lsp.search.query import lexicon
from fc_lsp.search.query.parsing import MAX_WORDS, STOP_WORDS, Query


class Origin(Enum):
    WORD = auto()
    COMPOUND = auto()  # An identifier of several words, as typed.
    JOIN = auto()  # Neighbouring words run together, since "status line" may be `statusline` or `StatusLine`.


class Term(NamedTuple):
    stem: str
    spelling: str
    origin: Origin
    weight: float = 1.0  # Before its rarity is counted.


_JOIN_WEIGHT = 0.5


class Terms:
    """Distinct terms with their postings. Each is a column of the arrays here and of those in `Candidates`."""

    def __init__(self, corpus: Corpus, terms: Iterable[Term], names: list[str]) -> None:
        """`names` are the stems that a definition would have if the whole query were its name."""
        distinct: dict[str, Term] = {}
        for term in terms:
            distinct.setdefault(term.stem, term)
        self.terms = list(distinct.values())
        self.stems = list(distinct)
        self.names = names
        self.words = self.columns(Origin.WORD)
        self.postings = Postings(corpus, term_keys(self.stems))
        self.known: NDArray[np.bool_] = self.postings.counts > 0
        rarity = self.postings.rarity * self.known
        # Scores are shares of the query, which makes them comparable between queries.
        self.shares: NDArray[np.float64] = rarity / (rarity[self.words].sum() or rarity.sum() or 1.0)
        self.weights = self.shares * [term.weight for term in self.terms]

    def columns(self, *origins: Origin) -> NDArray[np.intp]:
        return np.array([column for column, term in enumerate(self.terms) if term.origin in origins], np.intp)

    def of(self, *origins: Origin) -> list[Term]:
        return [term for term in self.terms if term.origin in origins]

    @property
    def spellings(self) -> list[str]:
        """The words as they were typed, in lower case."""
        return [term.spelling for term in self.of(Origin.WORD)]

    @property
    def unknown_share(self) -> float:
        """How much of the query no file holds."""
        rarity = self.postings.rarity[self.words]
        return float(rarity @ ~self.known[self.words] / rarity.sum())


def typed_terms(corpus: Corpus, query: Query) -> Terms:
    telling = [words for words in query.identifiers if len(words) > 1 or words[0] not in STOP_WORDS]
    telling = query.identifiers if query.symbol or not telling else telling
    sequence = [word for words in telling for word in words]
    spellings = dict(zip(stems_of(sequence), sequence, strict=True))
    is_long = len(spellings) > MAX_WORDS
    stems = lexicon.rarest(corpus, list(spellings), MAX_WORDS) if is_long else spellings
    name = "" if is_long else query.whole_name
    compounds = ["".join(words) for words in telling if len(words) > 1][:MAX_WORDS]
    joins = [] if is_long else _joins(query.words, sequence)
    if name:
        (compounds if query.symbol else joins).append(name)
    terms = [
        *(Term(stem, spellings[stem], Origin.WORD) for stem in stems),
        *stemmed(compounds, Origin.COMPOUND),
        *stemmed(joins, Origin.JOIN, _JOIN_WEIGHT),
    ]
    return Terms(corpus, terms, stems_of([name] if name else []))


def stemmed(spellings: list[str], origin: Origin, weight: float = 1.0) -> list[Term]:
    return [Term(stem, each, origin, weight) for stem, each in zip(stems_of(spellings), spellings, strict=True)]


def cased_stems(query: Query) -> set[str]:
    """A capital or an underscore shows that the user means a name in the code."""
    cased = (each for each in identifiers_of(query.text)[:MAX_WORDS] if not each.islower() or "_" in each)
    return set(stems_of(map(whole_of, cased)))


def _joins(words: list[str], telling: list[str]) -> list[str]:
    words = words[:MAX_WORDS]
    runs = ["".join(words[at : at + size]) for size in (2, 3) for at in range(len(words) - size + 1)]
    return runs + ["".join(pair) for pair in pairwise(telling[:MAX_WORDS])] + ["".join(words)]
