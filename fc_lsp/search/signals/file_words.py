"""Where and how often each file holds the query's terms."""

import numpy as np
from numpy.typing import NDArray

from fc_lsp.index.packed import is_seen, line_counts, seen_in_each
from fc_lsp.index.segment import Seen
from fc_lsp.search.signals.coverage import CODE, COMPOUNDS, LEAD, LOCAL_RARITY, NAMES, RARITY
from fc_lsp.search.signals.evidence import Evidence, side_by_side
from fc_lsp.search.terms.terms import Origin, shares_of

_IN_PATH = Seen.FILE_NAME | Seen.FOLDER
_WAYS = (
    _IN_PATH,
    Seen.FILE_NAME,
    Seen.DEFINED_NAME,
    Seen.WHOLE_DEFINED_NAME,
    _IN_PATH | Seen.DEFINED_NAME | Seen.LEADING_COMMENT,
    Seen.PARENT_FOLDER,
    Seen.WHOLE_TYPE_NAME,
    Seen.WHOLE_FILE_NAME,
    Seen.SUMMARY,
    Seen.STRING,
    Seen.MEMBER_NAME,
)
_PREPOSITIONS = frozenset({"for", "with", "in", "from", "via", "to", "into", "on", "using", "of", "by", "across"})
_TYPICAL_BYTES = 6000


def measure(evidence: Evidence) -> None:
    terms, postings, words = evidence.terms, evidence.candidates.postings, evidence.word_postings
    counts, sizes = line_counts(postings), evidence.candidates.file_rows("sizes")
    density = counts / (counts + 0.5 + sizes[:, None] / _TYPICAL_BYTES)
    covered = evidence.coverage.every_way(np.concatenate([[density, counts > 0], seen_in_each(postings, _WAYS)]))
    dense, held, path, name, defined, whole, prominent, folder, types, whole_name, summary, string, member = covered
    lines = line_counts(words).astype(np.float64)
    # A word that the code defines and repeats is more of a topic than one that it mentions in passing.
    holders = (lines > 0).sum(axis=0) + 1
    defining = (is_seen(words, Seen.DEFINED_NAME).sum(axis=0) + 0.1) / holders
    topic = shares_of(evidence.coverage.lead * defining**0.3 * np.log1p(lines).sum(axis=0) / holders)
    compounds = postings.take(terms.columns(Origin.COMPOUND, Origin.JOIN), axis=1)
    defines = is_seen(compounds, Seen.WHOLE_DEFINED_NAME)
    definers = is_seen(postings, Seen.WHOLE_DEFINED_NAME)
    telling = terms.postings.rarity / (terms.most_rarity * (definers.sum(axis=0) + 1) ** 0.7)
    named = definers @ (evidence.coverage.named * telling[:, None])
    scores = evidence.word_scores.round(5)
    relative = side_by_side(dense[:, [RARITY, LEAD, NAMES, CODE]], defined[:, LEAD], path[:, LEAD])
    evidence.file_signals |= {
        "first pass": side_by_side(scores, scores / (scores.max() or 1)),
        "frequency": np.sqrt(lines / (lines.max(axis=0) + 1)) @ topic,
        "words in the file": side_by_side(dense, held[:, RARITY]),
        "words in path": path,
        "words in file name": side_by_side(name, whole_name[:, [LEAD, COMPOUNDS, NAMES]]),
        "subject in path": is_seen(words, _IN_PATH) @ _subject_shares(evidence),
        "words in its folder": folder[:, LEAD],
        "words in defined names": side_by_side(
            defined[:, [RARITY, LEAD, LOCAL_RARITY]], whole[:, [LEAD, COMPOUNDS, NAMES, CODE]]
        ),
        "prominent words": prominent[:, LEAD],
        "type names": types[:, [LEAD, NAMES]],
        "words in summaries": summary[:, [RARITY, COMPOUNDS]],
        "words in strings": string[:, RARITY],
        "words in members": member[:, [RARITY, NAMES]],
        "compound file name": is_seen(compounds, Seen.WHOLE_FILE_NAME).any(axis=1),
        "sole definer": (defines / np.sqrt(defines.sum(axis=0) + 0.5)).max(axis=1, initial=0),
        "defines names in the query": side_by_side(np.log1p(named), named / (named.max(axis=0) + 0.1)),
        "against the best file": relative / (relative.max(axis=0) + 0.01),
        "size of file": np.log1p(sizes),
    }
    evidence.query_signals["best path"] = path[:, RARITY].max()


def _subject_shares(evidence: Evidence) -> NDArray[np.float64]:
    """Only the words before the query's first preposition have a share."""
    typed, terms = evidence.context.query.words, evidence.terms
    head = next((typed[:at] for at, word in enumerate(typed) if at and word in _PREPOSITIONS), typed)
    return shares_of(np.sqrt(terms.shares.take(terms.words)) * [word in head for word in terms.spellings])
