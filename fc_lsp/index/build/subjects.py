"""The definition that each place is about, so that ranking can credit a long function's name to all its places."""

import numpy as np
from numpy.typing import NDArray

from fc_lsp.index.build.layout import Layout
from fc_lsp.index.segment import SubjectField, spans

_MOST = np.iinfo(np.uint16).max


def place_subjects(layout: Layout, name_words: NDArray[np.int64]) -> NDArray[np.uint16]:
    """`name_words` has the number of words in each definition's name."""
    place_count, length = len(layout.place_first), layout.last - layout.first
    name_place = layout.place_of_line[layout.name_line]
    counted = np.flatnonzero(~layout.is_member)
    # Outer definitions come first, so the highest number is the innermost.
    subject = np.full(place_count, -1)
    top = layout.place_of_line[np.where(length > 0, layout.comment, layout.name_line)[counted]]
    covered = layout.place_of_line[layout.last[counted]] - top + 1
    np.maximum.at(subject, spans(top, covered), counted.repeat(covered))
    largest_first = counted[np.argsort(-length[counted], kind="stable")]
    named, first = np.unique(name_place[largest_first], return_index=True)
    subject[named] = largest_first[first]

    in_file = name_place - layout.place_starts[layout.definition_file] + 1
    parent = layout.parent + layout.definition_starts[layout.definition_file]
    owner_place = np.where(layout.parent >= 0, in_file[parent], 0)
    # The last row stands for no definition.
    by_definition = np.zeros((len(length) + 1, len(SubjectField)), np.uint16)
    columns = (layout.kind, length, name_words, in_file, owner_place)
    by_definition[:-1, : SubjectField.NAMES] = np.minimum(columns, _MOST).T
    subjects: NDArray[np.uint16] = by_definition[subject]
    subjects[:, SubjectField.NAMES] = np.minimum(np.bincount(name_place[counted], minlength=place_count), _MOST)
    return subjects
