"""What the parser is spared: the bodies of short functions, and the macros that it would trip on.

A short function is one hit, whatever it holds. Parsing is most of the time that indexing takes, and these bodies are
about half of it. A body counts only where its indentation leaves no doubt: every line is deeper than the header, and
the line after it closes the block.
"""

import re
from functools import cache

from tree_sitter import Range

from fc_lsp.syntax.rules import Rules, Skim
from fc_lsp.types import WHOLE_DEFINITION_LINES

_TO_SPACES = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))


@cache
def _pattern(skim: Skim) -> re.Pattern[bytes]:
    body = rb"((?:\n\1[ \t][^\n]*+|\n(?=\n)){1,%d}+)" % (WHOLE_DEFINITION_LINES - 3)
    return re.compile(rb"\n([ \t]*+)" + skim.header + body + rb"(?=\n\1" + skim.closer + rb")")


def ranges_to_parse(text: bytes, rules: Rules) -> list[Range]:
    """Empty for the whole text."""
    if (skim := rules.skim) is None:
        return []
    local = re.compile(rules.local_definitions) if rules.local_definitions else None
    ranges, start, line, point = [], 0, 0, (0, 0)
    for match in _pattern(skim).finditer(text):
        # The header keeps its line end, and the closing line starts the next range.
        body_start, body_end = match.start(2) + 1, match.end(2) + 1
        if any(text.find(doubt, body_start, body_end) >= 0 for doubt in skim.doubts):
            continue
        if local and local.search(text, body_start - 1, body_end):
            continue
        line += text.count(b"\n", start, body_start)
        ranges.append(Range(point, (line, 0), start, body_start))
        line += text.count(b"\n", body_start, body_end)
        start, point = body_end, (line, 0)
    if ranges:
        end = (line + text.count(b"\n", start), len(text) - text.rfind(b"\n") - 1)
        ranges.append(Range(point, end, start, len(text)))
    return ranges


def blanked(text: bytes, masks: tuple[bytes, ...]) -> bytes:
    """The text with spaces for the group of each match, so that every line and offset stays where it was."""
    for mask in masks:
        if spans := [match.span(match.lastindex or 0) for match in re.finditer(mask, text)]:
            buffer = bytearray(text)
            for start, end in spans:
                buffer[start:end] = text[start:end].translate(_TO_SPACES)
            text = bytes(buffer)
    return text
