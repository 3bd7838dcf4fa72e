"""The index terms that stand for a query, and how much each counts."""

from collections.abc import Sequence
from enum import IntEnum
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from fc_lsp.index import terms
from fc_lsp.search.corpus import Corpus
from fc_lsp.search.postings import Postings
from fc_lsp.search.query import MAX_WORDS, STOP_WORDS


class Group(IntEnum):
    WORDS = 0
    IDENTIFIERS = 1  # Compounds as typed, such as `HandlerStack`.
    JOINED = 2  # Neighbouring words run together, since "status line" may be `statusline` in code.


class Wording:
    """Terms come in the order of their groups, so the first `word_count` are the query's words in order."""

    def __init__(self, corpus: Corpus, identifiers: Sequence[Sequence[str]]) -> None:
        telling = [words for words in identifiers if len(words) > 1 or words[0] not in STOP_WORDS] or identifiers
        sequence = [word for words in telling for word in words]
        by_stem = dict(zip(terms.stems_of(sequence), sequence, strict=True))
        if len(by_stem) > MAX_WORDS:
            by_stem = {stem: by_stem[stem] for stem in rarest(corpus, list(by_stem), MAX_WORDS)}
            sequence = []
        self.words = list(by_stem.values())
        self.word_count = len(by_stem)
        compounds = ["".join(words) for words in telling if len(words) > 1][:MAX_WORDS]
        everything = [word for words in identifiers for word in words][: MAX_WORDS if sequence else 0]
        runs = ["".join(everything[at : at + size]) for size in (2, 3) for at in range(len(everything) - size + 1)]
        runs += ["".join(pair) for pair in pairwise(sequence)][:MAX_WORDS]
        if len(everything) > 3:
            runs.append("".join(everything))
        groups = dict.fromkeys(by_stem, Group.WORDS)
        for group, spellings in ((Group.IDENTIFIERS, compounds), (Group.JOINED, runs)):
            for stem in terms.stems_of(spellings):
                groups.setdefault(stem, group)
        self.stems = list(groups)
        self.postings = Postings(corpus, terms.term_keys(self.stems))
        self.groups = np.array(list(groups.values()))
        self.known: NDArray[np.bool_] = self.postings.counts > 0
        rarity = self.postings.rarity * self.known
        # Scores are shares of the query, which makes them comparable between queries.
        self.total_rarity = float(rarity[: self.word_count].sum()) or 1.0
        self.weights: NDArray[np.float64] = rarity / self.total_rarity


def file_counts(corpus: Corpus, stems: Sequence[str]) -> NDArray[np.int64]:
    """How many live files hold each term."""
    keys = terms.term_keys(stems)
    if not corpus.all_live:
        return Postings(corpus, keys).counts
    counts = np.zeros(len(keys), np.int64)
    for part in corpus.parts:
        starts, known = part.segment.posting_starts, part.segment.terms
        counts += starts[known.searchsorted(keys, "right")] - starts[known.searchsorted(keys)]
    return counts


def rarest(corpus: Corpus, stems: list[str], count: int) -> list[str]:
    """The rarest of the stems that some file holds, in their own order."""
    counts = file_counts(corpus, stems)
    chosen = np.where(counts > 0, counts, corpus.size + 1).argsort(kind="stable")[:count]
    return [stems[index] for index in sorted(chosen.tolist())]
