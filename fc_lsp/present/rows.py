"""A hit as one row of an editor's list, so that every plugin shows the same thing and none has to count columns."""

import re
from typing import Any

import msgspec

from fc_lsp.text import printable
from fc_lsp.types import Hit, Kind, SearchResult, Use

_GROUPS: dict[Use | None, str] = {
    "definition": "Definitions",
    "call": "Calls",
    "reference": "References",
    "import": "Imports",
    "text": "Text",
}
# A line of a cell is a string in the notebook's JSON.
_NOTEBOOK_LINE = re.compile(r'\s*" *(.*?)(?:\\n)?",?')
_CODE_CHARACTERS = 160
# A list shows only the start of a line, so the first match must be near it.
_FARTHEST_MATCH, _LEAD_CHARACTERS = 48, 20


def grouped(result: SearchResult) -> SearchResult:
    """Uses of one kind together, each kind in its own order."""
    if result.total is None:
        return result
    hits = tuple(hit for use in _GROUPS for hit in result.hits if hit.use == use)
    return msgspec.structs.replace(result, hits=hits)


def row(hit: Hit) -> dict[str, Any]:
    """A title that is only the file's name is left out, since the path has it."""
    value = {"title": "" if hit.kind == Kind.FILE else _plain(hit.title), "code": _pieces(hit)}
    return value | {"group": _GROUPS[hit.use]} if hit.use else value


def _pieces(hit: Hit) -> list[str]:
    """The line without its indentation, cut so that every second piece is a word that matched."""
    line = hit.cursor_line_text
    start = len(line) - len(line.lstrip())
    first = hit.matches[0][0] if hit.matches else start
    lead = "…" if first - start > _FARTHEST_MATCH else ""
    if lead:
        start = first - _LEAD_CHARACTERS
    end = min(len(line.rstrip()), start + _CODE_CHARACTERS)
    if hit.cell and not lead and (source := _NOTEBOOK_LINE.fullmatch(line)):
        start, end = source.start(1), min(source.end(1), end)
    cuts = [start]
    for span in hit.matches:
        if cuts[-1] <= span[0] < end:
            cuts += (span[0], min(span[1], end))
    pieces = [_plain(line[begin:stop]) for begin, stop in zip(cuts, [*cuts[1:], end], strict=True)]
    return [lead + pieces[0], *pieces[1:]]


def _plain(text: str) -> str:
    return printable(text).replace("\t", " ")
