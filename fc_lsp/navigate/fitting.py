"""Fits the hits of a search into a budget: the best ones whole, and the rest as a line each."""

import os
import textwrap
from collections.abc import Sequence

import msgspec

from fc_lsp.files.reading import read_source
from fc_lsp.navigate.budget import PathNamer, as_text, excerpt, size
from fc_lsp.text import counted
from fc_lsp.types import Hit, Kind

# Hits with at most this many lines between them are shown as one.
_NEIGHBOURS = 4
_MAX_MERGED_LINES = 80
# A hit that ranks further down than this would only dilute the better one.
_MERGED_RANKS = 10
_MAX_FILE_BYTES = 64_000_000
_CODE_CHARACTERS = 240
_SUMMARY_CHARACTERS = 100
# Of the room, the part that is kept for naming the lesser hits.
_SHARE_OF_SUMMARIES = 0.5


def hits_text(hits: Sequence[Hit], name_path: PathNamer, room: float) -> str:
    """`room` is in characters."""
    hits = _merged(hits)
    headings = [_heading(hit, name_path) for hit in hits]
    wholes = [[heading, *_code(hit), ""] for hit, heading in zip(hits, headings, strict=True)]
    if sum(map(size, wholes)) <= room:
        return as_text([line for block in wholes for line in block][:-1], room)
    summaries = [_summary(hit, name_path) for hit in hits]
    left = room - size([_ending(len(hits), len(hits))])
    lines: list[str] = []
    whole = 0
    while whole < len(hits):
        kept = min(size(summaries[whole + 1 :]), room * _SHARE_OF_SUMMARIES)
        if size(wholes[whole]) > left - (kept if whole else 0):
            break
        lines += wholes[whole]
        left -= size(wholes[whole])
        whole += 1
    shown = whole
    if not whole and (part := _part(hits[0], name_path, left * (1 - _SHARE_OF_SUMMARIES * (len(hits) > 1)))):
        lines, left, shown = part, left - size(part), 1
    while shown < len(hits) and size([summaries[shown]]) <= left:
        lines.append(summaries[shown])
        left -= size([summaries[shown]])
        shown += 1
    return as_text([*(lines or headings[:1]), _ending(max(shown, 1) - whole, len(hits) - max(shown, 1))], room)


def _ending(shortened: int, left_out: int) -> str:
    parts = {"shortened": shortened, "left out": left_out}
    return "Cut: " + ", ".join(f"{counted(count, 'hit')} {how}" for how, count in parts.items() if count) + "."


def _heading(hit: Hit, name_path: PathNamer) -> str:
    title = "" if hit.kind is Kind.FILE else f" {hit.title}"
    marks = (f" ({hit.cell})" if hit.cell else "") + " [deep]" * (hit.source == "remote")
    return f"{name_path(hit.root, hit.path)}:{hit.start_line}-{hit.end_line}{title}{marks}"


def _code(hit: Hit) -> list[str]:
    """Blank lines stay, so that each line's number can be counted from the heading."""
    lines = [line.rstrip() for line in textwrap.dedent(hit.preview).split("\n")]
    is_cut = len(lines) <= hit.end_line - hit.start_line
    return [line[:_CODE_CHARACTERS] + "…" * (len(line) > _CODE_CHARACTERS) for line in lines] + ["…"] * is_cut


def _summary(hit: Hit, name_path: PathNamer) -> str:
    """The best line, which often spares the title."""
    line = excerpt(hit.cursor_line_text, hit.selection[0], _SUMMARY_CHARACTERS)
    is_named = hit.cursor_line_text[slice(*hit.selection)] == hit.title.rpartition(".")[2]
    heading = _heading(msgspec.structs.replace(hit, kind=Kind.FILE) if is_named else hit, name_path)
    return f"{heading} | {hit.cursor_line}: {line}"


def _part(hit: Hit, name_path: PathNamer, room: float) -> list[str]:
    """As much of a hit as fits, from its best line on."""
    above = hit.cell.line - hit.cell.preview_line if hit.cell else hit.cursor_line - hit.start_line
    lines = hit.preview.split("\n")[above:]
    while lines:
        last = min(hit.cursor_line + len(lines) - 1, hit.end_line)
        part = msgspec.structs.replace(hit, start_line=hit.cursor_line, end_line=last, preview="\n".join(lines))
        if size(block := [_heading(part, name_path), *_code(part), ""]) <= room:
            return block
        lines.pop()
    return []


def _merged(hits: Sequence[Hit]) -> list[Hit]:
    """A hit next to a better one joins it, and so may bring it next to a third."""
    merged = list(hits)
    best = 0
    while best < len(merged):
        pairs = ((at, _joined(merged[best], merged[at])) for at in range(best + 1, len(merged))[:_MERGED_RANKS])
        at, joined = next((pair for pair in pairs if pair[1]), (0, None))
        if joined:
            merged[best] = joined
            del merged[at]
        else:
            best += 1
    return merged


def _joined(better: Hit, other: Hit) -> Hit | None:
    if better.path != other.path or better.root != other.root:
        return None
    upper, lower = sorted((better, other), key=lambda hit: hit.start_line)
    first, last = upper.start_line, max(upper.end_line, lower.end_line)
    if lower.start_line - upper.end_line > _NEIGHBOURS + 1 or last - first >= _MAX_MERGED_LINES:
        return None
    lines = read_source(os.path.join(better.root, better.path), _MAX_FILE_BYTES).text.decode().split("\n")
    # The lines between come from the disk, which must still hold what the hits show.
    if not all("\n".join(lines[hit.start_line - 1 : hit.end_line]).startswith(hit.preview) for hit in (upper, lower)):
        return None
    titles = dict.fromkeys(
        title for hit in (upper, lower) if hit.kind is not Kind.FILE for title in hit.title.split(", ")
    )
    return msgspec.structs.replace(
        better,
        start_line=first,
        end_line=last,
        title=", ".join(titles),
        kind=other.kind if better.kind is Kind.FILE else better.kind,
        preview="\n".join(lines[first - 1 : last]),
    )
