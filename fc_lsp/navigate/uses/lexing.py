"""Tells code from comments and strings."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from fc_lsp.navigate.uses.dialects import Dialect


@dataclass(frozen=True)
class _Patterns:
    preamble: re.Pattern[str]
    token: re.Pattern[str]
    token_or_bracket: re.Pattern[str]
    bodies: dict[str, re.Pattern[str]]  # A template's text up to its end or next hole, by its opener's group.


@cache
def _patterns(dialect: Dialect) -> _Patterns:
    templates = {f"template{number}": each for number, each in enumerate(dialect.templates)}
    # The groups come last, since one in front would hide the first character from the search.
    token = "|".join([*(f"{each.opener}(?P<{group}>)" for group, each in templates.items()), *dialect.text])
    return _Patterns(
        re.compile(dialect.preamble, re.DOTALL),
        re.compile(token, re.DOTALL),
        re.compile(token + r"|[({](?P<opens>)|[)}](?P<closes>)", re.DOTALL),
        {
            group: re.compile(
                rf"(?:{each.escape}|(?!{each.hole}|{each.closer}).)*+(?:{each.hole}(?P<hole>)|{each.closer})?",
                re.DOTALL,
            )
            for group, each in templates.items()
        },
    )


def text_spans(text: str, dialect: Dialect, start: int = 0) -> Iterator[tuple[int, int]]:
    """The comments and strings in order, less the code in their holes. `start` is 0, or an index in code."""
    patterns = _patterns(dialect)
    if start == 0 and (preamble := patterns.preamble.match(text)):
        start = preamble.end()
        yield preamble.span()
    # One entry for each open bracket since the outermost hole: the template that goes on after it, if any.
    brackets: list[re.Pattern[str] | None] = []
    while token := (patterns.token_or_bracket if brackets else patterns.token).search(text, start):
        start = token.end()
        if token.lastgroup == "opens":
            brackets.append(None)
            continue
        body = brackets.pop() if token.lastgroup == "closes" else patterns.bodies.get(token.lastgroup or "")
        if body and (rest := body.match(text, start)):
            start = rest.end()
            if rest.lastgroup == "hole":
                brackets.append(body)
        if body or token.lastgroup != "closes":
            yield token.start(), start
