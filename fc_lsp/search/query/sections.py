"""A long query, such as a bug report, cut into its title, its prose and the code that it quotes."""

import re
from typing import NamedTuple

from fc_lsp.patterns import lazy

_MAX_TITLE = 300
# What an issue form adds, and addresses, whose words are nobody's choice.
_NOISE = lazy(r"<!--.{0,2000}?-->|https?://\S+|^[ \t]*+(?:#{1,6} |[-*] \[[ xX]\] ).{0,120}?$", re.DOTALL | re.MULTILINE)
_VERSION_LINE = lazy(r"^[ \t*-]*+[\w .-]{1,40}?(?:: *+|==| +)(?:v?\d+\.\d[^\n]{0,80}|None|installed)$", re.MULTILINE)
_SENTENCE_END = lazy(r"(?<=[a-z)][.?!]) (?=[A-Z])")
_FENCE = lazy(r"^[ \t]*+(?:```|~~~).*", re.MULTILINE)
_CODE_LINE = lazy(r"[ \t]{4}|\t|>>>|\$ |.*[;{}]\s*$|[\w.]++ ?= ?\S")


class Sections(NamedTuple):
    title: str
    prose: str
    code: str


def sections_of(text: str) -> Sections:
    title, _, rest = text.partition("\n")
    if not rest.strip() or len(title) > _MAX_TITLE:
        title = _SENTENCE_END.split(title[:_MAX_TITLE], 1)[0]
        rest = text[len(title) :]
    pieces = _FENCE.split(_VERSION_LINE.sub("", _NOISE.sub(" ", rest)))
    prose: list[str] = []
    code = pieces[1::2]
    for line in "\n".join(pieces[::2]).split("\n"):
        (code if _CODE_LINE.match(line) else prose).append(line)
    return Sections(title, "\n".join(prose), "\n".join(code))
