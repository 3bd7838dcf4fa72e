"""Checks a frame against a file, and finds its line again if the file has changed since."""

import re
from enum import IntEnum
from functools import cached_property

from fc_lsp.index.terms import key_hashes, stems_of, term_keys, whole_of
from fc_lsp.search.indexed_file import IndexedFile
from fc_lsp.search.query.pasted.paste import Function, Mention

_PACKAGE = re.compile(r"\s*(?:package|namespace) +([\w.`]+)")
_HEAD_LINES = 150
_SHORTEST_ECHO, _FARTHEST_MOVE = 8, 2000
_ALL_LINES = 1 << 30


class Agreement(IntEnum):
    """How well a file agrees with the function that a frame names."""

    ABSENT = 0
    UNTOLD = 1  # The frame names none, or the file has the word but no such definition.
    MOVED = 2
    IN_PLACE = 3


class FrameFile:
    def __init__(self, indexed: IndexedFile) -> None:
        self.indexed = indexed

    @cached_property
    def lines(self) -> list[str]:
        return self.indexed.lines(0, _ALL_LINES)

    @cached_property
    def _text(self) -> str:
        return "\n".join(self.lines)

    @cached_property
    def package(self) -> str:
        """Scala may spread it over several lines."""
        heads = map(_PACKAGE.match, self.lines[:_HEAD_LINES])
        return ".".join(head[1].replace("`", "") for head in heads if head and head[1] != "object")

    def agreement(self, mention: Mention) -> Agreement:
        name = mention.function.name
        if not name:
            return Agreement.UNTOLD
        definitions = self.definitions(mention.function)
        if mention.line is not None and (
            any(mention.line in self._span(number) for number in definitions) or self._is_local(name, mention.line)
        ):
            return Agreement.IN_PLACE
        if definitions:
            return Agreement.MOVED
        return Agreement.UNTOLD if name in self._text else Agreement.ABSENT

    def line_of(self, mention: Mention, is_compiled: bool) -> int:
        """The frame's own line if nothing speaks against it. Else the line that it shows, or its function."""
        told = min(mention.line or 0, self.indexed.last_code_line())
        if mention.line is None and not mention.function.name:
            return told
        agreement, definitions = self.agreement(mention), self.definitions(mention.function)
        if not definitions or (agreement == Agreement.IN_PLACE and not is_compiled):
            around = self.indexed.around(told) if agreement == Agreement.IN_PLACE else None
            nearby = range(max(0, told - _FARTHEST_MOVE), min(told + _FARTHEST_MOVE, len(self.lines)))
            span = nearby if around is None else self._span(around)
            return min(self._echoed(mention, span), key=lambda line: abs(line - told), default=told)
        spans = sorted(map(self._span, definitions), key=lambda span: max(span.start - told, told - span[-1]))
        call = re.compile(rf"\b{re.escape(mention.callee)}\b") if mention.callee else None
        echoed = [line for span in spans for line in self._echoed(mention, span)]
        calls = [line for span in spans for line in span[1:] if call and call.search(self.lines[line])]
        nearest = next(number for number in definitions if self._span(number) == spans[0])
        return (echoed or calls or [self.indexed.definition(nearest).name_line])[0]

    def _echoed(self, mention: Mention, span: range) -> list[int]:
        """The lines whose source Python printed with the frame."""
        sources = ((line, self.lines[line].strip()) for line in (span if mention.echo else ()))
        found = {line: source for line, source in sources if source and source in mention.echo}
        if mention.line in found:
            return [mention.line]
        longest = max(map(len, found.values()), default=0)
        return [line for line, source in found.items() if len(source) == longest >= _SHORTEST_ECHO]

    def definitions(self, function: Function) -> list[int]:
        """Those of that name, and of that owner if it has any."""
        indexed = self.indexed
        if not function.name:
            return []
        hashes = indexed.segment.name_hashes[indexed.first : indexed.end]
        wanted = key_hashes(term_keys(stems_of([whole_of(function.name)])))[0]
        titles = {
            number: indexed.title(number) for number in (indexed.first + (hashes == wanted).nonzero()[0]).tolist()
        }
        named = [number for number, (_, name) in titles.items() if name.strip("#~?!=") == function.name.rstrip("?!")]
        owned = [number for number in named if function.owner in titles[number][0].split(".")[:-1]]
        return owned or named

    def _span(self, number: int) -> range:
        definition = self.indexed.definition(number)
        return range(definition.comment_line, min(definition.last_line + 1, len(self.lines)))

    def _is_local(self, name: str, line: int) -> bool:
        """Whether the line follows a function of that name that the index lacks, such as one inside another."""
        around = self.indexed.around(line)
        if around is None:
            return False
        word = re.escape(name)
        declared = re.compile(rf"\b(?:def|function|fn|fun|func) {word}\b|\b{word}\s*[:=].*(?:=>|func)")
        above = range(self.indexed.definition(around).first_line, min(line + 1, len(self.lines)))
        return any(declared.search(self.lines[each]) and self.indexed.around(each) == around for each in above)
