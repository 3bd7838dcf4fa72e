"""From a line of a file to a hit: the definition around it, its title, the cursor and the preview."""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from fc_lsp.search.cells import with_cell
from fc_lsp.search.corpus import Corpus
from fc_lsp.search.indexed_file import IndexedFile
from fc_lsp.search.marks import marks
from fc_lsp.types import MEMBER_KINDS, PREVIEW_CHARACTERS, WHOLE_DEFINITION_LINES, Hit, Kind

# The lines shown on each side of the best one, where there is no short definition to show whole.
_CONTEXT_LINES = 6
# A member of fewer lines is shown with what holds it.
_OWN_HIT_LINES = 3
_KINDS = {kind.value: kind for kind in Kind}
_WORD = re.compile(r"\w+")


class Spot(NamedTuple):
    """A ranked line of a file, 0-based."""

    file: int
    line: int
    focus: str = ""  # Text on that line for the cursor to land on.
    explain: dict[str, float] | None = None
    definition: int | None = None  # Where the line alone might mean another.


def hits_at(
    corpus: Corpus,
    spots: Iterable[Spot],
    stems: Collection[str],
    limit: int,
    taken: dict[str, list[tuple[int, int]]] | None = None,
) -> list[Hit]:
    """The first `limit` spots whose ranges overlap neither an earlier one nor those already `taken`."""
    hits: list[Hit] = []
    taken = taken or {}
    for spot in spots:
        indexed = corpus.file(spot.file)
        # By location, since one workspace folder may lie inside another.
        earlier = taken.setdefault(indexed.location, [])
        if _overlaps(spot.line, spot.line, earlier):
            continue
        number = indexed.around(spot.line) if spot.definition is None else spot.definition
        first, last, is_whole = range_around(indexed, number, spot.line)
        if is_whole and _overlaps(first, last, earlier):
            continue
        for other_first, other_last in earlier:
            first = max(first, other_last + 1) if other_last < spot.line else first
            last = min(last, other_first - 1) if other_first > spot.line else last
        lines = indexed.lines(first, last)
        while len(lines) > 1 and not lines[-1].strip():
            lines.pop()
        while len(lines) > 1 and not lines[0].strip():
            first += 1
            del lines[0]
        earlier.append((first, first + len(lines) - 1))
        hits.append(with_cell(make_hit(indexed, number, first, lines, spot, stems), indexed))
        if len(hits) == limit:
            break
    return hits


def _overlaps(first: int, last: int, others: list[tuple[int, int]]) -> bool:
    return any(first <= other_last and other_first <= last for other_first, other_last in others)


def range_around(indexed: IndexedFile, number: int | None, line: int) -> tuple[int, int, bool]:
    """The first and last line to show, and whether they are a whole definition."""
    if number is None:
        return max(0, line - _CONTEXT_LINES), line + _CONTEXT_LINES, False
    definition = indexed.definition(number)
    if definition.kind in MEMBER_KINDS and definition.last_line - definition.first_line + 1 < _OWN_HIT_LINES:
        top, bottom, _ = range_around(
            indexed, None if definition.parent < 0 else indexed.first + definition.parent, line
        )
        return top, bottom, False
    comment, first, last = definition[:3]
    if last - first < WHOLE_DEFINITION_LINES and last - line < WHOLE_DEFINITION_LINES:
        return min(first, line), last, True
    top = max(first if line >= first else comment, line - _CONTEXT_LINES)
    return top, min(last, top + 2 * _CONTEXT_LINES), False


def make_hit(
    indexed: IndexedFile, number: int | None, first: int, lines: list[str], spot: Spot, stems: Collection[str]
) -> Hit:
    path = indexed.segment.paths[indexed.row]
    cursor, focus = min(max(spot.line, first), first + len(lines) - 1), spot.focus
    if number is None:
        title, kind = path.rpartition("/")[2], Kind.FILE
    else:
        title, name = indexed.title(number)
        definition = indexed.definition(number)
        kind, name_line = _KINDS[definition.kind], definition.name_line
        if not focus and cursor <= name_line < first + len(lines):
            cursor, focus = name_line, name
    selection = _selection(lines[cursor - first], focus, stems)
    matches = marks(lines[cursor - first], stems, selection if spot.focus else None)
    return _hit(indexed.live_segment.root, path, first, lines, cursor, selection, title, kind, spot.explain, matches)


def _selection(text: str, focus: str, stems: Collection[str]) -> tuple[int, int]:
    """The focus where it stands as a word, else anywhere; else the first word that matches; else the line's start."""
    start = anywhere = text.find(focus) if focus else -1
    while start >= 0 and (_is_word(text[start - 1 : start]) or _is_word(text[start + len(focus) :][:1])):
        start = text.find(focus, start + 1)
    if anywhere >= 0:
        start = anywhere if start < 0 else start
        return start, start + len(focus)
    lowered = text.lower()
    for stem in stems if len(lowered) == len(text) else ():
        if (start := lowered.find(stem)) >= 0:
            while _is_word(text[start - 1 : start]):
                start -= 1
            word = _WORD.match(text, start)
            return start, word.end() if word else start + len(stem)
    indent = len(text) - len(text.lstrip())
    return indent, indent


def _is_word(character: str) -> bool:
    return character.isalnum() or character == "_"


def hit_of_lines(corpus: Corpus, file: int, first: int, last: int) -> Hit | None:
    """Exactly those lines, titled by the first definition that they start or lie in."""
    indexed = corpus.file(file)
    lines = indexed.lines(first, last)
    if len(lines) != last - first + 1:
        return None
    line = next((number for number, text in enumerate(lines, first) if text.strip()), first)
    return make_hit(indexed, indexed.around(line), first, lines, Spot(file, line), ())


def plain_hit(root: str, path: str, first: int, lines: list[str]) -> Hit:
    """Lines of a file that is not indexed."""
    return _hit(root, path, first, lines, first, (0, 0), path.rpartition("/")[2], Kind.FILE)


def _hit(
    root: str,
    path: str,
    first: int,
    lines: list[str],
    cursor: int,
    selection: tuple[int, int],
    title: str,
    kind: Kind,
    explain: dict[str, float] | None = None,
    matches: tuple[tuple[int, int], ...] = (),
) -> Hit:
    return Hit(
        root=root,
        path=path,
        start_line=first + 1,
        end_line=first + len(lines),
        last_line_text=lines[-1],
        cursor_line=cursor + 1,
        cursor_line_text=lines[cursor - first],
        selection=selection,
        matches=matches,
        title=title,
        kind=kind,
        preview="\n".join(lines)[:PREVIEW_CHARACTERS],
        explain=explain,
    )
