"""The cells of a Jupyter notebook, and where their lines stand in its file.

A JSON parser would lose the positions, and give nothing for a notebook with a merge conflict. Only strings that are
plainly the source of a cell are taken, so no output gets through, however broken the file.
"""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby, islice
from typing import NamedTuple

from fc_lsp.text import well_formed

NOTEBOOK = "notebook"
# The language of what `without_outputs` leaves of a notebook.
NOTEBOOK_SOURCE = "notebook-source"
# Parts the lines of a cell that share one line of the file. Nothing takes it for a line end or for part of a word.
LINE_JOINER = "\x1f"
# A command to the kernel or the shell, which no grammar knows.
MAGIC_LINE = rb"(?m)^[ \t]*+[%!]++[A-Za-z].*"

_TOKEN = r'"((?:[^"\\\n]++|\\.)*+)"?(\s*+:)?|([{\[])|[}\]]'
_SOURCE_LINE = r"(?!\Z)((?:[^\\]++|\\[^n])*+)(?:\\n|\Z)"
_CHARACTER = r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\?."
_TO_SPACES = str.maketrans("\0\n\r" + LINE_JOINER, "    ")
# The keys that lead to a cell, in formats 4 and 3; None stands for a list's item.
_CELL_PATHS = (["cells", None], ["worksheets", None, "cells", None])
_SOURCE_KEYS = ("source", "input")
_LANGUAGE_PATHS = (["metadata", "kernelspec", "language"], ["metadata", "language_info", "name"])
_LANGUAGE_NAMES = {"c++": "cpp", "c#": "csharp", "sh": "bash", "js": "javascript", "python3": "python"}
_MAGIC_LANGUAGES = frozenset({"bash", "sh", "sql", "javascript", "js", "html", "r", "ruby", "perl", "markdown"})


class SourceLine(NamedTuple):
    text: str
    file_line: int  # From 0.
    column: int  # Where it starts on that line, in characters.


class Cell(NamedTuple):
    number: int  # From 1, among cells of every type.
    language: str
    lines: list[SourceLine]


def without_outputs(text: bytes, language: str) -> bytes:
    """The text that is indexed, shown and sent. Of a notebook, that is each line of source on its line of the file."""
    return _sources(text) if language == NOTEBOOK else text


@lru_cache(maxsize=2)
def _sources(notebook: bytes) -> bytes:
    lines = [""] * (notebook.count(b"\n") + 1)
    sources = (line for cell in cells(notebook) for line in cell.lines)
    for number, together in groupby(sources, key=lambda line: line.file_line):
        lines[number] = LINE_JOINER.join(line.text for line in together)
    return "\n".join(lines).encode()


@lru_cache(maxsize=2)
def cells(notebook: bytes) -> list[Cell]:
    """Those that have any source."""
    text, kernel = notebook.decode(), "python"
    types: dict[int, str] = {}
    sources: dict[int, list[SourceLine]] = {}
    line, line_start, counted = 0, 0, 0
    for number, path, string in _strings(text):
        if not number:
            kernel = string[1].lower() if path in _LANGUAGE_PATHS else kernel
        elif path[0] == "cell_type":
            types[number] = string[1]
        elif path[0] in _SOURCE_KEYS and path[1:] in ([], [None]):
            if passed := text.count("\n", counted, string.start()):
                line, line_start = line + passed, text.rfind("\n", counted, string.start()) + 1
            counted = string.start()
            sources.setdefault(number, []).extend(
                SourceLine(_unescaped(each[1]), line, each.start() - line_start)
                for each in re.compile(_SOURCE_LINE).finditer(text, *string.span(1))
            )
    return [
        Cell(number, _language(types.get(number, "code"), lines[0].text, kernel), lines)
        for number, lines in sources.items()
        if lines
    ]


def column_in_file(line: SourceLine, index: int, file_line: str) -> int:
    """Where a character of a source line stands, given the line of the file with its escapes."""
    characters = islice(re.compile(_CHARACTER).finditer(file_line, line.column), index)
    return line.column + sum(len(each[0]) for each in characters)


def _strings(text: str) -> Iterator[tuple[int, list[str | None], re.Match[str]]]:
    """Each string value with the number of its cell and the keys below that; or with 0 and all its keys."""
    path: list[str | None] = []
    number, cell_depth = 0, 0
    for token in re.finditer(_TOKEN, text):
        if token[3]:
            if path in _CELL_PATHS:
                number, cell_depth = number + 1, len(path)
            path.append(None)
        elif token[1] is None:
            del path[-1:]
            cell_depth = cell_depth if len(path) > cell_depth else 0
        elif token[2]:
            path[-1:] = [token[1]]
        elif len(path) <= cell_depth + 3:
            yield (number if cell_depth else 0), path[cell_depth:], token


def _unescaped(written: str) -> str:
    try:
        text: str = json.loads(f'"{written}"', strict=False) if "\\" in written else written
    except ValueError:
        return written.translate(_TO_SPACES)
    return well_formed(text).removesuffix("\r").translate(_TO_SPACES)


def _language(cell_type: str, first_line: str, kernel: str) -> str:
    if cell_type != "code":
        return "markdown" if cell_type == "markdown" else "text"
    magic = re.match(r"%%(\w+)", first_line.lower())
    name = magic[1] if magic and magic[1] in _MAGIC_LANGUAGES else kernel
    return _LANGUAGE_NAMES.get(name, name)
