"""Tells definitions by keywords and indentation, where there is no usable syntax tree."""

import re

from fc_lsp.syntax.definitions import MAX_NAME, Definition
from fc_lsp.types import Kind

_KEYWORD_KINDS = {
    **dict.fromkeys((b"class", b"object", b"record", b"type", b"defrecord"), Kind.CLASS),
    **dict.fromkeys((b"interface", b"trait", b"protocol"), Kind.INTERFACE),
    **dict.fromkeys(
        b"def defn defn- defun defmacro define fn fun func function proc procedure sub".split(), Kind.FUNCTION
    ),
    b"struct": Kind.STRUCT,
    b"enum": Kind.ENUM,
}
_KEYWORD_DEFINITION = re.compile(
    rb"([ \t]*)(?:\(|(?:[a-z]+ ){0,4}?)(" + b"|".join(_KEYWORD_KINDS) + rb")[ \t]+(?:class |<[^>]{0,80}> |[A-Z]+_\w+ )?"
    rb"([A-Za-z_\x80-\xff][\w.\x80-\xff-]*)(?![\w.-]|[ *]+\w+ ?[;=,)]|;)"
)


def by_keywords(lines: list[bytes], first: int, last: int) -> list[Definition]:
    found = []
    for number, line in enumerate(lines[first : last + 1], first):
        if match := _KEYWORD_DEFINITION.match(line):
            owner, _, name = match[3][:MAX_NAME].decode(errors="ignore").rstrip(".").rpartition(".")
            end = _block_end(lines, number, len(match[1]))
            found.append(Definition(number, end, number, name, owner, _KEYWORD_KINDS[match[2]]))
    return found


def _block_end(lines: list[bytes], first: int, indent: int) -> int:
    last = first
    for number in range(first + 1, len(lines)):
        content = lines[number].lstrip()
        if not content or content.startswith(b"#"):
            continue
        if len(lines[number]) - len(content) <= indent and not content.startswith(
            (b"{", b")", b"public:", b"private:")
        ):
            return number if content.startswith((b"}", b"end")) else last
        last = number
    return last
