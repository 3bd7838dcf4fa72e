"""How much of a file's name the query accounts for. `conn` abbreviates "connection", and `sse` its three words."""

import numpy as np
from numpy.typing import NDArray

from fc_lsp.index.packed import is_seen
from fc_lsp.index.segment import Seen
from fc_lsp.search.signals.evidence import Evidence
from fc_lsp.search.terms.terms import Origin

# Words are compared as machine words of eight letters, which does all pairs in one step.
_THREE_LETTERS, _FIVE_LETTERS = 0xFF_FFFF, 0xFF_FFFF_FFFF


def measure(evidence: Evidence) -> None:
    words = evidence.terms.of(Origin.WORD)
    names = evidence.candidates.file_rows("name_words")
    asked = _machine_words([word.stem.encode() for word in words])
    alike = (names[:, :, None] ^ asked) & _compared_letters(names)[:, :, None] & _compared_letters(asked) == 0
    whole = is_seen(evidence.candidates.postings, Seen.WHOLE_FILE_NAME).any(axis=1)
    missing = ((names > 0) > alike.any(axis=2)).sum(axis=1) * ~whole
    initials = "".join(word.spelling[0] for word in words if word.lead).encode()
    acronyms = {initials[at : at + size] for size in (2, 3, 4) for at in range(len(initials) - size + 1)}
    abbreviated = alike.any(axis=1) & ~is_seen(evidence.word_postings, Seen.FILE_NAME)
    evidence.file_signals |= {
        "whole file name": (missing == 0) & (names[:, 0] > 0),
        "rest of file name": missing,
        "abbreviated in name": abbreviated @ evidence.coverage.lead,
        "acronym in name": (names[:, :, None] == _machine_words([*acronyms, b"?"])).any(axis=(1, 2)),
    }


def _machine_words(words: list[bytes]) -> NDArray[np.uint64]:
    return np.array(words, "S8").view(np.uint64)


def _compared_letters(words: NDArray[np.uint64]) -> NDArray[np.integer]:
    """Two words are alike if they agree as far as the shorter goes, for three letters at least and five at most."""
    return (words.view(np.uint8) > 0).view(np.uint64) * 0xFF & _FIVE_LETTERS | _THREE_LETTERS
