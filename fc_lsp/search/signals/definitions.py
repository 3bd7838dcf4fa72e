"""What kind of definition a file has of the whole query."""

import numpy as np

from fc_lsp.search.signals.evidence import Evidence, side_by_side


def measure(evidence: Evidence) -> None:
    is_type, length = np.zeros((2, len(evidence.files)))
    for each in evidence.exact:
        slot = evidence.files.searchsorted(each.file)
        is_type[slot] = max(is_type[slot], each.is_type)
        length[slot] = max(length[slot], each.length + 1)
    phrase = (length > 0) * min(len(evidence.context.query.subject) - 1, 3.0) / 3
    evidence.file_signals["defines the query"] = side_by_side(is_type, np.log1p(length) / 4, phrase)
    topics = evidence.topics
    evidence.place_signals["is that definition"] = np.array(
        [place in topics for place in evidence.shortlist.places.tolist()]
    )
