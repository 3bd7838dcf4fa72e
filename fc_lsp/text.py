"""Text, lines and columns as LSP counts them: only LF, CRLF and CR end a line."""

from typing import Literal

import webencodings

from fc_lsp.patterns import lazy

Encoding = Literal["utf-8", "utf-16", "utf-32"]

_SURROGATE = lazy("[\ud800-\udfff]")
_UNPRINTABLE = lazy("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def decode(raw: bytes) -> str:
    """UTF-8 unless a byte order mark says otherwise, with LF line ends."""
    return with_lf(decode_keeping_line_ends(raw))


def decode_keeping_line_ends(raw: bytes) -> str:
    text: str = webencodings.decode(raw, "utf-8")[0]
    return text


def with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def well_formed(text: str) -> str:
    """Replace halves of surrogate pairs, which JSON and file names can hold but UTF-8 cannot."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def printable(text: str) -> str:
    """One line that no terminal or list can take for a command."""
    return _UNPRINTABLE.sub("\ufffd", text)


def inert(message: str) -> str:
    """For an editor's messages: VS Code turns `[text](command:…)` into a link, and `$(name)` into an icon."""
    return printable(message).replace("](", "]\u200b(").replace("$(", "$\u200b(")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def width(text: str, encoding: Encoding) -> int:
    """How many columns the text takes."""
    if encoding == "utf-32" or text.isascii():
        return len(text)
    return len(text.encode()) if encoding == "utf-8" else len(text.encode("utf-16-le")) // 2


def index_of_column(line: str, column: int, encoding: Encoding) -> int:
    """The inverse of `width`. A column past the end means the end."""
    if encoding == "utf-32" or line.isascii():
        return min(column, len(line))
    codec, unit = ("utf-8", 1) if encoding == "utf-8" else ("utf-16-le", 2)
    return len(line.encode(codec)[: column * unit].decode(codec, "ignore"))
