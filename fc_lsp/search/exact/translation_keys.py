"""From an entry in a catalog of translations to the code that uses its key."""

import re
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from fc_lsp.files.translations import catalog_at
from fc_lsp.index.packed import is_seen
from fc_lsp.index.roles import ASIDE, ON_REQUEST, FileRole
from fc_lsp.index.segment import Seen
from fc_lsp.index.terms import distinct_keys, lower_words
from fc_lsp.patterns import lazy
from fc_lsp.search.context import Context
from fc_lsp.search.exact.literals import lines_with
from fc_lsp.search.exact.match import Exact
from fc_lsp.search.postings import Postings

_KEY = lazy(r"""\s*(?:- )?(?:(["'])(.+?)\1|([\w.$-]+))\s*(?:=>|:|=)""")
_INLINE_KEY = lazy(r"""["']?([\w.-]+)["']?\s*(?:=>|:|=)\s*["'`][^"'`]*$""")
_XML_KEY = lazy(
    r"""<(?:string|plurals|string-array|data|entry|String)\b[^>]*?\b(?:name|key|Id)="([^"]+)"|<key>(.+?)<"""
)
_SOURCE_TEXT = lazy(r'<source>([^<]+)|^msgid "(.*)"(?:\n"(.*)")?', re.MULTILINE)
_SIBLING_ID = lazy(r'"id"\s*:\s*"([^"]+)"')
# What stands between a key and its text, in the formats that give an entry several parts.
_PARTS = frozenset(
    "message defaultMessage translation string text value zero one two few many other stringUnit localizations".split()  # noqa: SIM905
)
_LINES_ABOVE = 3000
_NEARBY_LINES = 8
_MAX_ENTRIES, _MAX_USES = 3, 4
# The groups of matches, in their order.
_WRITTEN_IN_CODE, _FOLLOWED, _ELSEWHERE, _REPEATED = range(4, 0, -1)


def with_uses(context: Context, found: list[Exact]) -> list[Exact]:
    """Each key's best entry and the code that uses it come before the same entry in the other languages."""
    corpus = context.corpus
    entries = [
        each for each in found if corpus.roles.item(each.file) & FileRole.TRANSLATION and each.kind != "file name"
    ]
    if not entries:
        return found
    if entries[0].kind == "message" and context.query.text[0].islower():
        # A topic that happens to be a text too, which `screen_texts` has already declined.
        return [each for each in found if each not in entries]
    entries.sort(key=lambda each: (each.precedence, _is_source(context, each), corpus.priors[each.file]), reverse=True)
    ordered = []
    for each in found:
        if each not in entries:
            # Code that holds the very text is where it is written, as with gettext.
            is_own = context.allowed[each.file] and not corpus.roles.item(each.file) & ASIDE
            is_as_good = each.precedence[0] >= entries[0].precedence[0]
            ordered.append(_ranked(each, _WRITTEN_IN_CODE if is_own and is_as_good else _ELSEWHERE))
    seen: list[list[str]] = []
    for entry in entries:
        is_followed = len(seen) < _MAX_ENTRIES and _is_source(context, entry) == _is_source(context, entries[0])
        if is_followed and (key := _key_of(context, entry)) not in seen:
            seen.append(key)
            ordered.append(entry._replace(precedence=(_FOLLOWED, -len(seen), 1)))
            uses = _uses(context, key, corpus.path(entry.file))
            ordered += (each._replace(precedence=(_FOLLOWED, -len(seen), -at)) for at, each in enumerate(uses))
        elif entry.kind == "literal":
            ordered.append(_ranked(entry, _REPEATED))
    return ordered


def _ranked(match: Exact, group: int) -> Exact:
    return match._replace(precedence=(group, *match.precedence))


def _is_source(context: Context, entry: Exact) -> bool:
    live_segment, row = context.corpus.locate(entry.file)
    catalog = catalog_at(live_segment.segment.paths[row], live_segment.segment.languages[row])
    return catalog is not None and catalog.is_source


def _key_of(context: Context, entry: Exact) -> list[str]:
    """The key and those around it, outermost first. Where the text in the source language is the key, that text."""
    lines = context.corpus.file(entry.file).lines(max(0, entry.line - _LINES_ABOVE), entry.line)
    line, nearby = lines[-1], "\n".join(lines[-_NEARBY_LINES:])
    before = line[: line.find(entry.focus)] if entry.focus else line
    if line.lstrip().startswith(("<", "msg")) or context.corpus.path(entry.file).endswith((".po", ".pot")):
        named = _XML_KEY.findall(before) or _SOURCE_TEXT.findall(nearby) or _XML_KEY.findall(nearby)
        return ["".join(named[-1])] if named and any(named[-1]) else []
    own = _KEY.match(line)
    if (inline := _INLINE_KEY.search(before[-500:])) and (own is None or (before.count(",") and "{" in before)):
        return [inline[1]]
    key = [*reversed(list(_keys_around(lines)))]
    if key and key[-1] in _PARTS:
        if ids := _SIBLING_ID.findall(nearby):
            return [ids[-1]]
        is_xcode = "localizations" in key
        key = key[: key.index("localizations")] if is_xcode else key[:-1] or key
    return key


def _keys_around(lines: list[str]) -> Iterator[str]:
    """The keys of the last line and of the less indented ones above it, innermost first."""
    depth = len(lines[-1]) + 1
    for line in reversed(lines):
        indent = len(line) - len(line.lstrip())
        if indent < depth and (match := _KEY.match(line)):
            depth = indent
            yield match[2] or match[3]


def _uses(context: Context, key: list[str], catalog: str) -> list[Exact]:
    """Code may leave out the key's start: the locale, a namespace, or in Rails all that the view's own path says."""
    stem = catalog.rpartition("/")[2].partition(".")[0]
    parts = [stem, *(key if len(key) == 1 and " " in key[0] else ".".join(key).split("."))] if key else []
    for start in range(len(parts)):
        spelt, left_out = ".".join(parts[start:]), lower_words(" ".join(parts[1:start]))
        near = _named_for(context, left_out)
        found = _references(context, spelt, near, is_telling=True) if near.any() else []
        if found := found or _references(context, spelt, context.allowed, is_telling=not left_out):
            return sorted(found, key=lambda each: each.precedence, reverse=True)[:_MAX_USES]
    return []


def _named_for(context: Context, words: list[str]) -> NDArray[np.bool_]:
    """The files whose paths hold the most of those words."""
    postings = Postings(context.corpus, distinct_keys(words))
    files = postings.files[is_seen(postings.packed, Seen.FILE_NAME | Seen.FOLDER | Seen.PARENT_FOLDER)]
    counts = np.bincount(files, minlength=context.corpus.size) * _is_code(context)
    near: NDArray[np.bool_] = counts >= max(1, counts.max())
    return near


def _is_code(context: Context) -> NDArray[np.bool_]:
    return context.allowed & ~context.corpus.having(ON_REQUEST)


def _references(context: Context, key: str, among: NDArray[np.bool_], is_telling: bool) -> list[Exact]:
    whole = re.compile(rf"(?<![\w-]){re.escape(key)}(?![\w-]|\.\w)")
    found = []
    for each in lines_with(context, key, among & _is_code(context)):
        line = context.corpus.file(each.file).lines(each.line, each.line)[0]
        if any(_is_reference(line, match, is_telling) for match in whole.finditer(line)):
            found.append(each._replace(kind="use of the key"))
    return found


def _is_reference(line: str, match: re.Match[str], is_telling: bool) -> bool:
    """A key of one word is also an ordinary name, so it must be in quotes or follow `R.string.` and its like."""
    if len(lower_words(match[0])) > 1:
        return True
    return (
        is_telling and re.search(r"""(?:["'`](?:[\w.]*[.:])?|[sS]trings?[./]|:)$""", line[: match.start()]) is not None
    )
