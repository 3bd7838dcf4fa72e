"""Where and how often each file holds the query's terms."""

import numpy as np
from numpy.typing import NDArray

from fc_lsp.index.packed import is_seen, line_counts
from fc_lsp.index.segment import Seen
from fc_lsp.search.query.terms import Origin, cased_stems
from fc_lsp.search.signals.evidence import Evidence, shares_of

_IN_PATH = Seen.FILE_NAME | Seen.FOLDER
_PROMINENT = _IN_PATH | Seen.DEFINED_NAME | Seen.LEADING_COMMENT
_PREPOSITIONS = frozenset({"for", "with", "in", "from", "via", "to", "into", "on", "using", "of", "by", "across"})


def measure(evidence: Evidence) -> None:
    terms, postings, words, early = (
        evidence.terms,
        evidence.candidates.postings,
        evidence.word_postings,
        evidence.early_shares,
    )
    typed = terms.columns(Origin.COMPOUND)
    compounds = postings.take(terms.columns(Origin.COMPOUND, Origin.JOIN), axis=1)
    lines = line_counts(words).astype(np.float64)
    in_path = is_seen(words, _IN_PATH)
    # A word that the code defines and repeats is more of a topic than one that it mentions in passing.
    holders = (lines > 0).sum(axis=0) + 1
    defined = (is_seen(words, Seen.DEFINED_NAME).sum(axis=0) + 0.1) / holders
    topic = shares_of(early * defined**0.3 * np.log1p(lines).sum(axis=0) / holders)
    cased_names = cased_stems(evidence.context.query)
    cased = terms.postings.rarity * terms.known * [stem in cased_names for stem in terms.stems]
    defines = is_seen(compounds, Seen.WHOLE_DEFINED_NAME)
    evidence.file_signals |= {
        "frequency": np.sqrt(lines / (lines.max(axis=0) + 1)) @ topic,
        "words in path": in_path @ early,
        "subject in path": in_path @ _subject_shares(evidence),
        "prominent words": is_seen(words, _PROMINENT) @ early,
        "words in its folder": is_seen(words, Seen.PARENT_FOLDER) @ early,
        "compound file name": is_seen(compounds, Seen.WHOLE_FILE_NAME).any(axis=1),
        "defines a typed name": is_seen(postings, Seen.WHOLE_DEFINED_NAME) @ (cased / (cased.sum() + 2)),
        "type names": is_seen(words, Seen.WHOLE_TYPE_NAME) @ topic,
        "compound in summary": is_seen(postings.take(typed, axis=1), Seen.SUMMARY) @ terms.shares[typed],
        "sole definer": (defines / np.sqrt(defines.sum(axis=0) + 0.5)).max(axis=1, initial=0),
    }


def _subject_shares(evidence: Evidence) -> NDArray[np.float64]:
    """Only the words before the query's first preposition have a share."""
    typed = evidence.context.query.words
    head = next((typed[:at] for at, word in enumerate(typed) if at and word in _PREPOSITIONS), typed)
    return shares_of(np.sqrt(evidence.word_shares) * [word in head for word in evidence.terms.spellings])
