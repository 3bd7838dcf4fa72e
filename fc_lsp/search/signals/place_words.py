"""The query's terms in each place, and in the names over it."""

import numpy as np

from fc_lsp.index.packed import in_defined_name, is_seen, lines_of
from fc_lsp.index.segment import PlaceField, Seen, SubjectField
from fc_lsp.search.signals.coverage import LEAD, LOCAL_RARITY, NAMES, RARITY
from fc_lsp.search.signals.evidence import Evidence, side_by_side

_IN_PATH = Seen.FILE_NAME | Seen.FOLDER
_TYPICAL_BYTES = 1000


def measure(evidence: Evidence) -> None:
    shortlist, candidates, terms = evidence.shortlist, evidence.candidates, evidence.terms
    lines, fields = lines_of(shortlist.masks), shortlist.fields
    in_path = is_seen(candidates.postings, _IN_PATH).take(shortlist.slots, axis=0)
    naming = shortlist.subjects[:, SubjectField.NAME_PLACE : SubjectField.OWNER_PLACE + 1].T
    name_places = np.where(naming > 0, candidates.place_starts.take(shortlist.slots) + naming - 1, -1)
    in_name, in_owner = in_defined_name(candidates.line_masks(name_places)) > 0
    in_heading = in_path | in_name | in_owner
    counts = np.bitwise_count(lines)
    size = fields[:, PlaceField.END_BYTE] - fields[:, PlaceField.START_BYTE]
    density = counts / (counts + 0.5 + size[:, None] / _TYPICAL_BYTES)
    strings = fields[:, PlaceField.STRING_LINES, None].astype(np.uint32)
    code = shortlist.code_lines[:, None]
    held = shortlist.masks > 0
    lesser = (in_name & ~in_path, held & ~in_path, in_owner, lines & strings > 0, lines & ~code > 0)
    covered = evidence.coverage.every_way(np.array([density, in_name, in_heading, in_heading | held, *lesser]))
    dense, name, heading, anywhere = covered[:4]
    own_name, beyond, owner, string, comment = covered[4:, :, [RARITY, LOCAL_RARITY]]
    words, shares = lines.take(terms.words, axis=1), terms.shares.take(terms.words)
    neighbours = (words[:, :-1] & words[:, 1:] > 0) @ (shares[:-1] + shares[1:]) / 2
    name_words = shortlist.subjects[:, SubjectField.NAME_WORDS]
    accounted = np.minimum(in_name @ terms.substitutes.max(axis=1, initial=0) / np.maximum(name_words, 1), 1)
    rough = np.maximum(evidence.rough_scores.take(shortlist.places), 0)
    relative = side_by_side(dense[:, [RARITY, LEAD]], name[:, [LEAD, NAMES]], anywhere[:, RARITY])
    evidence.place_signals |= {
        "words in the place": dense,
        "words in its name": name,
        "words in its path or names": heading,
        "words in or over the place": anywhere,
        "name beyond the path": own_name,
        "beyond the path": beyond,
        "words in its owner": owner,
        "words in its strings": string,
        "words in its comments": comment,
        "neighbours on one line": neighbours,
        "share of its name asked": side_by_side(
            accounted, (accounted == 1) * name[:, NAMES], accounted * name[:, LEAD]
        ),
        "against the best place": relative / (relative.max(axis=0) + 0.01),
        "against the rest of its file": rough - shortlist.best_of_file(rough).take(shortlist.slots),
    }
    best = side_by_side(
        beyond[:, RARITY], name[:, RARITY], name[:, NAMES], heading[:, RARITY], anywhere[:, RARITY], neighbours, rough
    )
    evidence.file_signals |= {
        "best place": shortlist.best_of_file(best),
        "likely places": np.log1p(np.bincount(shortlist.slots)),
    }
    evidence.query_signals["best coverage"] = anywhere[:, RARITY].max()
