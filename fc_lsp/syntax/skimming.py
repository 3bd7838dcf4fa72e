"""Finds the bodies of short functions, which the parser can skip: such a function is one hit, whatever it holds.

Parsing is most of the time that indexing takes, and these bodies are about half of it. A body counts only where its
indentation leaves no doubt: every line is deeper than the header, and the line after it closes the block.
"""

import re
from functools import cache

from tree_sitter import Range

from fc_lsp.types import WHOLE_DEFINITION_LINES

_BRACE = rb"[^\n]*+(?:(?<=\{)|\n\1\{)"
_MODIFIERS = rb"(?:[a-z]++ ){0,4}?"
_C_HEADER = (
    rb"(?!(?:\w++ ){0,4}?(?:class|struct|union|enum|record|interface|namespace)\b|[#*/@])"
    rb"[^\n]*+(?:(?<=\) \{)|(?<=\) const \{)|(?<=Exception \{)|(?<=\))\n\1\{)"
)
# A header, and what closes its block.
_BLOCKS = {
    **dict.fromkeys(("c", "cpp", "java", "csharp"), (_C_HEADER, rb"\}")),
    **dict.fromkeys(("go", "swift"), (_MODIFIERS + rb"func " + _BRACE, rb"\}")),
    **dict.fromkeys(("javascript", "typescript"), (rb"(?:it|test)\b" + _BRACE, rb"\}")),
    "kotlin": (_MODIFIERS + rb"fun " + _BRACE, rb"\}"),
    "php": (_MODIFIERS + rb"function " + _BRACE, rb"\}"),
    "rust": (rb"(?:pub\(\w+\) )?" + _MODIFIERS + rb"fn " + _BRACE, rb"\}"),
    "scala": (rb"(?:" + _MODIFIERS + rb"def |test\()" + _BRACE, rb"\}"),
    "ruby": (rb"(?:def [^\n]*+|(?:test|it) [^\n]*+(?<= do))(?<![,(])", rb"end\b"),
    "elixir": (rb"(?:defp?|test) [^\n]*+(?<= do)", rb"end\b"),
    "lua": (rb"(?:(?:local )?function |[^\n=]*+= function\()[^\n]*+(?<=\))", rb"end\b"),
}
# A body with one of these is parsed. It may open a string that hides the real end, or define a local function.
_DOUBTS = {
    **dict.fromkeys(("java", "kotlin", "scala", "swift", "elixir"), (b'"""',)),
    **dict.fromkeys(("javascript", "typescript"), (b"`",)),
    "cpp": (b'R"',),
    "csharp": (b'@"', b'"""'),
    "go": (b"`",),
    "lua": (b"[[", b"= function", b"local function"),
    "php": (b"<<<",),
    "ruby": (b"<<-",),
    "rust": (b'#"',),
}


@cache
def _pattern(language: str) -> re.Pattern[bytes]:
    header, closer = _BLOCKS[language]
    body = rb"((?:\n\1[ \t][^\n]*+|\n(?=\n)){1,%d}+)" % (WHOLE_DEFINITION_LINES - 3)
    return re.compile(rb"\n([ \t]*+)" + header + body + rb"(?=\n\1" + closer + rb")")


def ranges_to_parse(text: bytes, language: str) -> list[Range]:
    """Empty for the whole text."""
    if language not in _BLOCKS:
        return []
    ranges, start, line, point = [], 0, 0, (0, 0)
    doubts = _DOUBTS.get(language, ())
    for match in _pattern(language).finditer(text):
        # The header keeps its line end, and the closing line starts the next range.
        body_start, body_end = match.start(2) + 1, match.end(2) + 1
        if any(text.find(doubt, body_start, body_end) >= 0 for doubt in doubts):
            continue
        line += text.count(b"\n", start, body_start)
        ranges.append(Range(point, (line, 0), start, body_start))
        line += text.count(b"\n", body_start, body_end)
        start, point = body_end, (line, 0)
    if ranges:
        end = (line + text.count(b"\n", start), len(text) - text.rfind(b"\n") - 1)
        ranges.append(Range(point, end, start, len(text)))
    return ranges
