"""A text from the screen, word for word, in the template or the catalog of translations that holds it."""

import html
import re

import numpy as np
from numpy.typing import NDArray

from fc_lsp.index.packed import line_flags
from fc_lsp.index.roles import FileRole
from fc_lsp.index.segment import PLACE_LINES, PlaceField
from fc_lsp.index.terms import distinct_keys, lower_words
from fc_lsp.patterns import lazy
from fc_lsp.search.context import Context
from fc_lsp.search.exact.literals import respelt
from fc_lsp.search.exact.match import Exact
from fc_lsp.search.postings import Postings, best

_SCREENS = int(FileRole.TEMPLATE | FileRole.COMPONENT | FileRole.TRANSLATION)
_PLACEHOLDER = lazy(
    r"\{\{.*?\}\}|<%=.*?%>|<\?=.*?\?>|[%$#]?\{[^{}]*\}|%(?:\d\$|\(\w+\))?[-\d.l]*[a-z@]|%\w+%|%\d|(?<!\w)[:$@]\w+"
)
_STRING = lazy(r"""(["'`])((?:\\.|(?!\1)[^\\])*+)\1""")
_MARKUP = lazy(r"<%(?!=).*?%>|\{%.*?%\}|</?[a-zA-Z.:][^<>]*>|^[^<>]*>|<[^<>]*$")
_KEY_OR_COMMENT = lazy(r"^\s*[\w.-]+\s*[:=]|\s#\s.*")
_WORD = lazy(r"[^\W_]+")
MAX_SCREEN_TEXT = 400
_MAX_LINE = 2000
_FILES, _READS = 60, 20
# In lower case, fewer words than this are more likely a topic than a text.
_SENTENCE_WORDS = 4
# This many words are telling even as a part of a longer text.
_PART_WORDS = 5
# The share of a query that must be fixed text, the rest being the values of placeholders or a wrapped line.
_FIXED_SHARE = 0.5


def find(context: Context) -> list[Exact]:
    query = context.query
    if query.literals or query.is_output or len(query.text) > MAX_SCREEN_TEXT:
        return []
    found = _find_as_typed(context)
    if found or query.text.isascii():
        return found
    return respelt(context, query.text, _screens(context))


def _find_as_typed(context: Context) -> list[Exact]:
    query = context.query
    counts = context.terms.postings.counts_by_file(context.terms.words)
    is_written = " " in query.text and not query.text[0].islower()
    needed = len(context.terms.words) * (_FIXED_SHARE if is_written else 1)
    among = (counts >= needed) & _screens(context)
    if not among.any():
        return []
    is_sentence = query.text.count(" ") + 1 >= _SENTENCE_WORDS
    if is_written or is_sentence or not (context.allowed & (counts == len(context.terms.words))).any():
        return _lines_showing(context, query.text, among, is_written)
    # Labels have capitals, so a topic is seldom the whole of one in its very spelling.
    in_markup = among & context.allowed
    found = _lines_showing(context, query.text, in_markup, False) if " " in query.text and in_markup.any() else []
    return [
        each
        for each in found
        if f">{query.text}<" in _line(context, each.file, each.line).replace("> ", ">").replace(" <", "<")
    ]


def find_quoted(context: Context) -> list[Exact]:
    """No line holds the quoted text as it stands, but one may with its placeholders filled in."""
    literals = context.query.literals
    if len(literals) != 1 or len(literals[0]) > MAX_SCREEN_TEXT:
        return []
    return _lines_showing(context, literals[0], _screens(context), True)


def _screens(context: Context) -> NDArray[np.bool_]:
    """The files that may put a text on the screen."""
    return context.quotable & context.corpus.having(_SCREENS)


def _lines_showing(context: Context, text: str, among: NDArray[np.bool_], may_have_values: bool) -> list[Exact]:
    corpus, asked = context.corpus, _words(text)
    found = []
    for file, number in _likely_lines(context, text, among, _FIXED_SHARE if may_have_values else 1):
        line = _line(context, file, number)
        share = max(_share_shown(shown, asked) for shown in _texts_of(line))
        if share >= _FIXED_SHARE:
            is_aside = corpus.priors.item(file) < 1
            found.append(Exact(file, number, "screen text", (share, text in line, not is_aside), text * (text in line)))
    best_share = max((each.precedence[0] for each in found), default=0)
    return [each for each in found if each.precedence[0] == best_share]


def _line(context: Context, file: int, number: int) -> str:
    return context.corpus.file(file).lines(number, number)[0][:_MAX_LINE]


def _likely_lines(context: Context, text: str, among: NDArray[np.bool_], share: float) -> list[tuple[int, int]]:
    """The files and lines that hold most of the text's words, its little words too."""
    corpus = context.corpus
    postings = Postings(corpus, distinct_keys(lower_words(text)))
    needed = max(1, share * postings.term_count)
    counts = postings.counts_by_file()
    is_catalog = corpus.having(FileRole.TRANSLATION.value)
    files = best((counts + is_catalog / 2 + corpus.priors / 4) * (counts >= needed) * among, _FILES, 0)
    if not len(files):
        return []
    candidates = postings.of(files)
    places = (np.bincount(candidates.occurrence_places) >= needed).nonzero()[0]
    if not len(places):
        return []
    by_line = line_flags(candidates.line_masks(places)).sum(axis=1).ravel()
    enough = (by_line >= needed).nonzero()[0]
    line_files = files[candidates.place_slots[places[enough // PLACE_LINES]]]
    lines = candidates.place_rows("places", places)[enough // PLACE_LINES, PlaceField.FIRST_LINE] + enough % PLACE_LINES
    order = np.lexsort((lines, -corpus.priors[line_files], -by_line[enough].astype(np.int64)))
    # Catalogs and markup each get their share, since a component's code holds the same words on many lines.
    in_catalog = is_catalog[line_files[order]]
    chosen = np.concatenate([order[in_catalog][:_READS], order[~in_catalog][:_READS]])
    return list(zip(line_files[chosen].tolist(), lines[chosen].tolist(), strict=True))


def _texts_of(line: str) -> list[str]:
    """What the line may put on the screen: a string, a key's value, the text between two tags, or all but the tags."""
    line = html.unescape(line)
    strings = [string for _, string in _STRING.findall(line)]
    # A string may hold markup, and markup may hold a call with a string in it.
    strings += [inner for string in strings for _, inner in _STRING.findall(string)]
    whole = [line, _KEY_OR_COMMENT.sub("", line), *strings]
    return [*whole, *(_MARKUP.sub(" ", each) for each in whole), *_MARKUP.split(line)]


def _share_shown(shown: str, asked: list[str]) -> float:
    """How much of the asked words that text accounts for. Values may stand where it has placeholders."""
    pieces = [_words(piece) for piece in _PLACEHOLDER.split(shown)]
    fixed = [word for piece in pieces for word in piece]
    if asked in (fixed, _words(shown)):
        return 1.0
    spelt = " ".join(asked)
    if len(asked) >= _PART_WORDS and f" {spelt} " in f" {' '.join(_words(shown))} ":
        return 0.9
    if len(fixed) < 2 or len(fixed) > len(asked):
        return 0.0
    pattern = r"(?:\w+ ){0,6}".join("".join(word + " " for word in piece) for piece in pieces[:5])
    is_wrapped = len(fixed) >= _PART_WORDS and f" {' '.join(fixed)} " in f" {spelt} "
    return 0.9 * len(fixed) / len(asked) + 0.05 if is_wrapped or re.fullmatch(pattern, spelt + " ") else 0.0


def _words(text: str) -> list[str]:
    return _WORD.findall(text.lower().replace("\\n", " "))
