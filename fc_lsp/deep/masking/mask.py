"""Text with its secrets replaced. Time is linear in the text, and every line keeps its number."""

import re
from collections.abc import Iterable

from fc_lsp.deep.masking.assignments import named_values
from fc_lsp.deep.masking.dialects import dialect_of
from fc_lsp.deep.masking.shapes import shaped_secrets
from fc_lsp.deep.masking.values import Extent, looks_random
from fc_lsp.syntax.notebooks import LINE_JOINER

# The same for every value, so that it tells no length.
MASK = b"[masked]"

_JOINER = LINE_JOINER.encode()
_LINE_CONTENT = re.compile(rb"[^\s%s][^\n%s]*" % (_JOINER, _JOINER))
_WORD = re.compile(rb"""[^\s"'`=:;,@&<>()\[\]{}\\]{8,}""")


def masked(text: bytes, path: str = "") -> bytes:
    """The path tells how values are written. Without one, the text is prose that may quote anything."""
    lines = text.replace(_JOINER, b"\n")
    found = [*shaped_secrets(lines), *named_values(lines, dialect_of(path))]
    if not found:
        return text
    pieces: list[bytes] = []
    position = 0
    for start, end in _merged(found + _repeats(lines, found)):
        pieces += text[position:start], _LINE_CONTENT.sub(MASK, text[start:end])
        position = end
    return b"".join([*pieces, text[position:]])


def _repeats(text: bytes, found: list[Extent]) -> list[Extent]:
    """A secret may stand a second time where nothing marks it as one."""
    secrets = {text[start:end] for start, end in _merged(found) if looks_random(text[start:end])}
    return [word.span() for word in _WORD.finditer(text) if word[0] in secrets] if secrets else []


def _merged(extents: Iterable[Extent]) -> list[Extent]:
    merged: list[Extent] = []
    for start, end in sorted(extents):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(merged[-1][1], end)
        else:
            merged.append((start, end))
    return merged
