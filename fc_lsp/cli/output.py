"""Prints results and the status. Text from a workspace never reaches the terminal as a control code."""

import json
import math
import os
import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Literal

import msgspec

from fc_lsp.files.locations import labels_of
from fc_lsp.navigate.listings import outline_text
from fc_lsp.navigate.outline import Outline
from fc_lsp.present.status import describe_notice
from fc_lsp.present.text import result_text
from fc_lsp.present.wire import Wire
from fc_lsp.text import printable
from fc_lsp.types import Hit, Kind, Notice, SearchResult

_PREVIEW_LINES = 8
_MAX_LINE = 400
_BOLD, _DIM, _PATH, _ACCENT = "1", "2", "35", "32"

Style = Literal["text", "json", "vimgrep"]


class Printer:
    def __init__(self, folders: Mapping[str, str], style: Style, room: float) -> None:
        """`folders` has each as it was spelt, by its real path. `room` is the budget in characters."""
        self._folders, self._style, self._room = folders, style, room
        self._wire = Wire(lambda root, path: Path(folders[root], path).as_uri(), labels_of(folders), "utf-16")

    def result(self, result: SearchResult) -> None:
        if self._style == "json":
            _print_json(self._wire.result(result))
        elif self._style == "vimgrep":
            for hit in map(Hit.as_in_file, result.hits):
                column = len(hit.cursor_line_text[: hit.selection[0]].encode()) + 1
                place = f"{self._openable(hit.root, hit.path)}:{hit.cursor_line}:{column}"
                print(printable(f"{place}:{hit.cursor_line_text[:_MAX_LINE]}"))
            if result.total and result.total > len(result.hits):
                print(f"Cut: {result.total - len(result.hits):,} more. Raise --limit to see them.", file=sys.stderr)
        elif not result.hits:
            print(result_text(result, self._openable, math.inf, with_notices=False), file=sys.stderr)
        elif result.total is not None or self._room < math.inf:
            print(result_text(result, self._openable, self._room, with_notices=False))
        else:
            self._previews(result)
        sys.stdout.flush()
        print_notices(result.notices)

    def outline(self, outline: Outline) -> None:
        if self._style == "json":
            _print_json(self._wire.outline(outline))
        else:
            print(outline_text(outline, self._openable, self._room))

    def _previews(self, result: SearchResult) -> None:
        colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        blocks = ("\n".join(_describe_hit(hit, self._openable(hit.root, hit.path), colour)) for hit in result.hits)
        print("\n\n".join(blocks), flush=True)
        if result.follow_up and sys.stderr.isatty():
            print(_paint(f"\nNext, try: {printable(', '.join(result.follow_up))}", _DIM, colour), file=sys.stderr)

    def _openable(self, root: str, path: str) -> str:
        """Relative to the current folder where the two are nested, so that it opens from here."""
        location, here = Path(root, path), Path.cwd()
        nested = location.is_relative_to(here) or here.is_relative_to(root)
        return os.path.relpath(location, here) if nested else str(Path(self._folders[root], path))


def _print_json(value: object) -> None:
    print(json.dumps(value, default=msgspec.to_builtins))


def print_notices(notices: Iterable[Notice]) -> None:
    for notice in notices:
        print(describe_notice(notice), file=sys.stderr)


def _describe_hit(hit: Hit, path: str, colour: bool) -> Iterator[str]:
    place = _paint(printable(path), _PATH, colour) + f":{hit.start_line}-{hit.end_line}"
    title = "" if hit.kind is Kind.FILE else "  " + _paint(printable(hit.title), _BOLD, colour)
    cell = _paint(f"  {hit.cell}", _DIM, colour) if hit.cell else ""
    yield place + title + cell + _paint("  [deep]", _ACCENT, colour) * (hit.source == "remote")
    room = shutil.get_terminal_size().columns - 8 if sys.stdout.isatty() else _MAX_LINE
    lines = [printable(line.expandtabs(4))[:room] for line in hit.preview.split("\n")]
    lines = _highlighted(lines, hit.path) if colour else lines
    first, cursor = (hit.cell.preview_line, hit.cell.line) if hit.cell else (hit.start_line, hit.cursor_line)
    top = max(0, min(cursor - first - 2, len(lines) - _PREVIEW_LINES))
    for number, line in enumerate(lines[top : top + _PREVIEW_LINES], first + top):
        yield f"{_paint(f'{number:>6}', _ACCENT if number == cursor else _DIM, colour)}  {line}".rstrip()
    if hit.explain:
        yield _paint(
            "        " + "  ".join(f"{name} {value:+.2f}" for name, value in hit.explain.items()), _DIM, colour
        )


def _highlighted(lines: list[str], path: str) -> list[str]:
    from pygments import highlight
    from pygments.formatters.terminal import TerminalFormatter
    from pygments.lexers import get_lexer_for_filename
    from pygments.util import ClassNotFound

    try:
        lexer = get_lexer_for_filename(path, stripnl=False, startinline=True)
    except ClassNotFound:
        return lines
    return highlight("\n".join(lines), lexer, TerminalFormatter()).split("\n")[: len(lines)]


def _paint(text: str, style: str, colour: bool) -> str:
    return f"\x1b[{style}m{text}\x1b[0m" if colour else text
