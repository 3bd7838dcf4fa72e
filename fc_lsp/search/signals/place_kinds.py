"""What a place is, whatever the query."""

import numpy as np

from fc_lsp.index.segment import PlaceField, SubjectField
from fc_lsp.search.signals.evidence import Evidence, side_by_side
from fc_lsp.types import TYPE_KINDS, WHOLE_DEFINITION_LINES, Kind

_GROUPS = ({Kind.FUNCTION, Kind.METHOD}, {Kind.CONSTRUCTOR}, TYPE_KINDS, {0})
_GROUPS_BY_KIND = np.array([[kind in group for group in _GROUPS] for kind in range(max(Kind) + 1)])


def measure(evidence: Evidence) -> None:
    shortlist = evidence.shortlist
    subjects, fields = shortlist.subjects.astype(np.float64), shortlist.fields
    kinds = _GROUPS_BY_KIND.take(shortlist.subjects[:, SubjectField.KIND], axis=0)
    length = subjects[:, SubjectField.LENGTH]
    position = shortlist.places - evidence.candidates.place_starts.take(shortlist.slots)
    code = np.bitwise_count(shortlist.code_lines) + 1.0
    size = fields[:, PlaceField.END_BYTE] - fields[:, PlaceField.START_BYTE]
    evidence.place_signals |= {
        "kind of definition": kinds,
        "length of definition": side_by_side(np.log1p(length) * kinds[:, 0], length >= WHOLE_DEFINITION_LINES),
        "start of definition or file": side_by_side(
            subjects[:, SubjectField.NAME_PLACE] == position + 1, position == 0
        ),
        "names defined": np.log1p(side_by_side(subjects[:, SubjectField.NAMES], subjects[:, SubjectField.NAME_WORDS])),
        "size of place": np.log(side_by_side(code, size + 1)),
        "share in strings": np.bitwise_count(fields[:, PlaceField.STRING_LINES]) / code,
    }
