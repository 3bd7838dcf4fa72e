"""Hits in notebooks. They are found in the cells' source, and must point into the JSON of the file."""

import re

from msgspec.structs import replace

from fc_lsp.search.indexed_file import IndexedFile
from fc_lsp.syntax.notebooks import LINE_JOINER, NOTEBOOK, Cell, cells, column_in_file
from fc_lsp.types import PREVIEW_CHARACTERS, WHOLE_DEFINITION_LINES, CellPlace, Hit, Kind

_LINES_ABOVE = 6


def with_cell(hit: Hit, indexed: IndexedFile) -> Hit:
    """Unchanged unless the file is a notebook."""
    is_notebook = indexed.segment.languages[indexed.row] == NOTEBOOK
    return in_cell(hit, indexed.live_segment.file_text(indexed.row)) if is_notebook else hit


def in_cell(hit: Hit, notebook: bytes) -> Hit:
    """The hit cut to the cell of its cursor, and with its place in that cell and in the file."""
    file_lines = notebook.decode().split("\n")
    inside = [
        (cell, number)
        for cell in cells(notebook)
        for number, line in enumerate(cell.lines)
        if hit.start_line <= line.file_line + 1 <= hit.end_line
    ]
    if not inside:
        return hit
    hit, cell, cursor = _cursor(hit, inside)
    numbers = [number for each, number in inside if each is cell]
    if len(numbers) > WHOLE_DEFINITION_LINES and hit.source == "local":
        numbers = [each for each in numbers if each >= cursor - _LINES_ABOVE][:WHOLE_DEFINITION_LINES]
    shown, line = cell.lines[numbers[0] : numbers[-1] + 1], cell.lines[cursor]
    written = file_lines[line.file_line]

    def in_file(span: tuple[int, int]) -> tuple[int, int]:
        return column_in_file(line, span[0], written), column_in_file(line, span[1], written)

    return replace(
        hit,
        start_line=shown[0].file_line + 1,
        end_line=shown[-1].file_line + 1,
        last_line_text=shown[-1].text,
        cursor_line=line.file_line + 1,
        cursor_line_text=line.text,
        preview="\n".join(each.text for each in shown)[:PREVIEW_CHARACTERS],
        cell=CellPlace(
            number=cell.number,
            line=cursor + 1,
            preview_line=numbers[0] + 1,
            last_line_text=file_lines[shown[-1].file_line],
            cursor_line_text=written,
            selection=in_file(hit.selection),
            matches=tuple(map(in_file, hit.matches)),
        ),
    )


def _cursor(hit: Hit, inside: list[tuple[Cell, int]]) -> tuple[Hit, Cell, int]:
    """The cell and the line in it that the cursor is on, and the hit with its columns counted on that line."""
    on_line = [(cell, number) for cell, number in inside if cell.lines[number].file_line + 1 == hit.cursor_line]
    if not on_line:
        return replace(hit, selection=(0, 0), matches=()), *inside[0]
    if len(on_line) == 1:
        return hit, *on_line[0]
    # Lines that share a line of the file are one to the index, which cannot tell what defines or encloses what.
    text, (start, end) = hit.cursor_line_text, hit.selection
    name = text[start:end]
    if not name or not hit.title.endswith(name):
        hit = replace(hit, title=hit.path.rpartition("/")[2], kind=Kind.FILE)
    elif not hit.use and (defining := re.search(rf"\b(?:def|class|function) ({re.escape(name)})\b", text)):
        start, end = defining.span(1)
    cell, number = on_line[text.count(LINE_JOINER, 0, start)]
    base = text.rfind(LINE_JOINER, 0, start) + 1
    limit = base + len(cell.lines[number].text)
    spans = [(low - base, high - base) for low, high in {*hit.matches, (start, end)} if base <= low < high <= limit]
    return replace(hit, selection=(start - base, min(end, limit) - base), matches=tuple(sorted(spans))), cell, number
