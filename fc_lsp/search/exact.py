"""Matches that outrank any score: the definition of a symbol, a quoted literal, a file by its name."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from fc_lsp.index import terms
from fc_lsp.index.roles import ASIDE
from fc_lsp.index.segment import DefinitionField, PlaceField, Segment, starts_of
from fc_lsp.search.corpus import Corpus
from fc_lsp.search.indexed_file import IndexedFile
from fc_lsp.search.postings import Postings, best
from fc_lsp.search.query import MAX_WORDS, Query
from fc_lsp.types import TYPE_KINDS, Kind

_VALUE_KINDS = frozenset({Kind.VARIABLE, Kind.CONSTANT, Kind.PROPERTY})
_MAX_NAMESAKES = 50
_MAX_LITERAL_FILES = 2000
_MAX_LITERAL_READS = 300
_path_lists: WeakKeyDictionary[Segment, tuple[str, list[int]]] = WeakKeyDictionary()


class Exact(NamedTuple):
    """Ordered by `certainty`, then by their files' scores."""

    file: int
    line: int
    focus: str
    certainty: float
    signal: str
    is_type: bool = False
    lines: int = 0
    is_topic: bool = False  # Then it outranks nothing, and only chooses the line in its file.
    definition: int | None = None


def definitions(corpus: Corpus, query: Query, stem: str, files: list[int]) -> Iterator[Exact]:
    """The definitions in those files whose whole name has that stem."""
    *owners, name = query.symbol or [""]
    wanted = terms.key_hashes(terms.term_keys([stem]))[0]
    words = terms.lower_words(name) or query.subject
    owner, spelling, asked = terms.whole_of(owners[-1]) if owners else "", "".join(words), set(words)
    is_word = not owners and len(words) == 1
    for file in files:
        indexed = IndexedFile(*corpus.locate(file))
        hashes = indexed.part.segment.name_hashes[indexed.first : indexed.end]
        is_aside = bool(corpus.roles.item(file) & ASIDE & ~query.roles)
        module = bool(owner) and owner in map(terms.whole_of, re.split(r"[/.]", corpus.path(file)))
        for number in (indexed.first + (hashes == wanted).nonzero()[0][:_MAX_NAMESAKES]).tolist():
            fields = indexed.definition(number)
            title, own_name = indexed.title(number)
            kind = fields[DefinitionField.KIND]
            owned = bool(owner) and terms.whole_of(title[: -len(own_name) - 1].rpartition(".")[2]) == owner
            own_words = terms.lower_words(own_name)
            # Long names share a term with their neighbours, and a typo matches none exactly.
            spelt_so = (
                "".join(own_words) == spelling or len(asked.intersection(own_words)) / len(asked.union(own_words)) / 2
            )
            parent = fields[DefinitionField.PARENT]
            is_local = (
                parent >= 0 and indexed.definition(indexed.first + parent)[DefinitionField.KIND] not in TYPE_KINDS
            )
            tests = (4 * spelt_so, owned, module and not owned, fields[DefinitionField.DEFINES], own_name == name)
            preferences = (not is_aside, kind not in _VALUE_KINDS, not is_local, kind != Kind.CONSTRUCTOR)
            certainty = 1 + sum(passed / 2**rank for rank, passed in enumerate((*tests, *preferences), 1))
            # A phrase or a lone word may be a topic rather than a name.
            is_lone_word = is_word and len(own_words) < 2
            is_topic = is_lone_word and (own_name != name or (name.islower() and (is_aside or kind in _VALUE_KINDS)))
            length = fields[DefinitionField.LAST_LINE] - fields[DefinitionField.FIRST_LINE]
            line = fields[DefinitionField.NAME_LINE]
            is_type = kind in TYPE_KINDS
            yield Exact(file, line, own_name, certainty, "definition", is_type, length, is_topic or not name, number)


def named_files(corpus: Corpus, allowed: NDArray[np.bool_], query: Query, limit: int) -> list[Exact]:
    found = []
    ending = f"/{query.file_name.lower().lstrip('/')}\0"
    for part, start in zip(corpus.parts, corpus.starts, strict=False):
        if part.segment not in _path_lists:
            paths = [f"/{path.lower()}\0" for path in part.segment.paths]
            _path_lists[part.segment] = "".join(paths), starts_of([len(path) for path in paths]).tolist()
        text, offsets = _path_lists[part.segment]
        at = -1
        while (at := text.find(ending, at + 1)) >= 0:
            row = bisect_right(offsets, at) - 1
            if allowed[start + row]:
                path = part.segment.paths[row]
                certainty = (
                    64 + path.endswith(query.file_name) + (path == query.file_name) + corpus.priors.item(start + row)
                )
                found.append(
                    Exact(
                        start + row,
                        min(query.file_line or 0, _last_line(corpus, start + row)),
                        "",
                        certainty,
                        "file name",
                    )
                )
    return sorted(found, key=lambda each: -each.certainty)[:limit]


def _last_line(corpus: Corpus, file: int) -> int:
    part, row = corpus.locate(file)
    fields = part.segment.places[part.segment.place_starts.item(row + 1) - 1].tolist()
    return int(fields[PlaceField.FIRST_LINE] + max(0, int(fields[PlaceField.CODE_LINES]).bit_length() - 1))


def literals(
    corpus: Corpus, allowed: NDArray[np.bool_], literal: str, scores: NDArray[np.float64], limit: int
) -> list[Exact]:
    """The lines that hold a literal, in any case. Only lines that hold all its words are read."""
    literal = max(literal.split("\n"), key=len)
    words = terms.lower_words(literal)
    # The first and last word may be parts of longer ones.
    for needed in filter(None, (words, words[:-1], words[1:-1])):
        if found := _literal_lines(corpus, allowed, literal, needed[:MAX_WORDS], scores, limit):
            return found
    return []


def _literal_lines(
    corpus: Corpus, allowed: NDArray[np.bool_], literal: str, words: list[str], scores: NDArray[np.float64], limit: int
) -> list[Exact]:
    postings = Postings(corpus, np.unique(terms.term_keys(terms.stems_of(words))))
    has_all = (np.bincount(postings.files, minlength=corpus.size) == postings.term_count) & allowed
    files = best((scores + corpus.priors) * has_all, _MAX_LITERAL_FILES, 0)
    if not len(files):
        return []
    candidates = postings.of(files)
    places = (np.bincount(candidates.occurrence_places) == postings.term_count).nonzero()[0]
    masks = np.bitwise_and.reduce(candidates.line_masks(places), axis=1) << 1 >> 1
    places, masks = places[masks > 0], masks[masks > 0]
    if not len(places):
        return []
    place_files = files[candidates.place_slots[places]]
    first_lines = candidates.place_rows("places", places)[:, PlaceField.FIRST_LINE]
    pattern = re.compile(re.escape(literal), re.IGNORECASE)
    found: list[Exact] = []
    for at in (-(scores + corpus.priors)[place_files]).argsort(kind="stable")[:_MAX_LITERAL_READS].tolist():
        file, first = int(place_files[at]), int(first_lines[at])
        lines = IndexedFile(*corpus.locate(file)).lines(first, first + int(masks[at]).bit_length() - 1)
        for line, text in enumerate(lines, first):
            if match := pattern.search(text):
                exact = literal in text
                certainty = 32 + exact + 0.5 * (not corpus.roles.item(file) & ASIDE)
                found.append(Exact(file, line, literal if exact else match[0], certainty, "literal"))
        if sum(each.certainty >= 33 for each in found) >= 2 * limit:
            break
    return found
