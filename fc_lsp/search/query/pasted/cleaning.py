"""Undoes what terminals and loggers do to text."""

import re

from fc_lsp.text import with_lf

# The escape character itself, or as JSON, shells and terminals spell it.
_ESCAPE = r"(?:\x1b|\\u001[bB]|\\x1[bB]|\\033|#033|\\e|\^\[|␛|\ufffd)"
_COLOUR = re.compile(rf"{_ESCAPE}\[[\d;:?]{{0,40}}[mKJGHhlA-D]|\x1b\][^\x07\x1b\n]{{0,2000}}(?:\x07|\x1b\\)|\x1b\(B")
# A clipboard may drop the escape character and leave the rest.
_BARE_COLOUR, _BARE_RESET = re.compile(r"\[[\d;]{0,20}m(?:\[K)?"), re.compile(r"\[(?:0{0,2}|39|0;39)m(?![\w\]])")
_ESCAPED_BREAK = re.compile(r"\\n(?:\\[tn]|[\s/#])|(?::\d{1,9}|[)']|\\r)\\n")
_ESCAPED = re.compile(r"\\(u[\da-fA-F]{4}|.)")
_MEANINGS = {"n": "\n", "r": "", "t": "\t", '"': '"', "'": "'", "\\": "\\", "/": "/"}


def without_colours(text: str) -> str:
    text = _COLOUR.sub("", with_lf(text))
    return (_BARE_COLOUR.sub("", text) if _BARE_RESET.search(text) else text).replace("\xa0", " ")


def is_escaped(line: str) -> bool:
    """Whether it holds several lines as a string literal would. The `\\n` of `C:\\new` does not count."""
    return (
        "\\n" in line
        and bool(_ESCAPED_BREAK.search(line))
        and all(each in _MEANINGS or len(each) > 1 for each in _ESCAPED.findall(line))
    )


def unescaped(text: str) -> str:
    """Unlike a JSON parser, this bears a string that was cut short."""
    return _ESCAPED.sub(_meaning, text)


def _meaning(escape: re.Match[str]) -> str:
    if len(escape[1]) == 1:
        return _MEANINGS.get(escape[1], escape[0])
    character = chr(int(escape[1][1:], 16))
    return character if character.isprintable() else " "
