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
from fc_lsp.index.segment import TYPE_KINDS, DefinitionField, PlaceField, Segment, starts_of
from fc_lsp.search.corpus import Corpus
from fc_lsp.search.hits import Outline
from fc_lsp.search.postings import Postings, best
from fc_lsp.search.query import MAX_WORDS, Query
from fc_lsp.types import Kind

_VALUE_KINDS = frozenset({Kind.VARIABLE, Kind.CONSTANT, Kind.PROPERTY})
_MAX_LITERAL_FILES = 2000
_MAX_LITERAL_READS = 300
_path_lists: WeakKeyDictionary[Segment, tuple[str, list[int]]] = WeakKeyDictionary()


class Exact(NamedTuple):
    """Ordered by `certainty`, then by their files' scores. Without certainty it only chooses the line in its file."""

    file: int
    line: int
    focus: str
    certainty: float
    signal: str
    is_type: bool = False
    lines: int = 0


def definitions(corpus: Corpus, query: Query, files: list[int]) -> Iterator[Exact]:
    *owners, name = query.symbol
    wanted = terms.name_hash(name)
    owner = terms.whole_of(owners[-1]) if owners else ""
    # A lone word may be a topic rather than a name.
    is_word = not owners and name.isalpha() and name.islower() and len(name) < 16
    for file in files:
        outline = Outline(*corpus.locate(file))
        segment = outline.part.segment
        is_aside = bool(corpus.roles.item(file) & ASIDE & ~query.roles)
        for number in (segment.name_hashes[outline.first : outline.end] == wanted).nonzero()[0][:50].tolist():
            fields = outline.definition(outline.first + number)
            title, own_name = outline.title(outline.first + number)
            kind, is_value = fields[DefinitionField.KIND], fields[DefinitionField.KIND] in _VALUE_KINDS
            owned = bool(owner) and terms.whole_of(title[: -len(own_name) - 1].rpartition(".")[2]) == owner
            in_module = bool(owner) and not owned and owner in map(terms.whole_of, re.split(r"[/.]", corpus.path(file)))
            certainty = 1 + 16 * owned + 8 * in_module + 4 * fields[DefinitionField.DEFINES] + 2 * (own_name == name)
            certainty += 0.5 * (not is_aside) + 0.25 * (not is_value) + 0.125 * (kind is not Kind.CONSTRUCTOR.value)
            doubtful = is_word and (is_aside or is_value or (own_name != name and len(terms.words_of(own_name)) < 2))
            length = fields[DefinitionField.LAST_LINE] - fields[DefinitionField.FIRST_LINE]
            line = fields[DefinitionField.NAME_LINE]
            yield Exact(file, line, own_name, 0 if doubtful else certainty, "definition", kind in TYPE_KINDS, length)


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
                certainty = 64 + path.endswith(query.file_name) + (path == query.file_name) + corpus.priors.item(start + row)
                found.append(Exact(start + row, min(query.file_line or 0, _last_line(corpus, start + row)), "", certainty, "file name"))
    return sorted(found, key=lambda each: -each.certainty)[:limit]


def _last_line(corpus: Corpus, file: int) -> int:
    part, row = corpus.locate(file)
    fields = part.segment.places[part.segment.place_starts.item(row + 1) - 1].tolist()
    return int(fields[PlaceField.FIRST_LINE] + max(0, int(fields[PlaceField.CODE_LINES]).bit_length() - 1))


def literals(corpus: Corpus, allowed: NDArray[np.bool_], literal: str, scores: NDArray[np.float64], limit: int) -> list[Exact]:
    """The lines that hold a literal, in any case. Only lines that hold all its words are read."""
    literal = max(literal.split("\n"), key=len).strip()
    words = [word.lower() for identifier in terms.identifiers_of(literal) for word in terms.words_of(identifier)]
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
        lines = Outline(*corpus.locate(file)).lines(first, first + int(masks[at]).bit_length() - 1)
        for line, text in enumerate(lines, first):
            if match := pattern.search(text):
                exact = literal in text
                certainty = 32 + exact + 0.5 * (not corpus.roles.item(file) & ASIDE)
                found.append(Exact(file, line, literal if exact else match[0], certainty, "literal"))
        if sum(each.certainty >= 33 for each in found) >= 2 * limit:
            break
    return found
