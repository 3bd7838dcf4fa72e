"""Prints results and the status. Text from a workspace never reaches the terminal as a control code."""

import json
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec

from fc_lsp.present.status import describe_notice
from fc_lsp.present.wire import Wire
from fc_lsp.text import printable
from fc_lsp.types import Hit, Kind, Notice, SearchResult

_PREVIEW_LINES = 8
_MAX_LINE = 400
_BOLD, _DIM, _PATH, _ACCENT = "1", "2", "35", "32"


def print_result(result: SearchResult, folder: str, style: str) -> None:
    if style == "json":
        value = Wire(lambda hit: Path(folder, hit.path).as_uri(), {}, "utf-16").result(result)
        print(json.dumps(value, default=msgspec.to_builtins))
    elif style == "vimgrep":
        for hit in result.hits:
            column = len(hit.cursor_line_text[: hit.selection[0]].encode()) + 1
            print(
                printable(f"{_shown_path(hit, folder)}:{hit.cursor_line}:{column}:{hit.cursor_line_text[:_MAX_LINE]}")
            )
    else:
        colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        blocks = ("\n".join(_describe_hit(hit, folder, colour)) for hit in result.hits)
        print("\n\n".join(blocks), end="\n" if result.hits else "")
        sys.stdout.flush()
        if not result.hits:
            print("No hits.", file=sys.stderr)
        elif result.follow_up and sys.stderr.isatty():
            print(_paint(f"\nNext, try: {printable(', '.join(result.follow_up))}", _DIM, colour), file=sys.stderr)
    print_notices(result.notices)


def print_notices(notices: Iterable[Notice]) -> None:
    for notice in notices:
        print(describe_notice(notice), file=sys.stderr)


def _shown_path(hit: Hit, folder: str) -> str:
    """Relative to the current folder where the two are nested, so that it opens from here."""
    location, here = Path(hit.root, hit.path), Path.cwd()
    nested = location.is_relative_to(here) or here.is_relative_to(hit.root)
    return os.path.relpath(location, here) if nested else str(Path(folder, hit.path))


def _describe_hit(hit: Hit, folder: str, colour: bool) -> Iterator[str]:
    place = _paint(printable(_shown_path(hit, folder)), _PATH, colour) + f":{hit.start_line}-{hit.end_line}"
    title = "" if hit.kind is Kind.FILE else "  " + _paint(printable(hit.title), _BOLD, colour)
    yield place + title + _paint("  [deep]", _ACCENT, colour) * (hit.source == "remote")
    room = shutil.get_terminal_size().columns - 8 if sys.stdout.isatty() else _MAX_LINE
    lines = [printable(line.expandtabs(4))[:room] for line in hit.preview.split("\n")]
    lines = _highlighted(lines, hit.path) if colour else lines
    top = max(0, min(hit.cursor_line - hit.start_line - 2, len(lines) - _PREVIEW_LINES))
    for number, line in enumerate(lines[top : top + _PREVIEW_LINES], hit.start_line + top):
        yield f"{_paint(f'{number:>6}', _ACCENT if number == hit.cursor_line else _DIM, colour)}  {line}".rstrip()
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
