"""What each example teaches, and how much it counts."""

import numpy as np

from benchmarks.fit.examples import REPORTS, Example, Found
from benchmarks.fit.training import Lesson
from fc_lsp.search.rank.network import Inputs

# How much one query of each set counts. The labelled queries are asked twice, of two folders.
_SET_WEIGHTS = {
    "questions": 1,
    "more": 1,
    "source": 0.8,
    "whole": 0.8,
    "libraries": 0.5,
    "commits": 0.5,
    "typed": 0.3,
    **dict.fromkeys(REPORTS, 2),
}
_FURTHER_TARGET, _RIGHT_FILE, _FIRST_ANSWER = 0.6, 0.3, 0.3
# An exact answer leaves only the hits after it to be ranked.
_AFTER_EXACT = 0.2


def lesson(example: Example, found: Found, inputs: Inputs, places: np.ndarray | slice = slice(None)) -> Lesson:
    """`inputs` are for those of the candidates."""
    meeting, in_files = found.meeting[:, places], np.array(list(found.in_files.values()))[:, places]
    if example.set_name in ("source", "whole", "libraries"):
        goals = [(each, _FURTHER_TARGET if at else 1) for at, each in enumerate(meeting)]
    elif example.set_name in REPORTS:
        goals = [(meeting.any(axis=0), 1), *((each, 1 / len(in_files)) for each in in_files)]
    else:
        goals = [(meeting.any(axis=0), 1), (in_files.any(axis=0), _RIGHT_FILE)]
        goals += [(meeting[0], _FIRST_ANSWER)] * (example.set_name != "commits")
    scale = _SET_WEIGHTS[example.set_name] * (_AFTER_EXACT if found.exact else 1) / sum(weight for _, weight in goals)
    return Lesson(inputs, [(each, weight * scale) for each, weight in goals if each.any()])
