"""The lines of a batch of files, laid end to end, and what can be told of each without a grammar."""

import re
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from fc_lsp.index.segment import spans, starts_of
from fc_lsp.syntax.imports import import_lines
from fc_lsp.syntax.languages import rules_of
from fc_lsp.syntax.long_strings import long_strings
from fc_lsp.syntax.rules import Rules

Flags = NDArray[np.bool_]

_LICENCE = re.compile(rb"copyright|spdx-|licensed under|\blicen[sc]e\b|^#!|frozen_string_literal|-\*-")
_HEAD = 8


class Lines:
    def __init__(self, texts: Sequence[bytes], languages: Sequence[str]) -> None:
        self.text = b"\n".join(texts) + b"\n"
        data = np.frombuffer(self.text + bytes(_HEAD), np.uint8)
        self.ends = np.flatnonzero(data == ord("\n"))
        self.starts = np.append(0, self.ends[:-1] + 1)
        self.file_bytes = starts_of([len(text) + 1 for text in texts])
        self.file_starts = self.ends.searchsorted(self.file_bytes)
        self.count = len(self.ends)
        self.file = np.arange(len(texts)).repeat(np.diff(self.file_starts))

        solid = (data != ord(" ")) & (data != ord("\t"))
        after_space = np.flatnonzero(solid[1:] & ~solid[:-1]) + 1
        next_solid = np.append(after_space, 0)[after_space.searchsorted(self.starts)]
        content = np.where(solid[self.starts], self.starts, next_solid)
        self.widths = self.ends - content
        self._heads = np.lib.stride_tricks.sliding_window_view(data, _HEAD)[content].view("<u8").ravel()

        self._rules = [rules_of(language) for language in languages]
        in_docstring, in_string = self._long_strings(texts)
        self.is_annotation = self._marked(lambda rules: rules.annotation_marks) & ~in_string
        is_marked = self._marked(lambda rules: rules.comment_marks)
        self.is_comment = is_marked & ~self.is_annotation & ~in_string | in_docstring
        self.is_import = self._imports(texts, languages) & ~in_string
        self.is_code = ~(self.is_comment | self.is_import | (self.widths == 0))
        quotes = np.flatnonzero((data == ord('"')) | (data == ord("'")) | (data == ord("`")))
        self.is_quoted = (self._flags(self.line_at(quotes)) | in_string) & self.is_code
        self.opens_file = np.zeros(self.count, bool)
        self.opens_file[self.file_starts[:-1]] = True

    def line_at(self, offsets: NDArray[np.integer] | list[int]) -> NDArray[np.intp]:
        return self.ends.searchsorted(offsets)

    def run_starts(self, flags: Flags) -> NDArray[np.intp]:
        """For each line, the first of the flagged lines directly above it; itself if there are none."""
        breaks = self.opens_file.copy()
        breaks[1:] |= ~flags[:-1]
        return np.maximum.accumulate(np.where(breaks, np.arange(self.count), 0))

    def licence_lines(self, texts: Sequence[bytes]) -> NDArray[np.intp]:
        """Lines near the top of each file that mark their comment as boilerplate."""
        return self.line_at(
            [
                start + match.start()
                for start, text in zip(self.file_bytes.tolist(), texts, strict=False)
                for match in _LICENCE.finditer(text[:500].lower())
            ]
        )

    def _flags(self, lines: NDArray[np.integer] | list[int]) -> Flags:
        flags = np.zeros(self.count, bool)
        flags[lines] = True
        return flags

    def _imports(self, texts: Sequence[bytes], languages: Sequence[str]) -> Flags:
        files = zip(self.file_starts.tolist(), texts, languages, strict=False)
        return self._flags([first + line for first, text, language in files for line in import_lines(text, language)])

    def _long_strings(self, texts: Sequence[bytes]) -> tuple[Flags, Flags]:
        """The lines of docstrings, and the lines that start inside any other string in triple quotes."""
        found = [
            (base + each.start, base + each.end - 1, each.is_docstring)
            for base, text, rules in zip(self.file_bytes.tolist(), texts, self._rules, strict=False)
            for each in long_strings(text, rules.quoting)
        ]
        starts, ends, kinds = np.array(found, np.int64).reshape(-1, 3).T
        first, last = self.line_at(starts), self.line_at(ends)
        docstring, value = kinds == 1, kinds == 0
        return (
            self._flags(spans(first[docstring], (last - first + 1)[docstring])),
            self._flags(spans(first[value] + 1, (last - first)[value])),
        )

    def _marked(self, marks_of: Callable[[Rules], tuple[bytes, ...]]) -> Flags:
        """The lines that start with one of their own language's marks."""
        marks = [marks_of(rules) for rules in self._rules]
        found = np.zeros(self.count, bool)
        for mark in set().union(*marks):
            lines = np.flatnonzero(self._heads & np.uint64((1 << 8 * len(mark)) - 1) == int.from_bytes(mark, "little"))
            found[lines] |= np.array([mark in each for each in marks])[self.file[lines]]
        return found
