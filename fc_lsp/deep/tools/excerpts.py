"""Hits as a model reads them: a line that says where, then numbered lines of code."""

from collections.abc import Sequence
from textwrap import dedent
from typing import NamedTuple

from fc_lsp.deep.tools.codebase import Span

_FULL_LINES = 30
_MAX_LINE_LENGTH = 160


class Excerpt(NamedTuple):
    span: Span
    title: str
    lines: Sequence[str]
    best_line: int

    def shown(self, max_lines: int) -> str:
        """With room for few lines, from the one that matched."""
        path, start, end = self.span
        first = start if self.best_line < start + max_lines else self.best_line
        lines = dedent("\n".join(self.lines[first - start :][:max_lines])).split("\n")
        numbered = (f"{number}:{line[:_MAX_LINE_LENGTH]}" for number, line in enumerate(lines, first) if line.strip())
        return "\n".join([f"{path}:{start}-{end} {self.title}".rstrip(), *numbered])


def listing(excerpts: Sequence[Excerpt], in_full: int) -> str:
    """Those after the first `in_full` get one line of code each."""
    return "\n\n".join(each.shown(_FULL_LINES if rank < in_full else 1) for rank, each in enumerate(excerpts))
