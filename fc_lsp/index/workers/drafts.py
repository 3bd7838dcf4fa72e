"""Typing in a large buffer: an edit inside one line keeps the outline, the vectors and the other lines' words.

Those are five sixths of the work (the `typing` scenario of the benchmarks). The words and lines of such a draft are
exact, and the buffer is indexed in full once typing pauses, or a search waits.
"""

from typing import NamedTuple

import numpy as np

from fc_lsp.index.build.builder import Built, Document, LineEdit
from fc_lsp.syntax.notebooks import without_outputs
from fc_lsp.syntax.parsing import Parsed, parse


class Draft(NamedTuple):
    """A buffer as it was last indexed, alone in its segment."""

    root: str
    document: Document
    built: Built

    def is_of(self, root: str, path: str, language: str) -> bool:
        return (self.root, self.document.path, self.document.language) == (root, path, language)

    def edit_to(self, text: bytes) -> tuple[LineEdit, Parsed] | None:
        """None unless the edit lies in one line, and that line neither named a definition nor seems to now."""
        old, language, parsed = self.document.text, self.document.language, self.document.parsed
        start = text.rfind(b"\n", 0, _first_difference(old, text)) + 1
        (_, _, old_rest), (new_line, line_end, rest) = old[start:].partition(b"\n"), text[start:].partition(b"\n")
        line = text.count(b"\n", 0, start)
        if rest != old_rest or not (line_end and rest) or any(each.name_line == line for each in parsed.definitions):
            return None
        if parse(new_line, language, use_grammar=False).definitions or without_outputs(text, language) != text:
            return None
        end, growth = start + len(new_line), len(text) - len(old)
        chunk_starts = [
            at if at <= start else at + growth if at > end - growth else start for at in parsed.chunk_starts
        ]
        return LineEdit(self.built, line, new_line), Parsed(parsed.definitions, chunk_starts)


def _first_difference(one: bytes, other: bytes) -> int:
    size = min(len(one), len(other))
    differs = np.frombuffer(one, np.uint8, size) != np.frombuffer(other, np.uint8, size)
    return int(differs.argmax()) if differs.any() else size
