"""A segment: the immutable index of some files, as flat arrays that can be mapped straight from disk.

A file is cut into places: runs of lines that follow its definitions and Semble's chunks. Each term has one posting for
each file that holds it, and each such posting leads to the places in that file, with a bit for each line.
"""

import mmap
import sys
from dataclasses import dataclass, fields
from enum import IntEnum, IntFlag, auto
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

# A place's lines take the low bits of a mask, and the top bit marks a term in the name of a definition.
PLACE_LINES = 31
IN_DEFINED_NAME = 1 << PLACE_LINES
MAX_PLACES = 65_535
IMPORT_BITS = 1024
_RESIDENT_BYTES = 48_000_000


class Seen(IntFlag):
    """Where in a file a term occurs. A whole term is a full identifier, as opposed to one word of it."""

    FILE_NAME = auto()
    WHOLE_FILE_NAME = auto()
    FOLDER = auto()
    WHOLE_DEFINED_NAME = auto()
    TYPE_NAME = auto()
    WHOLE_TYPE_NAME = auto()
    DEFINED_NAME = auto()
    LEADING_COMMENT = auto()
    PARENT_FOLDER = auto()
    SUMMARY = auto()  # The first lines of a comment.
    WHOLE = auto()
    STRING = auto()
    MEMBER_NAME = auto()  # A field, an enum member or a key, which are not defined names.
    WHOLE_MEMBER_NAME = auto()


class PostingField(IntEnum):
    """The bytes of a posting. The first two are all that the first pass over every file reads."""

    DENSITY = 0
    SEEN_LOW = 1
    SEEN_HIGH = 2
    LINES = 3


class FileField(IntEnum):
    FUNCTION_PERCENT = 0  # Of its lines of code, those inside functions.
    DEPTH = 1
    ROLES = 2
    CONTENT = 3  # Its index in `CONTENTS`.


class PlaceField(IntEnum):
    FIRST_LINE = 0
    START_BYTE = 1
    END_BYTE = 2
    CODE_LINES = 3  # A bit for each.
    STRING_LINES = 4


class SubjectField(IntEnum):
    """Of the definition that a place is about: the largest that it names, or else the innermost around it."""

    KIND = 0  # 0 if there is none, and then the other fields are 0 too.
    LENGTH = 1  # Its lines after the first.
    NAME_WORDS = 2
    NAME_PLACE = 3  # The place that holds its name, counted from 1 in the file.
    OWNER_PLACE = 4  # The same for the definition around it, or 0.
    NAMES = 5  # How many definitions the place names.


class DefinitionField(IntEnum):
    COMMENT_LINE = 0  # Where the comment above it starts.
    FIRST_LINE = 1
    LAST_LINE = 2
    NAME_LINE = 3
    KIND = 4
    PARENT = 5
    DEFINES = 6
    TITLE_BYTES = 7
    NAME_BYTES = 8


@dataclass(frozen=True, eq=False)
class Segment:
    """Each `*_starts` array has one entry more than its owners, and cuts the arrays that follow it."""

    model: str  # The embedding model's digest; empty if there are no vectors.
    paths: list[str]
    languages: list[str]

    digests: NDArray[np.uint64]
    sizes: NDArray[np.int64]
    files: NDArray[np.int32]
    file_name_hashes: NDArray[np.uint32]
    name_words: NDArray[np.uint64]
    imports: NDArray[np.uint8]  # A bit for each name on its import lines, by hash.
    file_vectors: NDArray[np.int8]
    name_vectors: NDArray[np.int8]

    place_starts: NDArray[np.int64]
    places: NDArray[np.int32]
    place_subjects: NDArray[np.uint16]
    place_vectors: NDArray[np.uint8]  # Packed.

    definition_starts: NDArray[np.int64]
    definitions: NDArray[np.int32]
    name_hashes: NDArray[np.uint32]
    title_offsets: NDArray[np.uint32]  # From the start of the file's titles.

    title_starts: NDArray[np.int64]
    titles: NDArray[np.uint8]

    terms: NDArray[np.bytes_]
    posting_starts: NDArray[np.int64]
    posting_files: NDArray[np.int32]
    postings: NDArray[np.uint32]

    occurrence_starts: NDArray[np.int32]
    occurrence_places: NDArray[np.uint16]
    occurrence_lines: NDArray[np.uint32]

    @cached_property
    def rows(self) -> dict[str, int]:
        return {path: row for row, path in enumerate(self.paths)}

    @cached_property
    def first_lines(self) -> memoryview:
        """Of each place. `bisect` searches a view several times faster than an array."""
        return self.places[:, PlaceField.FIRST_LINE].data

    @cached_property
    def comment_lines(self) -> memoryview:
        """Of each definition."""
        return self.definitions[:, DefinitionField.COMMENT_LINE].data

    def release_pages(self) -> None:
        """Hand a large mapped segment's pages back to the system's file cache, from which they return on demand."""
        mapped = self.terms.base
        if isinstance(mapped, mmap.mmap) and len(mapped) > _RESIDENT_BYTES and sys.platform != "win32":
            mapped.madvise(mmap.MADV_DONTNEED)

    def arrays(self) -> dict[str, NDArray[Any]]:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: value for name, value in values.items() if isinstance(value, np.ndarray)}


def starts_of(counts: NDArray[np.integer] | NDArray[np.bool_] | list[int]) -> NDArray[np.int64]:
    starts = np.zeros(len(counts) + 1, np.int64)
    np.add.accumulate(counts, out=starts[1:], dtype=np.int64)
    return starts


def spans(starts: NDArray[np.integer], counts: NDArray[np.integer]) -> NDArray[np.int64]:
    """The indices of many ranges, one after the other."""
    ends = np.add.accumulate(counts, dtype=np.int64)
    indices: NDArray[np.int64] = (starts - ends + counts).repeat(counts)
    indices += np.arange(len(indices))
    return indices
