"""The words that code may use for those of a query, from `thesaurus.txt`."""

from collections import defaultdict
from collections.abc import Container
from functools import cache, lru_cache
from pathlib import Path

from fc_lsp.index.terms import stems_of
from fc_lsp.search.terms.terms import Origin, Term

_LONGEST_PHRASE = 3


def synonyms(words: list[str], telling_stems: Container[str]) -> list[Term]:
    """For each word and phrase of those lower-case words that holds a telling one."""
    stems, entries = stems_of(words), _entries()
    replaced: dict[str, dict[str, None]] = defaultdict(dict)
    for size in range(1, _LONGEST_PHRASE + 1):
        for at in range(len(stems) - size + 1):
            if (phrase := " ".join(stems[at : at + size])) in entries:
                own = dict.fromkeys(stem for stem in stems[at : at + size] if stem in telling_stems)
                for other in _others(phrase) if own else ():
                    replaced[other] |= own
    return [Term(stem, stem, Origin.SYNONYM, 0, stands_for=tuple(own)) for stem, own in replaced.items()]


@lru_cache(maxsize=2048)
def _others(phrase: str) -> list[str]:
    """A phrase becomes one term, as `rate_limit` and `RateLimit` do."""
    return stems_of(",".join(_entries()[phrase]).replace(" ", "").split(","))


@cache
def _entries() -> dict[str, list[str]]:
    """By stemmed phrase, the lists that it leads to."""
    text = Path(__file__).with_suffix(".txt").read_text(encoding="utf-8")
    words = list(set(text.replace(",", " ").split()))
    stem = dict(zip(words, stems_of(words), strict=True))
    entries = defaultdict(list)
    for line in text.splitlines():
        if line and not line.startswith("#"):
            asked, _, meant = line.partition(" -> ")
            for phrase in asked.split(", "):
                entries[stem.get(phrase) or " ".join(map(stem.__getitem__, phrase.split()))].append(meant or asked)
    return dict(entries)
