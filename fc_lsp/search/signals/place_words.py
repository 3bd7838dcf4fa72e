"""The query's terms in each place."""

import numpy as np

from fc_lsp.index.packed import in_defined_name, is_seen, lines_of
from fc_lsp.index.segment import Seen
from fc_lsp.search.query.terms import Origin
from fc_lsp.search.signals.evidence import Evidence

_IN_PATH = Seen.FILE_NAME | Seen.FOLDER


def measure(evidence: Evidence) -> None:
    shortlist, terms, shares = evidence.shortlist, evidence.terms, evidence.word_shares
    compounds = terms.columns(Origin.COMPOUND, Origin.JOIN)
    word_masks, compound_masks = (shortlist.masks.take(columns, axis=1) for columns in (terms.words, compounds))
    in_path = is_seen(evidence.word_postings, _IN_PATH).take(shortlist.slots, axis=0)
    lines = lines_of(word_masks)
    signals = {
        "beyond the path": ((word_masks > 0) & ~in_path) @ shares,
        "neighbours on one line": (lines[:, :-1] & lines[:, 1:] > 0) @ (shares[:-1] + shares[1:]) / 2,
        "words in its name": in_defined_name(word_masks) @ shares,
        "compound in its name": (in_defined_name(compound_masks) * terms.shares[compounds]).max(axis=1, initial=0),
        "compound in place": ((lines_of(compound_masks) > 0) * terms.shares[compounds]).max(axis=1, initial=0),
        "lines of code": np.log1p(np.bitwise_count(shortlist.code_lines), dtype=np.float64),
    }
    evidence.place_signals |= signals
    evidence.file_signals |= {
        "best place": shortlist.best_of_file(signals["beyond the path"]),
        "best name": shortlist.best_of_file(signals["words in its name"]),
        "best neighbours": shortlist.best_of_file(signals["neighbours on one line"]),
    }
