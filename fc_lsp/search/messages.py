"""Tells whether a line of code is the source of a pasted message, values and all."""

import re

_STRING = re.compile(r"""(["'`])((?:\\.|(?!\1)[^\\])*)\1""")
_PLACEHOLDER = re.compile(r"%[-+#\d.*lhz]*[a-zA-Z@]|[$#]?\{[^{}]*\}|\\\([^()]*\)|\$\w+|\\[nrt]")
_WORD = re.compile(r"\w+")
_MIN_WORDS = 3
_MAX_LINE = 500


def message_match(line: str, query: str) -> float:
    """From 0 to 1. The query must hold a string's fixed words in their order, or itself be a part of the line."""
    line, query = line[:_MAX_LINE].lower(), query.lower()
    asked = _WORD.findall(query)
    matched = len(asked) if query in line else 0
    for _, string in _STRING.findall(line):
        fixed, remaining = _WORD.findall(_PLACEHOLDER.sub(" ", string)), iter(asked)
        if len(fixed) > matched and all(word in remaining for word in fixed):
            matched = len(fixed)
    return min(1.0, (matched - _MIN_WORDS + 1) / 3) * (matched / len(asked)) ** 0.5 if matched >= _MIN_WORDS else 0.0
