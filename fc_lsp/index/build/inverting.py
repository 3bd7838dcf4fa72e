"""Turns a batch's streams of words into postings, with one sort."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fc_lsp.index.build.layout import Layout
from fc_lsp.index.build.lines import Lines
from fc_lsp.index.build.vocabulary import Vocabulary
from fc_lsp.index.segment import IN_DEFINED_NAME, PostingField, Seen

_TYPICAL_FILE_WORDS = 1500


def invert(
    lines: Lines, layout: Layout, seen: NDArray[np.uint16], vocabulary: Vocabulary, file_words: NDArray[np.int64]
) -> dict[str, Any]:
    """The vocabulary's lines are those of the text, then one for each definition, then three for each file's path."""
    files, is_member = len(file_words), layout.is_member
    real = (layout.defines > 0) & ~is_member
    is_type = layout.is_type & real

    def per_line(text: Any, definitions: Any, path_parts: Any, dtype: Any) -> NDArray[Any]:
        values = np.empty(len(vocabulary.word_starts) - 1, dtype)
        values[: lines.count], values[lines.count : -3 * files], values[-3 * files :] = text, definitions, path_parts
        return values

    first_places = np.tile(layout.place_starts[:-1], 3)
    place = per_line(layout.place_of_line, layout.place_of_line[layout.name_line], first_places, np.int32)
    bit = per_line(layout.line_bits, ~is_member * IN_DEFINED_NAME, 0, np.uint32)
    path_seen = np.repeat([Seen.FILE_NAME, Seen.PARENT_FOLDER | Seen.FOLDER, Seen.FOLDER], files)
    definition_word = real * Seen.DEFINED_NAME | is_type * Seen.TYPE_NAME | is_member * Seen.MEMBER_NAME
    as_word = per_line(seen, definition_word, path_seen, np.uint16)
    definition_whole = (
        real * Seen.WHOLE_DEFINED_NAME | is_type * Seen.WHOLE_TYPE_NAME | is_member * Seen.WHOLE_MEMBER_NAME
    )
    as_whole = as_word | per_line(
        Seen.WHOLE, definition_whole, np.repeat([Seen.WHOLE_FILE_NAME, 0, 0], files), np.uint16
    )

    # A key is a term, then a line's rank by place, then whether the term is a whole identifier there.
    order = place.argsort(kind="stable")
    rank = np.empty_like(order)
    rank[order] = np.arange(0, 2 * len(order), 2)
    word_keys = (vocabulary.word_terms << 32).take(vocabulary.words) + rank.repeat(np.diff(vocabulary.word_starts))
    word_keys += ~vocabulary.compound_words
    compound_ranks = rank.repeat(np.diff(vocabulary.identifier_starts))[vocabulary.is_compound]
    compound_keys = (
        (vocabulary.whole_terms << 32).take(vocabulary.identifiers[vocabulary.is_compound]) + compound_ranks + 1
    )
    keys = np.concatenate([word_keys, compound_keys])
    keys.sort()
    term_starts = keys.searchsorted(np.arange(len(vocabulary.terms) + 1) << 32)
    keys &= 0xFFFFFFFF
    entry_seen = np.column_stack([as_word, as_whole])[order].ravel().take(keys)
    keys >>= 1
    entry_place = place[order].take(keys)

    occurrence_first = _run_starts(entry_place, term_starts)
    occurrence_place = entry_place[occurrence_first]
    occurrence_file = lines.file[layout.place_first][occurrence_place]
    occurrence_lines = np.bitwise_or.reduceat(bit[order].take(keys), occurrence_first)
    occurrence_term_starts = occurrence_first.searchsorted(term_starts)
    posting_occurrence = _run_starts(occurrence_file, occurrence_term_starts)
    posting_file = occurrence_file[posting_occurrence]
    posting_seen = np.bitwise_or.reduceat(entry_seen, occurrence_first[posting_occurrence])
    line_count = np.add.reduceat(np.bitwise_count(occurrence_lines << 1), posting_occurrence, dtype=np.int32)

    postings = np.empty((len(posting_file), len(PostingField)), np.uint8)
    damping = (0.5 + 1.5 * file_words / _TYPICAL_FILE_WORDS)[posting_file]
    postings[:, PostingField.DENSITY] = 255 * line_count / (line_count + damping)
    postings[:, PostingField.SEEN_LOW] = posting_seen & 0xFF
    postings[:, PostingField.SEEN_HIGH] = posting_seen >> 8
    postings[:, PostingField.LINES] = np.minimum(line_count, 255)
    posting_starts = posting_occurrence.searchsorted(occurrence_term_starts)
    is_used = np.diff(posting_starts) > 0
    return {
        "terms": vocabulary.terms[is_used],
        "posting_starts": posting_starts[np.append(is_used, True)],
        "posting_files": posting_file.astype(np.int32),
        "postings": postings.view(np.uint32).ravel(),
        "occurrence_starts": np.append(posting_occurrence, len(occurrence_first)).astype(np.int32),
        "occurrence_places": (occurrence_place - layout.place_starts[occurrence_file]).astype(np.uint16),
        "occurrence_lines": occurrence_lines,
    }


def _run_starts(values: NDArray[np.integer], breaks: NDArray[np.integer]) -> NDArray[np.intp]:
    """Where the value changes, or a break falls."""
    starts = np.ones(len(values) + 1, bool)
    np.not_equal(values[1:], values[:-1], out=starts[1:-1])
    starts[breaks] = True
    return np.flatnonzero(starts[:-1])
