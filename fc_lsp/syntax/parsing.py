"""From a file's text to its definitions and its chunks. Grammars run here, so only workers call it."""

import re
from collections.abc import Iterable
from itertools import accumulate
from typing import NamedTuple

from fc_lsp.syntax import semble_parts
from fc_lsp.syntax.definitions import Definition, nest
from fc_lsp.syntax.keywords import by_keywords, by_patterns
from fc_lsp.syntax.languages import rules_of
from fc_lsp.syntax.notebooks import MAGIC_LINE, NOTEBOOK, cells, without_outputs
from fc_lsp.syntax.rules import Embedded, Rules
from fc_lsp.syntax.skimming import blanked, ranges_to_parse
from fc_lsp.syntax.walk import Walk

# How deep one language may lie in another, as a macro's block does in the block of a macro.
_MAX_DEPTH = 4


class Parsed(NamedTuple):
    definitions: list[Definition]  # Outer ones first.
    chunk_starts: list[int]  # The byte offset of each of Semble's chunks.


def parse(text: bytes, language: str, use_grammar: bool) -> Parsed:
    found, chunk_starts = (
        _in_cells(text, use_grammar) if language == NOTEBOOK else _find(text, language, use_grammar, 0)
    )
    return Parsed(nest(found, rules_of(language).has_clauses), chunk_starts)


def _find(text: bytes, language: str, use_grammar: bool, depth: int) -> Parsed:
    """The definitions are in no order yet."""
    rules = rules_of(language)
    if dialect := next((name for pattern, name in rules.dialects if re.search(pattern, text)), None):
        return _find(text, dialect, use_grammar, depth)
    walk, chunk_starts = Walk(text, rules), []
    if use_grammar and rules.uses_grammar and (parser := semble_parts.parser(language)):
        visible = blanked(text, rules.masks)
        parser.included_ranges = ranges_to_parse(visible, rules)
        root = parser.parse(visible).root_node
        walk.run(root)
        chunk_starts = semble_parts.chunk_starts(root)
        unparsed = [(0, len(text))] if root.is_error else walk.unparsed
    else:
        unparsed = [(0, len(text))]
    parts = [*walk.embedded, *(rules.embedded(text) if rules.embedded else ())]
    inner = _in_parts(text, parts if depth < _MAX_DEPTH else (), use_grammar, depth + 1)
    found = walk.found + inner.definitions
    return Parsed(found + _by_text(text, rules, found, unparsed), chunk_starts + inner.chunk_starts)


def _by_text(text: bytes, rules: Rules, known: list[Definition], unparsed: list[tuple[int, int]]) -> list[Definition]:
    """What the table's patterns find beside the grammar, and guesses for the lines that neither has named."""
    found = list(rules.scanner(text)) if rules.scanner else []
    if rules.line_patterns:
        found += by_patterns(text, rules.line_patterns, {(each.name_line, each.name) for each in known})
    if unparsed and rules.has_keywords:
        lines = text.split(b"\n")
        guesses = {each.name_line: each for span in unparsed for each in by_keywords(lines, *span)}
        named_lines = {each.name_line for each in (*known, *found)}
        found += (each for line, each in guesses.items() if line not in named_lines)
    return found


def _in_cells(notebook: bytes, use_grammar: bool) -> Parsed:
    """Each cell is parsed alone and starts a chunk. Offsets are those of the text without outputs."""
    whole, passed = Parsed([], []), 0
    line_starts = [0, *accumulate(len(line) + 1 for line in without_outputs(notebook, NOTEBOOK).split(b"\n"))]
    for cell in cells(notebook):
        source = "\n".join(line.text for line in cell.lines).encode()
        for each in _find(blanked(source, (MAGIC_LINE,)), cell.language, use_grammar, 1).definitions:
            lines = (each.first, each.last, each.name_line)
            each.first, each.last, each.name_line = (cell.lines[min(at, len(cell.lines) - 1)].file_line for at in lines)
            each.offsets = each.offsets and (passed + each.offsets[0], passed + each.offsets[1])
            whole.definitions.append(each)
        whole.chunk_starts.append(line_starts[cell.lines[0].file_line])
        passed += len(source)
    return whole


def _in_parts(text: bytes, parts: Iterable[Embedded], use_grammar: bool, depth: int) -> Parsed:
    whole = Parsed([], [])
    line, counted = 0, 0
    for language, start, end in sorted(parts, key=lambda part: part.start):
        line, counted = line + text.count(b"\n", counted, start), start
        found, chunk_starts = _find(text[start:end], language, use_grammar, depth)
        for each in found:
            each.first, each.last, each.name_line = each.first + line, each.last + line, each.name_line + line
            each.offsets = each.offsets and (start + each.offsets[0], start + each.offsets[1])
        whole.definitions.extend(found)
        whole.chunk_starts.extend(start + offset for offset in chunk_starts)
    return whole
