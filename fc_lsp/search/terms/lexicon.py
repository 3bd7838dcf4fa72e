"""Looks terms up in a corpus: how many live files hold them, how they could end, and what a typo was meant to be."""

import string
from collections.abc import Sequence
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from fc_lsp.index import terms
from fc_lsp.search.corpus import Corpus
from fc_lsp.search.postings import Postings

MIN_PREFIX = 3
_TYPO_LENGTHS = range(4, 41)


def file_counts(corpus: Corpus, stems: Sequence[str]) -> NDArray[np.int64]:
    keys = terms.term_keys(stems)
    if not corpus.all_live:
        return Postings(corpus, keys).counts
    counts = np.zeros(len(keys), np.int64)
    for each in corpus.segments:
        starts, known = each.segment.posting_starts, each.segment.terms
        counts += starts[known.searchsorted(keys, "right")] - starts[known.searchsorted(keys)]
    return counts


def are_listed(corpus: Corpus, stems: Sequence[str]) -> list[bool]:
    """Whether any file holds each, though it may be a dead one."""
    keys = terms.term_keys(stems)
    listed = np.zeros(len(keys), bool)
    for each in corpus.segments:
        if len(known := each.segment.terms):
            listed |= known.take(known.searchsorted(keys), mode="clip") == keys
    flags: list[bool] = listed.tolist()
    return flags


def completions(corpus: Corpus, prefix: str, count: int) -> list[tuple[str, int]]:
    """The commonest terms that start with a prefix, each with its number of files."""
    key = prefix.encode()
    if not MIN_PREFIX <= len(key) < terms.TERM_BYTES:
        return []
    bounds = np.array([key, key + b"\xff"], terms.TERM_DTYPE)
    totals: dict[bytes, int] = {}
    for each in corpus.segments:
        segment = each.segment
        first, end = segment.terms.searchsorted(bounds).tolist()
        if first < end:
            starts = segment.posting_starts[first : end + 1]
            alive = each.live.take(segment.posting_files[starts[0] : starts[-1]])
            counts = np.add.reduceat(alive, starts[:-1] - starts[0], dtype=np.int64)
            for term, files in zip(segment.terms[first:end].tolist(), counts.tolist(), strict=True):
                totals[term] = totals.get(term, 0) + files
    ranked = sorted((-files, term) for term, files in totals.items() if files)[:count]
    # A term may have been cut inside a character.
    return [(term.decode(errors="ignore"), -files) for files, term in ranked]


def correction(corpus: Corpus, word: str) -> str | None:
    """The commonest term that is one slip of the finger away."""
    if len(word) not in _TYPO_LENGTHS or not (word.isascii() and word[0].isalpha()):
        return None
    slips = []
    for at in range(1, len(word)):
        head, letter, tail = word[:at], word[at], word[at + 1 :]
        slips += [head + tail, head + tail[:1] + letter + tail[1:]]
        slips += [head + other + rest for other in string.ascii_lowercase for rest in (tail, letter + tail)]
    stems = terms.stems_of(slips)
    counts = file_counts(corpus, stems)
    return stems[int(counts.argmax())] if counts.any() else None


def longest_start(corpus: Corpus, word: str) -> str | None:
    """A word cut off past its stem, such as "configurat", still starts with that stem."""
    starts = [word[:end] for end in range(len(word) - 1, max(4, len(word) - 5), -1)]
    return next(compress(starts, file_counts(corpus, starts).tolist()), None)
