"""The files that match a query well tend to import the one that it is about."""

import numpy as np

from fc_lsp.index.terms import import_bits
from fc_lsp.search.signals.coverage import LEAD, RARITY
from fc_lsp.search.signals.evidence import Evidence
from fc_lsp.search.terms.terms import shares_of


def measure(evidence: Evidence) -> None:
    signals, candidates = evidence.file_signals, evidence.candidates
    rough = signals["frequency"] + signals["words in path"][:, LEAD] + signals["prominent words"] / 2
    likely = shares_of(np.exp(4 * (rough - signals["test, example or vendored"])))
    # A test that matches well points at its subject too.
    matching = shares_of(
        np.exp(8 * signals["words in the file"][:, RARITY] / (signals["words in the file"][:, RARITY].max() or 1))
    )
    names = candidates.file_rows("file_name_hashes")
    imports = np.unpackbits(candidates.file_rows("imports"), axis=1, bitorder="little").take(import_bits(names), axis=1)
    is_namesake = names[:, None] == names
    imports = imports & ~is_namesake
    signals["imported by likely files"] = (np.array([likely, matching]) @ imports).T
    signals["imports likely files"] = imports @ likely
    signals["named as likely files"] = likely @ is_namesake - likely
