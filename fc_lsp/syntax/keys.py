"""The keys of config files, each with its dotted path.

These scan the text, where a parser would cost several times as much and give up on a template or a half-typed file.
"""

import re
from collections import Counter
from collections.abc import Iterator

from fc_lsp.syntax.definitions import MAX_MEMBERS, MAX_NAME, Definition
from fc_lsp.types import Kind

# A list of like items repeats its paths, and the first few stand for the rest.
_MAX_REPEATS = 8
_MAX_DEPTH = 12

_QUOTED = rb""" "(?:[^"\\\n]++|\\.)*+"? | '[^'\n]*+'? """
_WORD = rb"[\w$\x80-\xff][\w$.\x80-\xff-]*+"
# Past values and comments, up to a key (1), an opening bracket (2) or a closing one (3).
_IN_BRACKETS = rb"""
    (?: [^\w"'$/\#{}\[\]\x80-\xff]++ | (?://|\#)[^\n]*+ | /\*(?s:.*?)(?:\*/|\Z)
        | %(name)b(?!%(sign)b) | / )*+
    (?: (%(name)b)%(sign)b | ([{\[]) | ([}\]]) | \Z )
""" % {b"name": rb"(?>%b|%b)" % (_QUOTED, _WORD), b"sign": rb"[ \t]*+(?:=|:(?!/)|(?=\{))"}
# Indentation (1), a key (2) and what opens its value (3); or the start of another document.
_YAML_KEY = (
    rb"""\n(?:
    ([ \t]*+(?:-\ +)*+) (%b | [\w/.$\x80-\xff][^\s:]*+(?:(?::(?!\xc2\xa0)|\ +(?!\#))[^\s:]++)*+) \ *+:
        (?: (?:[ \t]|\xc2\xa0)++(?:[&!]\S*+\ *+)?([|>\[]|\{(?![{%%]))? | (?=\n|\Z) )
    | ---(?!\S) )"""
    % _QUOTED
)
# A section (1), or a key (2) and what opens its value (3).
_ASSIGNMENT = rb"""\n[ \t]*+(?:
    \[\[?([^\[\]\n]++)\]\]?[ \t]*+(?=[\#;\n]|\Z)
    | (?:export\ )?((?:%b|%b|\.|\ (?=[\w"]))++)[ \t]*+[=:][ \t]*+("{3}|'{3}|[{\[])? )""" % (_QUOTED, _WORD)
# The key of a property list (1), or a tag with its slash (2), its name (3) and its attributes (4).
_XML_TAG = rb"""<(?: !--(?s:.*?)(?:-->|\Z) | !\[CDATA\[(?s:.*?)(?:\]\]>|\Z) | key>([^<\n]++)</key>
    | (/?)(?:[\w.-]++:)?([\w.-]++)((?:[^<>"']++|"[^"<]*+"|'[^'<]*+')*+)> )"""
_XML_NAME = rb"""\s(?:\w++:)?(?i:name|key|id)\s*+=\s*+["'](?:@\+id/)?([^"'@{$\n]++)["']"""
_PROPERTY_LIST_TAGS = frozenset(b"plist dict array string integer real date data true false".split())


class _Keys:
    """A cursor in a text, the keys before it, and those of them that are still open."""

    def __init__(self, text: bytes) -> None:
        self.text = b"\n" + text
        self._found: list[Definition] = []
        self._open: list[tuple[int, Definition]] = []  # Each with its level, the outermost first.
        self._repeats: Counter[tuple[str, str]] = Counter()
        self._cursor, self._seen = 0, 0
        self._line, self._counted = -1, 0

    def matches(self, pattern: bytes) -> Iterator[re.Match[bytes]]:
        search = re.compile(pattern, re.VERBOSE).search
        while self._seen < MAX_MEMBERS and self._cursor < len(self.text) and (match := search(self.text, self._cursor)):
            self._cursor = match.end()
            yield match

    def skip(self, pattern: bytes) -> None:
        if match := re.compile(pattern).match(self.text, self._cursor):
            self._cursor = match.end()

    def open(self, level: int, written: bytes, offset: int, name_offset: int = 0) -> None:
        self._seen += 1
        name = written[:MAX_NAME].strip(b"\"' ").decode(errors="ignore")
        owner = self._open[-1][1].title if self._open else ""
        if not name.isidentifier():
            owner, name = _split(owner, name)
        if name and len(self._open) < _MAX_DEPTH:
            line = self._line_at(offset)
            key = Definition(line, line, self._line_at(name_offset) if name_offset else line, name, owner, Kind.KEY)
            self._open.append((level, key))
            self._repeats[owner, name] = repeats = self._repeats.get((owner, name), 0) + 1
            if repeats <= _MAX_REPEATS:
                self._found.append(key)

    def close(self, level: int, offset: int) -> None:
        """End the keys of that level and deeper ones, at the last line before the offset that holds a value."""
        if not self._open or self._open[-1][0] < level:
            return
        last = self._line_at(offset)
        while last > self._open[-1][1].first:
            start = self.text.rfind(b"\n", 0, offset)
            content = self.text[start:offset].strip()
            if content and not content.startswith((b"#", b";", b"//")):
                break
            last, offset = last - 1, start
        while self._open and self._open[-1][0] >= level:
            self._open.pop()[1].last = last

    def read_brackets(self, level: int) -> None:
        """On to the partner of the bracket before the cursor. The keys in them are deeper than `level`."""
        depth = level + 1
        for match in self.matches(_IN_BRACKETS):
            if match[1]:
                self.close(depth, match.start(1))
                self.open(depth, match[1], match.start(1))
            elif match[2]:
                depth += 1
            elif match[3]:
                self.close(depth, match.start(3))
                if (depth := depth - 1) == level:
                    return

    def finish(self) -> list[Definition]:
        self.close(0, self._cursor if self._seen >= MAX_MEMBERS else len(self.text))
        return self._found

    def _line_at(self, offset: int) -> int:
        """Offsets never go back."""
        self._line, self._counted = self._line + self.text.count(b"\n", self._counted, offset), offset
        return self._line


def _split(owner: str, written: str) -> tuple[str, str]:
    """A key may hold a path of its own, as `tls.port` and `test:unit` do, unless it is a sentence."""
    name = written.replace('"', "")
    if " " in name or not (path := re.fullmatch(r"\.?(.+)(?:\.|(?<=:))([^.:]+)", name)):
        return owner, name
    return f"{owner}.{path[1]}" if owner else path[1], path[2]


def json_keys(text: bytes) -> list[Definition]:
    """Comments, bare keys and a missing outer pair of braces are allowed."""
    keys = _Keys(text)
    keys.read_brackets(0)
    return keys.finish()


def yaml_keys(text: bytes) -> list[Definition]:
    keys = _Keys(text)
    for match in keys.matches(_YAML_KEY):
        indent = len(match[1] or b"")
        keys.close(indent, match.start())
        if match[2]:
            keys.open(indent, match[2], match.start(2))
        if match[3] in (b"|", b">"):
            keys.skip(rb"[^\n]*+(?:\n(?:[ \t]{%d}[^\n]*+|[ \t]*+(?=\n)))*+" % (indent + 1))
        elif match[3]:
            keys.read_brackets(indent)
    return keys.finish()


def ini_keys(text: bytes, is_toml: bool = False) -> list[Definition]:
    """Sections and assignments. Only in TOML do quotes and brackets carry a value on to later lines."""
    keys = _Keys(text)
    for match in keys.matches(_ASSIGNMENT):
        level = 0 if match[1] else 1
        keys.close(level, match.start())
        keys.open(level, match[1] or match[2], match.start() + 1)
        if is_toml and match[3] in (b"{", b"["):
            keys.read_brackets(level)
        elif is_toml and match[3]:
            keys.skip(rb"(?s:.*?)(?:%b|\Z)" % match[3])
    return keys.finish()


def xml_keys(text: bytes) -> list[Definition]:
    """An element goes by its `name`, `key` or `id`, and one without attributes by its tag. The root is left out."""
    keys, depth, find_name = _Keys(text), 0, re.compile(_XML_NAME).search
    for match in keys.matches(_XML_TAG):
        listed, slash, tag, attributes = match.groups()
        if listed:
            keys.close(depth, match.start())
            keys.open(depth, listed, match.start())
        elif tag and not slash:
            depth += 1
            if named := find_name(attributes):
                keys.open(depth, named[1], match.start(), match.start(4) + named.start(1))
            elif depth > 1 and not attributes.strip(b"/ ") and tag not in _PROPERTY_LIST_TAGS:
                keys.open(depth, tag, match.start())
        if slash or (tag and attributes.endswith(b"/")):
            keys.close(depth, match.end())
            depth = max(0, depth - 1)
    return keys.finish()
