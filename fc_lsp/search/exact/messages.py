"""Finds the line that produces a pasted message, although the message has values where the line has placeholders."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from fc_lsp.index.packed import is_seen, line_flags
from fc_lsp.index.roles import ASIDE
from fc_lsp.index.segment import PLACE_LINES, PlaceField, Seen
from fc_lsp.index.terms import lower_words, stems_of, term_keys
from fc_lsp.patterns import lazy
from fc_lsp.search.context import Context
from fc_lsp.search.exact.match import Exact
from fc_lsp.search.postings import Postings, best, sums
from fc_lsp.search.query.pasted.paste import Message
from fc_lsp.search.terms.common_words import STOP_WORDS

_STRING = lazy(r"""(["'`])((?:\\.|(?!\1)[^\\])*)\1""")
_PLACEHOLDER = lazy(r"%(?:\(\w+\)|\[\d\])?[-+#\d.*$lhz]*[a-zA-Z@]|[$#]?\{[^{}]*\}|\\\([^()]*\)|\$\w+|\\[nrt]")
_WORD = lazy(r"\w+")
_SOUNDS_PASTED = lazy(
    r"(?<![a-z])\d|[\"'`=]|[ :]/|: |\.$|^[A-Z][a-z]* "
    r"|\b(?:no|not|cannot|fail(?:ed|s)|unable|invalid|must|un(?:known|expected|supported)|expected|missing|already)\b"
)
_SPEAKS = lazy(
    r"log|error|exception|warn|info|debug|trace|fatal|panic|raise|throw|print|puts|bail|fail|abort|expect|\bdie\b"
)
_MIN_WORDS, _MAX_WORDS = 3, 200
_LOOKED_UP_WORDS = 30
CALL_LINES = 2  # How far above its string a call may start.
_MAX_LINE = 500
_FILES, _READS = 60, 12
# The share of the query that a string must account for.
_ENOUGH, _ENOUGH_IF_ASIDE = 0.4, 0.8
_ASIDE_WORTH, _QUIET_WORTH = 0.6, 0.9


def find(context: Context) -> list[Exact]:
    """The whole query as one message."""
    corpus, query, terms = context.corpus, context.query, context.terms
    is_one_literal = bool(query.literals) and len(query.literals[0]) + 2 >= len(query.text)
    if query.symbol or query.is_question or is_one_literal or not _MIN_WORDS <= len(query.words) <= _MAX_WORDS:
        return []
    # Other queries must stand in a string word for word, which is quickly ruled out.
    needed = min(2, len(terms.words)) if _SOUNDS_PASTED.search(query.text) else len(terms.words)
    found = []
    for file, line in _likely_lines(context, terms.postings, terms.words, terms.shares[terms.words], needed):
        share = _share_matched(corpus.file(file).lines(line, line)[0], query.text)
        is_aside = bool(corpus.roles.item(file) & ASIDE)
        if share >= (_ENOUGH_IF_ASIDE if is_aside else _ENOUGH):
            found.append(Exact(file, line, "message", (share * (_ASIDE_WORTH if is_aside else 1),)))
    return found


def lines_saying(context: Context, message: Message) -> list[tuple[int, int]]:
    """The files and lines that may have logged or raised it, the likeliest first."""
    words = [word for word in lower_words(message.text) if word not in STOP_WORDS and not word.isdigit()]
    stems = list(dict.fromkeys(stems_of(words)))[:_LOOKED_UP_WORDS]
    if not stems:
        return []
    postings = Postings(context.corpus, term_keys(stems))
    shares = postings.rarity / postings.rarity.sum()
    lines = _likely_lines(context, postings, np.arange(len(stems)), shares, min(2, len(stems)))
    return [(file, line) for _, file, line in sorted(_fitting(context, message, lines), key=lambda each: -each[0])]


def _fitting(context: Context, message: Message, lines: list[tuple[int, int]]) -> Iterator[tuple[float, int, int]]:
    """Since the text is known to be a message, a line that logs or raises needs to match less of it."""
    said, around = _WORD.findall(message.text.lower()), " ".join(_WORD.findall(message.line.lower()))
    for file, line in lines:
        *above, source = (
            each[:_MAX_LINE].lower() for each in context.corpus.file(file).lines(max(0, line - CALL_LINES), line)
        )
        fixed = _fixed_words(source, around)
        share = min(1, len(fixed) / len(said))
        speaks = bool(_SPEAKS.search(_STRING.sub("", "\n".join([*above, source]))))
        if context.corpus.roles.item(file) & ASIDE:
            fits, share = len(fixed) >= _MIN_WORDS and share >= _ENOUGH_IF_ASIDE, share * _ASIDE_WORTH
        elif len(fixed) >= _MIN_WORDS:
            fits = speaks or share >= _ENOUGH
        else:
            fits = speaks and (fixed == said or (len(fixed) > 1 and fixed[0] == said[0]))
        if fits:
            yield share * (1 if speaks else _QUIET_WORTH), file, line


def _fixed_words(source: str, said: str) -> list[str]:
    """The words of each string on a line that the message holds in order. Several strings may be joined."""
    fixed: list[str] = []
    at = 0
    for _, string in _STRING.findall(source):
        pieces = _pieces(string)
        if (end := _end_of(pieces, said, at)) is not None:
            fixed += (word for piece in pieces for word in piece)
            at = end
    return fixed


def _likely_lines(
    context: Context, postings: Postings, words: NDArray[np.intp], shares: NDArray[np.float64], needed: int
) -> list[tuple[int, int]]:
    """The files and lines whose strings hold most of the words, which are columns of the postings."""
    corpus = context.corpus
    # Values in a message are rare words too, so rarity may count only a little.
    worth = np.zeros(postings.term_count)
    worth[words] = 1 + shares / 2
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
        pieces = _pieces(string)
        count = sum(map(len, pieces))
        if count > matched and _end_of(pieces, " ".join(asked), 0) is not None:
            matched = count
    return matched / len(asked) if matched >= _MIN_WORDS else 0.0


def _pieces(string: str) -> list[list[str]]:
    """The words between its placeholders."""
    return [_WORD.findall(piece) for piece in _PLACEHOLDER.split(string)]


def _end_of(pieces: list[list[str]], text: str, at: int) -> int | None:
    """Where the last piece ends, if the text holds them all in order."""
    for piece in map(" ".join, pieces):
        if (at := text.find(piece, at)) < 0:
            return None
        at += len(piece)
    return at
