"""Queries and code as the plain words that a sentence transformer was trained on."""

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from fc_lsp.index.terms import identifiers_of, lower_words
from fc_lsp.search.indexed_file import IndexedFile
from fc_lsp.search.query.parsing import Query
from fc_lsp.search.terms.common_words import STOP_WORDS, word_weight

_PLACE_WORDS, _PATH_WORDS, _QUERY_WORDS = 56, 12, 90
_PATH_PARTS = 3
_MOST_CHARACTERS = 4000
# Each word takes the transformer's time, and these would tell it only the language.
_NOISE = STOP_WORDS - {"from", "to"} | frozenset(
    """async await bool boolean class const ctx def div elif else end err export false final float fn func function if
    import int java let main mut new nil none null override private protected pub public return self src static str
    string true val var void""".split()  # noqa: SIM905
)


class Excerpt(NamedTuple):
    """One place."""

    description: str
    name: str  # Of the definition that it lies in.
    identifiers: str  # Each between spaces.


def query_texts(query: Query) -> list[str]:
    """What the query leads with, and then its telling words."""
    lead, rest = (query.sections.title, query.sections.prose) if query.is_long else (query.text, "")
    words = lower_words(f"{lead} {rest[:_MOST_CHARACTERS]}")
    telling = [word for word in dict.fromkeys(words) if word not in STOP_WORDS and word_weight(word) == 1]
    return [" ".join(lower_words(lead)[:_QUERY_WORDS]), " ".join((telling or words)[:_QUERY_WORDS])]


def excerpt_at(indexed: IndexedFile, line: int) -> Excerpt:
    text = indexed.place_text(line)[:_MOST_CHARACTERS]
    number = indexed.around(line)
    name = "" if number is None else indexed.title(number)[1]
    identifiers = dict.fromkeys(identifiers_of(text))
    heading = f"{_path_words(indexed)}: {' '.join(lower_words(name))}."
    return Excerpt(f"{heading} {_distinct_words(identifiers, _PLACE_WORDS)}", name, f" {' '.join(identifiers)} ")


def _path_words(indexed: IndexedFile) -> str:
    path = indexed.segment.paths[indexed.row]
    return _distinct_words((path.rpartition(".")[0] or path).split("/")[-_PATH_PARTS:], _PATH_WORDS)


def _distinct_words(pieces: Iterable[str], count: int) -> str:
    words = dict.fromkeys(lower_words(" ".join(pieces)))
    return " ".join(
        islice((word for word in words if len(word) > 1 and word not in _NOISE and not word.isdigit()), count)
    )
