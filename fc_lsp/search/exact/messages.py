"""Finds the line that produces a pasted message, although the message has values where the line has placeholders."""

import re

import numpy as np

from fc_lsp.index.packed import is_seen, line_flags
from fc_lsp.index.roles import ASIDE
from fc_lsp.index.segment import PLACE_LINES, PlaceField, Seen
from fc_lsp.search.context import Context
from fc_lsp.search.exact.match import Exact
from fc_lsp.search.postings import best, sums

_STRING = re.compile(r"""(["'`])((?:\\.|(?!\1)[^\\])*)\1""")
_PLACEHOLDER = re.compile(r"%[-+#\d.*lhz]*[a-zA-Z@]|[$#]?\{[^{}]*\}|\\\([^()]*\)|\$\w+|\\[nrt]")
_WORD = re.compile(r"\w+")
_SOUNDS_PASTED = re.compile(
    r"(?<![a-z])\d|[\"'`=]|[ :]/|: |\.$|^[A-Z][a-z]* "
    r"|\b(?:no|not|cannot|fail(?:ed|s)|unable|invalid|must|un(?:known|expected|supported)|expected|missing|already)\b"
)
_MIN_WORDS = 3
_MAX_LINE = 500
_FILES, _READS = 60, 12
# The share of the query that a string must account for.
_ENOUGH, _ENOUGH_IF_ASIDE = 0.4, 0.8
_ASIDE_WORTH = 0.6


def find(context: Context) -> list[Exact]:
    corpus, query = context.corpus, context.query
    is_one_literal = bool(query.literals) and len(query.literals[0]) + 2 >= len(query.text)
    if query.symbol or query.is_question or is_one_literal or len(query.words) < _MIN_WORDS:
        return []
    found = []
    for file, line in _likely_lines(context):
        share = _share_matched(corpus.file(file).lines(line, line)[0], query.text)
        is_aside = bool(corpus.roles.item(file) & ASIDE)
        if share >= (_ENOUGH_IF_ASIDE if is_aside else _ENOUGH):
            found.append(Exact(file, line, "message", (share * (_ASIDE_WORTH if is_aside else 1),)))
    return found


def _likely_lines(context: Context) -> list[tuple[int, int]]:
    """The files and lines whose strings hold most of the query's words."""
    corpus, terms = context.corpus, context.terms
    postings, words = terms.postings, terms.words
    # Other queries must stand in a string word for word, which is quickly ruled out.
    needed = min(2, len(words)) if _SOUNDS_PASTED.search(context.query.text) else len(words)
    # Values in a message are rare words too, so rarity may count only a little.
    worth = np.zeros(len(terms.shares))
    worth[words] = 1 + terms.shares[words] / 2
    in_strings = is_seen(postings.packed, Seen.STRING)
    scores = sums(postings.files[in_strings], worth.take(postings.terms[in_strings]), corpus.size)
    files = best(scores * (scores >= needed) * context.allowed * corpus.priors, _FILES, 0)
    if not len(files):
        return []
    candidates = postings.of(files)
    counts = sums(candidates.occurrence_places, worth.take(candidates.occurrence_terms), len(candidates.place_slots))
    places = (counts >= needed).nonzero()[0]
    if not len(places):
        return []
    fields = candidates.place_rows("places", places)
    masks = candidates.line_masks(places)[:, words] & fields[:, PlaceField.STRING_LINES, None].astype(np.uint32)
    crowded = (np.count_nonzero(masks, axis=1) >= needed).nonzero()[0]
    by_line = (worth[words] @ line_flags(masks[crowded])).round(6).ravel()
    enough = (by_line >= needed).nonzero()[0]
    line_places = crowded[enough // PLACE_LINES]
    line_files = files[candidates.place_slots[places[line_places]]]
    lines = fields[line_places, PlaceField.FIRST_LINE] + enough % PLACE_LINES
    chosen = np.sort(np.lexsort((lines, -by_line[enough] - corpus.priors[line_files]))[:_READS])
    return list(zip(line_files[chosen].tolist(), lines[chosen].tolist(), strict=True))


def _share_matched(line: str, query: str) -> float:
    """The query must hold a string's fixed words in their order, or be a long part of the line."""
    line, query = line[:_MAX_LINE].lower(), query.lower()
    asked = _WORD.findall(query)
    matched = len(asked) if len(asked) > _MIN_WORDS and query in line else 0
    for _, string in _STRING.findall(line):
        pieces = [_WORD.findall(piece) for piece in _PLACEHOLDER.split(string)]
        count = sum(map(len, pieces))
        if count > matched and _holds_in_order(asked, pieces):
            matched = count
    return matched / len(asked) if matched >= _MIN_WORDS else 0.0


def _holds_in_order(words: list[str], pieces: list[list[str]]) -> bool:
    text, at = " ".join(words), 0
    for piece in map(" ".join, pieces):
        if (at := text.find(piece, at)) < 0:
            return False
        at += len(piece)
    return True
