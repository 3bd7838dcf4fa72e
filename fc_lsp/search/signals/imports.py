"""The files that match a query well tend to import the one that it is about."""

import numpy as np

from fc_lsp.index.terms import import_bits
from fc_lsp.search.signals.evidence import Evidence, shares_of


def measure(evidence: Evidence) -> None:
    signals, candidates = evidence.file_signals, evidence.candidates
    rough = signals["frequency"] + signals["words in path"] + signals["prominent words"] / 2
    odds = np.exp(4 * (rough - signals["test, example or vendored"]))
    names = candidates.file_rows("file_name_hashes")
    imports = np.unpackbits(candidates.file_rows("imports"), axis=1, bitorder="little").take(import_bits(names), axis=1)
    signals["imported by likely files"] = shares_of(odds) @ (imports & (names[:, None] != names))
