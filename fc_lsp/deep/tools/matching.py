"""The model's regular expressions and globs, all on RE2, so that none can hang a search."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import re2

from fc_lsp import text
from fc_lsp.deep.tools.codebase import Codebase, Entry

MAX_PATTERN_LENGTH = 1_000

# Linear time is still the text's size times the program's. These two keep one step under about a second.
_MAX_PROGRAM_SIZE = 5_000
_STEP_BYTES = 16 << 10
_OVERLAP_BYTES = 4 << 10
_MAX_GLOBS = 64
_ALTERNATIVES = re.compile(r"\{([^{}]*,[^{}]*)\}")


class PatternError(Exception):
    """The reason, written for the model."""


class Match(NamedTuple):
    path: str
    line: int
    text: str


def grep(codebase: Codebase, pattern: str, files: Iterable[Entry]) -> Iterator[Match]:
    """Each line that matches, once."""
    search = _compile(pattern).search
    for file in files:
        content = codebase.read(file) or b""
        # A final newline adds no line.
        size = len(content) - content.endswith(b"\n")
        position, line, counted_to = 0, 1, 0
        while content and position <= size:
            line_end = _line_end(content, position + _STEP_BYTES, size)
            step_end = min(line_end, position + 2 * _STEP_BYTES)
            if found := search(content, position, step_end):
                start, end = content.rfind(b"\n", 0, found.start()) + 1, _line_end(content, found.start(), size)
                line += content.count(b"\n", counted_to, start)
                counted_to, position = start, end + 1
                yield Match(file.path, line, content[start:end].decode(errors="replace"))
            else:
                # Steps within one very long line overlap, so that a match across their border is found.
                position = step_end + 1 if step_end == line_end else step_end - _OVERLAP_BYTES
            if position <= size:
                codebase.budget.check()


def expand_globs(globs: Iterable[str]) -> list[str]:
    """Spell out `*.{js,ts}`, which ripgrep understands and gitignore syntax does not."""
    pending = [text.well_formed(glob) for glob in globs]
    expanded: list[str] = []
    while pending:
        glob = pending.pop()
        if len(glob) > MAX_PATTERN_LENGTH or len(pending) + len(expanded) >= _MAX_GLOBS:
            raise PatternError("too many or too long globs")
        if found := _ALTERNATIVES.search(glob):
            pending += (glob[: found.start()] + choice + glob[found.end() :] for choice in found[1].split(","))
        else:
            expanded.append(glob)
    return expanded


def _line_end(content: bytes, position: int, size: int) -> int:
    end = content.find(b"\n", position, size)
    return size if end < 0 else end


def _compile(pattern: str) -> "re2._Regexp":
    if len(pattern) > MAX_PATTERN_LENGTH:
        raise PatternError(f"the pattern is over {MAX_PATTERN_LENGTH} characters")
    options = re2.Options()
    options.log_errors = False
    options.never_nl = options.never_capture = True
    try:
        compiled = re2.compile(f"(?m){text.well_formed(pattern)}".encode(), options)
    except re2.error:
        raise PatternError(
            "not a valid RE2 pattern; escape brackets, and use no look-around or back-reference"
        ) from None
    if compiled.programsize > _MAX_PROGRAM_SIZE:
        raise PatternError("the pattern is too complex")
    return compiled
