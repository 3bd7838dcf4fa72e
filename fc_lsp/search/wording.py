"""The index terms that stand for a query, and how much each counts."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from fc_lsp.index import terms
from fc_lsp.search import lexicon
from fc_lsp.search.corpus import Corpus
from fc_lsp.search.postings import Postings
from fc_lsp.search.query import MAX_WORDS, STOP_WORDS, Query

_MAX_TYPOS = 1
_MAX_WORDS_FOR_TYPOS = 5
_COMPLETIONS = 3
# The last word is taken as half-typed if it is this much rarer than a word that it starts.
_HALF_TYPED_RATIO = 10


class Wording:
    """The terms are the query's words in order, then its compounds as typed, then neighbouring words run together.

    The last because "status line" may be `statusline` or `StatusLine` in code.
    """

    def __init__(self, corpus: Corpus, query: Query) -> None:
        self._corpus = corpus
        telling = [words for words in query.identifiers if len(words) > 1 or words[0] not in STOP_WORDS]
        telling = query.identifiers if query.symbol or not telling else telling
        sequence = [word for words in telling for word in words]
        by_stem = dict(zip(terms.stems_of(sequence), sequence, strict=True))
        is_long = len(by_stem) > MAX_WORDS
        if is_long:
            by_stem = {stem: by_stem[stem] for stem in lexicon.rarest(corpus, list(by_stem), MAX_WORDS)}
        self.words = list(by_stem.values())
        cased = (each for each in terms.identifiers_of(query.text)[:MAX_WORDS] if not each.islower() or "_" in each)
        self.cased = set(terms.stems_of(map(terms.whole_of, cased)))
        whole = terms.whole_of(query.symbol[-1]) if query.symbol else "".join(query.subject)
        self._names = [] if is_long or not whole else terms.stems_of([whole])
        compounds = terms.stems_of(["".join(words) for words in telling if len(words) > 1][:MAX_WORDS])
        joins = [] if is_long else terms.stems_of(_joins(query.words, sequence))
        self._gather(list(by_stem), compounds + self._names * bool(query.symbol), joins)
        rarity = self.postings.rarity[: self.word_count]
        self.unknown_share = float(rarity @ ~self.known[: self.word_count] / rarity.sum())
        if self._names and not query.literals:
            self._repair(query, whole, compounds, joins)

    @property
    def name_terms(self) -> list[int]:
        """The terms that would be the name of a definition, if the whole query were one."""
        return [term for term in map(self.stems.index, self._names) if self.known[term]]

    def _gather(self, words: list[str], compounds: list[str], joins: list[str]) -> None:
        self.word_count = len(words)
        self.stems = words + [stem for stem in dict.fromkeys(compounds) if stem not in words]
        self.typed_count = len(self.stems)
        self.stems += [stem for stem in dict.fromkeys(joins + self._names) if stem not in self.stems]
        self.postings = Postings(self._corpus, terms.term_keys(self.stems))
        self.known: NDArray[np.bool_] = self.postings.counts > 0
        rarity = self.postings.rarity * self.known
        # Scores are shares of the query, which makes them comparable between queries.
        self.weights: NDArray[np.float64] = rarity / (rarity[: self.word_count].sum() or rarity.sum() or 1.0)

    def _repair(self, query: Query, whole: str, compounds: list[str], joins: list[str]) -> None:
        """Where the corpus lacks what was typed, take it for a half-typed word or a typo."""
        corpus, words = self._corpus, self.stems[: self.word_count]
        counts = self.postings.counts.tolist()
        name_is_known = counts[self.stems.index(self._names[0])] > 0
        if name_is_known and (query.symbol or len(words) > 1):
            return
        still_typing = query.text[-1].isalnum()
        unknown = [at for at in range(len(words)) if not counts[at]]
        # In a long query the other words find the place, and looking for typos is slow.
        may_be_typo = bool(query.symbol) or (0 < len(unknown) <= _MAX_TYPOS and len(words) <= _MAX_WORDS_FOR_TYPOS)

        names = [stem for stem, _ in lexicon.completions(corpus, whole, _COMPLETIONS)] if still_typing else []
        if query.symbol and not names and len(words) > 1:
            names = list(filter(None, [lexicon.correction(corpus, whole)]))
        threshold = counts[len(words) - 1] * _HALF_TYPED_RATIO
        if still_typing and self.words[-1] == query.words[-1] and threshold < corpus.live_count:
            longer = lexicon.completions(corpus, self.words[-1], 1)
            words[-1] = next((stem for stem, files in longer if files > threshold), words[-1])
        for at in unknown[:_MAX_TYPOS] if may_be_typo else ():
            if words[at] == self.stems[at]:
                word = self.words[at]
                words[at] = lexicon.correction(corpus, word) or lexicon.longest_start(corpus, word) or words[at]
        if names or words != self.stems[: self.word_count]:
            self._names = names or (words if len(words) == 1 else self._names)
            self._gather(words, compounds + names, joins)
            self.unknown_share *= float(np.mean(~self.known[unknown])) if unknown else 0


def _joins(words: list[str], telling: list[str]) -> list[str]:
    words = words[:MAX_WORDS]
    runs = ["".join(words[at : at + size]) for size in (2, 3) for at in range(len(words) - size + 1)]
    return runs + ["".join(pair) for pair in pairwise(telling[:MAX_WORDS])] + ["".join(words)]
