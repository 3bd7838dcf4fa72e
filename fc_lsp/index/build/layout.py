"""Cuts a batch of files into places, and lays their definitions out as arrays."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from fc_lsp.index.build.lines import Lines
from fc_lsp.index.packed import is_among
from fc_lsp.index.segment import PLACE_LINES, Seen, spans, starts_of
from fc_lsp.syntax.parsing import Parsed
from fc_lsp.types import FUNCTION_KINDS, MEMBER_KINDS, TYPE_KINDS, WHOLE_DEFINITION_LINES

# A line no wider than this, such as `end` or `});`, never starts a place.
_CLOSER_WIDTH = 3
# A member of this many lines, such as a job in a workflow, may start a place.
_BLOCK_LINES = 6
_LEADING_COMMENTS = 2
_LEADING_LINES = 12
_SUMMARY_LINES = 3


class Layout:
    """Line numbers here run through the whole batch."""

    def __init__(self, lines: Lines, files: Sequence[Parsed]) -> None:
        self._lines = lines
        self.definitions = [each for file in files for each in file.definitions]
        self.definition_starts = starts_of([len(file.definitions) for file in files])
        self.definition_file = np.arange(len(files)).repeat(np.diff(self.definition_starts))
        table = [
            (each.first, each.last, each.name_line, each.kind, each.parent, each.defines) for each in self.definitions
        ]
        columns = np.array(table, np.int64).reshape(-1, 6).T
        self.first, self.last, self.name_line = columns[:3] + lines.file_starts[self.definition_file]
        self.kind, self.parent, self.defines = columns[3:]
        self.is_type = is_among(self.kind, TYPE_KINDS)
        self.is_member = is_among(self.kind, MEMBER_KINDS)
        # A comment cannot reach up into the definition before, and so these stay in order.
        above = np.minimum(np.append(-1, self.name_line[:-1]) + 1, self.first)
        self.comment = np.maximum(lines.run_starts(lines.is_comment | lines.is_annotation)[self.first], above)

        chunk_starts = [
            base + start
            for base, file in zip(lines.file_bytes.tolist(), files, strict=False)
            for start in file.chunk_starts
        ]
        self.place_first = self._cut(lines.line_at(chunk_starts))
        self.place_lines = np.diff(self.place_first, append=lines.count)
        self.place_starts = self.place_first.searchsorted(lines.file_starts)
        self.place_of_line = np.arange(len(self.place_first)).repeat(self.place_lines)
        self.line_bits = 1 << np.arange(lines.count) - self.place_first[self.place_of_line]

    def seen(self, licence_lines: NDArray[np.intp]) -> NDArray[np.uint16]:
        """For each line, how a term on it is seen."""
        lines = self._lines
        block = lines.run_starts(lines.is_comment)
        depth = np.arange(lines.count) - block
        is_licence = np.zeros(lines.count, bool)
        is_licence[block[licence_lines]] = True
        prose = lines.is_comment & ~is_licence[block]
        opens = prose & (depth == 0)
        blocks_so_far = opens.cumsum()
        block_number = blocks_so_far - (blocks_so_far - opens)[lines.file_starts[:-1]][lines.file]
        marks = {
            Seen.LEADING_COMMENT: prose & (depth < _LEADING_LINES) & (block_number <= _LEADING_COMMENTS),
            Seen.SUMMARY: prose & (depth < _SUMMARY_LINES),
            Seen.STRING: lines.is_quoted,
        }
        seen: NDArray[np.uint16] = np.bitwise_or.reduce([flags * np.uint16(mark) for mark, flags in marks.items()])
        return seen

    def function_percent(self) -> NDArray[np.float64]:
        """For each file, which tells code that does things from code that declares them."""
        lines = self._lines
        bodies = is_among(self.kind, FUNCTION_KINDS) & (self.last > self.first)
        inside = np.zeros(lines.count, bool)
        inside[spans(self.first[bodies] + 1, (self.last - self.first)[bodies])] = True
        code = np.bincount(lines.file, lines.is_code)
        return 100 * np.bincount(lines.file, lines.is_code & inside) / (code + 1)

    def line_masks(self, flags: NDArray[np.bool_]) -> NDArray[np.int64]:
        """For each place, a bit for each of its flagged lines."""
        return np.add.reduceat(self.line_bits * flags, self.place_first)

    def _opens_block(self, short: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """The long members that lie in nothing short, and are not the first thing in their parent."""
        parent = self.parent + self.definition_starts[self.definition_file]
        stands_apart = (self.parent < 0) | (~short[parent] & (self.comment - self.first[parent] >= _BLOCK_LINES))
        found: NDArray[np.bool_] = self.is_member & (self.last - self.first + 1 >= _BLOCK_LINES) & stands_apart
        return found

    def _cut(self, chunk_lines: NDArray[np.intp]) -> NDArray[np.int64]:
        lines = self._lines
        cuts = np.zeros(lines.count + 1, bool)
        cuts[chunk_lines] = True
        short = self.last - self.first < WHOLE_DEFINITION_LINES
        whole = short & ~self.is_member
        cuts[spans(self.first[whole], (self.last - self.first + 1)[whole])] = False
        cuts[spans(self.comment + 1, self.first - self.comment)] = False
        # Bare one-line definitions share a place with their neighbours.
        sizeable = (self.last > self.comment) & ~self.is_member
        cuts[self.last[sizeable] + 1] = True
        substantial = np.append(np.flatnonzero((lines.widths > _CLOSER_WIDTH) | lines.opens_file), lines.count)
        moved = substantial[substantial.searchsorted(np.flatnonzero(cuts))]
        cuts[:] = False
        cuts[moved] = True
        cuts[spans(self.comment + 1, self.first - self.comment)] = False
        cuts[self.comment[sizeable | self._opens_block(short)]] = cuts[lines.file_starts] = True
        bounds = np.flatnonzero(cuts)
        lengths = np.diff(bounds)
        pieces = -(-lengths // PLACE_LINES)
        piece = spans(np.zeros_like(pieces), pieces)
        first: NDArray[np.int64] = bounds[:-1].repeat(pieces) + piece * lengths.repeat(pieces) // pieces.repeat(pieces)
        return first
