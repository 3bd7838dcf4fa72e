"""The lines that hold a piece of text."""

import json
import re
import unicodedata

import numpy as np
from numpy.typing import NDArray

from fc_lsp.index.packed import lines_of
from fc_lsp.index.roles import ASIDE
from fc_lsp.index.segment import PlaceField
from fc_lsp.index.terms import distinct_keys, lower_words
from fc_lsp.search.context import Context
from fc_lsp.search.exact.match import Exact
from fc_lsp.search.postings import Postings, best
from fc_lsp.search.query.parsing import MAX_WORDS

_MAX_LITERALS = 3
_MAX_FILES = 2000
_MAX_READS = 300


def find_quoted(context: Context) -> list[Exact]:
    literals = context.query.literals[:_MAX_LITERALS]
    among = context.quotable
    return [each for text in literals for each in lines_with(context, text, among) or respelt(context, text, among)]


def respelt(context: Context, text: str, among: NDArray[np.bool_]) -> list[Exact]:
    """The lines that hold a text as tools write it: in the escapes of JSON and Java, or with its accents apart."""
    if text.isascii():
        return []
    escaped = json.dumps(text)[1:-1]
    in_capitals = re.sub(r"(?<=\\u)[\da-f]{4}", lambda digits: digits[0].upper(), escaped)
    for spelling in dict.fromkeys((escaped, in_capitals, unicodedata.normalize("NFD", text))):
        if spelling != text and (found := lines_with(context, spelling, among)):
            return found
    return []


def find_other_script(context: Context) -> list[Exact]:
    """A script without spaces has no words to rank by, so one run of it is looked for as it stands."""
    query = context.query
    return lines_with(context, query.text, context.allowed) if query.symbol and not query.text.isascii() else []


def lines_with(context: Context, literal: str, among: NDArray[np.bool_]) -> list[Exact]:
    """The lines that hold a literal, in any case. Only lines that hold all its words are read."""
    literal = max(literal.split("\n"), key=len)
    words = lower_words(literal)
    # The first and last word may be parts of longer ones.
    for needed in filter(None, (words, words[:-1], words[1:-1])):
        if found := lines_with_words(context, literal, needed[:MAX_WORDS], among):
            return found
    return []


def lines_with_words(
    context: Context, literal: str, words: list[str], among: NDArray[np.bool_], most_reads: int = _MAX_READS
) -> list[Exact]:
    """The lines that hold the literal, of those that hold all these words as index terms."""
    corpus = context.corpus
    postings = Postings(corpus, distinct_keys(words))
    has_all = (postings.counts_by_file() == postings.term_count) & among
    scores = context.word_scores + corpus.priors
    files = best(scores * has_all, _MAX_FILES, 0)
    if not len(files):
        return []
    candidates = postings.of(files)
    places = (np.bincount(candidates.occurrence_places) == postings.term_count).nonzero()[0]
    masks = lines_of(np.bitwise_and.reduce(candidates.line_masks(places), axis=1))
    places, masks = places[masks > 0], masks[masks > 0]
    if not len(places):
        return []
    place_files = files[candidates.place_slots[places]]
    first_lines = candidates.place_rows("places", places)[:, PlaceField.FIRST_LINE]
    pattern = re.compile(re.escape(literal), re.IGNORECASE)
    found: list[Exact] = []
    in_own_case = 0
    for at in (-scores[place_files]).argsort(kind="stable")[:most_reads].tolist():
        file, first = int(place_files[at]), int(first_lines[at])
        is_aside = corpus.roles.item(file) & ASIDE
        for line, text in enumerate(corpus.file(file).lines(first, first + int(masks[at]).bit_length() - 1), first):
            if match := pattern.search(text):
                same_case = literal in text
                in_own_case += same_case
                precedence = (same_case, not is_aside, bool(context.allowed[file]))
                found.append(Exact(file, line, "literal", precedence, literal if same_case else match[0]))
        if in_own_case >= 2 * context.limit:
            break
    return found
