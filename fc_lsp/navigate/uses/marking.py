"""Says what kind of use each occurrence of a name is."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache, cached_property

from fc_lsp.index.segment import DefinitionField
from fc_lsp.navigate.uses.dialects import Dialect, dialect_of
from fc_lsp.navigate.uses.lexing import text_spans
from fc_lsp.search.indexed_file import IndexedFile
from fc_lsp.syntax.imports import import_lines
from fc_lsp.types import Kind, Use

_LEAD_CHARACTERS = 120
_PARAMETER_CHARACTERS = 3000
_ANCHORS = (Kind.FUNCTION, Kind.METHOD, Kind.CLASS, Kind.STRING)
# Each is a keyword in some language, and would stand closer to its parenthesis if it were called.
_SPACED_KEYWORD = re.compile(
    r"(?:and|as|assert|await|case|del|delete|else|except|func|in|keyof|new|of|or|readonly|throw|void|when|with|yield) "
)
# Finds the local definitions, which the index leaves out.
_DEFINER = re.compile(r"(?<![\w.])(?:class|def|defp|fn|fun|func|function\*?) +(?:\* ?|self\.)?\Z")
_MODIFIERS = re.compile(
    r"(?:^|[{,;])\s*(?:(?:public|private|protected|static|async|abstract|override|readonly|get|set) +)*[*#]? ?\Z"
)
_PATTERN = re.compile(r"^\s*case [\w.]*\Z")
_PARENTHESIS = re.compile(r"[()]")
_BODY_OR_TYPE = re.compile(r" *\{|: | (?!(?:as|in|instanceof|satisfies|is)\b)[\w*\[(]")
_NOT_BARE_CALL = re.compile(r"(?<=[@$:])(?<!::)|[A-Z]|[\w?!]+(?::(?!:)| *(?:[-+*|&]{0,2}=(?![=~>])|\|(?!\|)))")


@cache
def _call_patterns(dialect: Dialect) -> tuple[re.Pattern[str], re.Pattern[str]]:
    return re.compile(dialect.call_after), re.compile(dialect.call_before)


class Marker:
    """For one file. It is quickest when asked about lines in order."""

    def __init__(self, indexed: IndexedFile, text: str, names_a_function: bool) -> None:
        self._indexed, self._text, self._names_a_function = indexed, text, names_a_function
        self._language = indexed.segment.languages[indexed.row]
        self._dialect = dialect_of(self._language)
        self._spans: Iterator[tuple[int, int]] = iter(())
        self._span = (0, 0)
        self._reached = (0, len(text) + 1)  # The line and index last asked about.

    def use(self, line: int, line_start: int, start: int, end: int) -> Use:
        """`line` counts from 0, and the others are indices into the text."""
        dialect, text = self._dialect, self._text
        if dialect is None:
            return "text"
        if self._is_text(dialect, line, line_start, start):
            # A module's name is a string in many an import.
            is_module = text[self._span[0]] in "\"'" and self._span[0] > line_start and line in self._imports
            return "import" if is_module else "text"
        lead = text[max(line_start, start - _LEAD_CHARACTERS) : start]
        if _DEFINER.search(lead):
            return "definition"
        after, before = _call_patterns(dialect)
        is_keyword = text[start:end] in dialect.keywords.split() or _SPACED_KEYWORD.match(text, start)
        if is_keyword and not lead.endswith((".", "->", "::")):
            return "reference"
        if dialect.bare_calls and _NOT_BARE_CALL.match(text, start) and not text.startswith("(", end):
            return "import" if line in self._imports else "reference"
        if opening := after.match(text, end):
            if dialect.bare_methods and _MODIFIERS.search(lead) and self._has_body_or_type(opening.end()):
                return "definition"
            return "reference" if not dialect.bare_methods and _PATTERN.match(lead) else "call"
        if line in self._imports:
            return "import"
        if any(each.end() == len(lead) for each in before.finditer(lead + text[start : end + 1])):
            return "call"
        return "call" if dialect.bare_calls and (self._names_a_function or lead.endswith(".")) else "reference"

    @cached_property
    def _imports(self) -> set[int]:
        return import_lines(self._text.encode(), self._language)

    def _is_text(self, dialect: Dialect, line: int, line_start: int, index: int) -> bool:
        """A function starts in code, so lexing can start at the nearest one. That is quick, and ends any error."""
        anchor = self._last_function_line(line)
        if anchor > self._reached[0] or index < self._reached[1]:
            start = line_start if anchor else 0
            for _ in range(line - anchor if anchor else 0):
                start = self._text.rfind("\n", 0, start - 1) + 1
            self._spans, self._span = text_spans(self._text, dialect, start), (0, 0)
        self._reached = (line, index)
        while self._span[1] <= index:
            self._span = next(self._spans, (len(self._text), len(self._text) + 1))
        return self._span[0] <= index

    def _last_function_line(self, line: int) -> int:
        """Where the last function or class starts, at or above a line. 0 if there is none."""
        indexed = self._indexed
        first_lines = indexed.segment.definitions[:, DefinitionField.FIRST_LINE].data
        for number in reversed(range(indexed.first, bisect_right(first_lines, line, indexed.first, indexed.end))[-5:]):
            row = indexed.definition(number)
            if row.kind in _ANCHORS and row.first_line <= line:
                return row.first_line
        return 0

    def _has_body_or_type(self, parameters: int) -> bool:
        depth = 1
        for each in _PARENTHESIS.finditer(self._text, parameters, parameters + _PARAMETER_CHARACTERS):
            depth += 1 if each[0] == "(" else -1
            if not depth:
                return bool(_BODY_OR_TYPE.match(self._text, each.end()))
        return False
