"""Tells definitions by how their lines start, and their ends by indentation. This needs no grammar."""

import re
from collections.abc import Iterator
from functools import cache

from fc_lsp.syntax.definitions import MAX_NAME, Definition
from fc_lsp.syntax.rules import LinePattern
from fc_lsp.types import Kind

_LABELS = (b"public:", b"protected:", b"private:")
_CONTINUES = re.compile(rb"\{(?![{%])|[)\]]")
_CLOSER = re.compile(rb"\}|(?:\{[%{]-? *)?end(?:macro|ef)?\b")
_ASSIGNED_KINDS = (Kind.FIELD, Kind.VARIABLE)
_LISTED_NAME = re.compile(r"[^\s,:]+")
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


@cache
def _any_of(patterns: tuple[LinePattern, ...]) -> re.Pattern[bytes]:
    """Group 1 is the indentation, and each pattern has one of the groups after it."""
    return re.compile(rb"\n([ \t]*+)(?:%b)" % b"|".join(each.pattern for each in patterns))


def by_patterns(text: bytes, patterns: tuple[LinePattern, ...], known: set[tuple[int, str]]) -> Iterator[Definition]:
    """The definitions that a language's own patterns show, less those whose line and name are known."""
    lines: list[bytes] = []
    padded = b"\n" + text
    line, counted = 0, 0
    for match in _any_of(patterns).finditer(padded):
        group = match.lastindex or 2
        kind, _, rest = patterns[group - 2]
        line, counted = line + text.count(b"\n", counted, match.start()), match.start()
        name_line = line + padded.count(b"\n", match.start(1), match.start(group))
        listed = _LISTED_NAME.findall(match[group].translate(None, b"\"'`[]").decode(errors="ignore"))
        if not (listed := [written for written in listed if (name_line, written) not in known]):
            continue
        if rest and (tail := re.compile(rest).match(padded, match.end())):
            last = line + padded[match.start(1) : tail.end()].rstrip().count(b"\n")
        else:
            lines = lines or text.split(b"\n")
            last = max(name_line, _block_end(lines, line, len(match[1])))
        for written in listed:
            owner, _, name = written[:MAX_NAME].strip(".").rpartition(".")
            if name:
                yield Definition(line, last, name_line, name, owner, kind, is_assignment=kind in _ASSIGNED_KINDS)


def by_keywords(lines: list[bytes], first: int, last: int) -> list[Definition]:
    """The definitions on those lines that start as they do in most languages."""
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
        depth = len(lines[number]) - len(content)
        if depth == indent and _CLOSER.match(content):
            return number
        if depth <= indent and not (content.startswith(_LABELS) or (depth == indent and _CONTINUES.match(content))):
            return last
        last = number
    return last
