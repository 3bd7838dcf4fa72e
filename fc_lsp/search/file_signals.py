"""The signals by which candidate files are ranked."""

import numpy as np
from numpy.typing import NDArray

from fc_lsp.index.roles import ASIDE, FileRole
from fc_lsp.index.segment import FileField, PostingField, Seen
from fc_lsp.index.terms import NAME_WORDS, import_bits
from fc_lsp.search.exact import Exact
from fc_lsp.search.place_signals import IN_PATH, Shortlist, Signals, standardised
from fc_lsp.search.postings import Candidates
from fc_lsp.search.query import Query
from fc_lsp.search.wording import Wording

_PROMINENT = int(IN_PATH | Seen.DEFINED_NAME | Seen.LEADING_COMMENT)
_ONE_EACH = np.ones(NAME_WORDS)
_PREPOSITIONS = frozenset({"for", "with", "in", "from", "via", "to", "into", "on", "using", "of", "by", "across"})


def file_signals(
    candidates: Candidates,
    query: Query,
    wording: Wording,
    shortlist: Shortlist,
    exact: list[Exact],
    vectors: NDArray[np.float32] | None,
) -> Signals:
    words, typed, weights = wording.word_count, wording.typed_count, wording.weights
    seen = candidates.fields >> 8
    lines = (candidates.fields[:, :words] >> 8 * PostingField.LINES).astype(np.float64)
    frequency = np.sqrt(lines / (lines.max(axis=0) + 1))
    word_seen, compound_seen = seen[:, :words], seen[:, words:typed]
    in_path = word_seen & IN_PATH > 0

    # People name their subject first, and qualify it afterwards.
    even = np.sqrt(weights[:words])
    early = _shares(even / np.arange(2, words + 2))
    head = next((query.words[:at] for at, word in enumerate(query.words) if at and word in _PREPOSITIONS), query.words)
    subject = _shares(even * [word in head for word in wording.words])
    # A word that the code defines and repeats is more of a topic than one that it mentions in passing.
    holders = (lines > 0).sum(axis=0) + 1
    defined = ((word_seen & Seen.DEFINED_NAME.value > 0).sum(axis=0) + 0.1) / holders
    topic = _shares(early * defined**0.3 * np.log1p(lines).sum(axis=0) / holders)
    # A capital or an underscore shows that the user means a name in the code.
    cased = wording.postings.rarity * wording.known * [stem in wording.cased for stem in wording.stems]
    defines = seen[:, words:] & Seen.WHOLE_DEFINED_NAME.value > 0

    signals: Signals = {
        "frequency": frequency @ topic,
        "words in path": in_path @ early,
        "subject in path": in_path @ subject,
        "prominent words": (word_seen & _PROMINENT > 0) @ early,
        "words in its folder": (word_seen & Seen.PARENT_FOLDER.value > 0) @ early,
        "compound file name": (seen[:, words:] & Seen.WHOLE_FILE_NAME.value).any(axis=1),
        "defines a typed name": (seen & Seen.WHOLE_DEFINED_NAME.value > 0) @ (cased / (cased.sum() + 2)),
        "type names": (word_seen & Seen.WHOLE_TYPE_NAME.value > 0) @ topic,
        "best place": shortlist.best_of_file("beyond the path"),
        "best name": shortlist.best_of_file("words in its name"),
        "compound in summary": (compound_seen & Seen.SUMMARY.value > 0) @ weights[words:typed],
        "sole definer": (defines / np.sqrt(defines.sum(axis=0) + 0.5)).max(axis=1, initial=0),
        "best neighbours": shortlist.best_of_file("neighbours on one line"),
        **_name_signals(candidates, wording, seen, early),
        **_definition_signals(candidates, exact, len(query.subject)),
        **standing_signals(candidates, query.roles, query.role_interest),
    }
    signals["imported by likely files"] = _imported(candidates, signals)
    if vectors is not None:
        files = candidates.file_rows("file_vectors").astype(np.float64)
        # What the candidates have in common says nothing about which is best.
        files -= files.sum(axis=0) / len(files)
        signals["meaning of file"] = standardised(
            300 * (files @ vectors[0]) / (np.sqrt(np.einsum("ij,ij->i", files, files)) + 1)
        )
        signals["meaning of best place"] = standardised(1000 * shortlist.best_of_file("meaning of place"))
        signals["meaning of name"] = standardised(
            (candidates.file_rows("name_vectors") @ vectors[1:].T * early).max(axis=1)
        )
    return signals


def standing_signals(candidates: Candidates, wanted_roles: int, interest: float) -> Signals:
    """What a file is, whatever the query."""
    fields = candidates.corpus.files.take(candidates.files, axis=0)
    roles = fields[:, FileField.ROLES]
    aside = (roles & ASIDE > 0).astype(np.float64)
    if wanted_roles:
        aside[roles & wanted_roles > 0] = 1 - interest
    return {
        "test, example or vendored": aside,
        "source folder": roles & FileRole.SOURCE.value > 0,
        "depth": np.log1p(fields[:, FileField.DEPTH]),
        "share in functions": fields[:, FileField.FUNCTION_PERCENT] / 100,
        "header": roles & FileRole.HEADER.value > 0,
        "asset or build file": roles & FileRole.ASSET.value > 0,
    }


def _name_signals(
    candidates: Candidates, wording: Wording, seen: NDArray[np.integer], early: NDArray[np.float64]
) -> Signals:
    """How much of a file's name the query accounts for. `conn` abbreviates "connection", and `sse` its three words."""
    names = candidates.file_rows("name_words")
    asked = np.array([stem.encode() for stem in wording.stems[: wording.word_count]], "S8").view(np.uint64)
    # Two words are alike if they agree as far as the shorter goes, for three letters at least and five at most.
    alike = (names[:, :, None] ^ asked) & _compared_letters(names)[:, :, None] & _compared_letters(asked) == 0
    whole = np.bitwise_or.reduce(seen, axis=1) & Seen.WHOLE_FILE_NAME.value > 0
    missing = ((names > 0) > alike.any(axis=2)) @ _ONE_EACH * ~whole
    initials = "".join(word[0] for word in wording.words).encode()
    acronyms = {initials[at : at + size] for size in (2, 3, 4) for at in range(len(initials) - size + 1)}
    return {
        "whole file name": (missing == 0) & (names[:, 0] > 0),
        "rest of file name": missing,
        "abbreviated in name": (alike.any(axis=1) & (seen[:, : wording.word_count] & Seen.FILE_NAME.value == 0))
        @ early,
        "acronym in name": (names[:, :, None] == np.array([*acronyms, b"?"], "S8").view(np.uint64)).any(axis=(1, 2)),
    }


def _compared_letters(words: NDArray[np.uint64]) -> NDArray[np.integer]:
    return (words.view(np.uint8) > 0).view(np.uint64) * 0xFF & 0xFF_FFFF_FFFF | 0xFF_FFFF


def _imported(candidates: Candidates, signals: Signals) -> NDArray[np.float64]:
    """The files that match a query well tend to import the one that it is about."""
    rough = signals["frequency"] + signals["words in path"] + signals["prominent words"] / 2
    odds = np.exp(4 * (rough - signals["test, example or vendored"]))
    names = candidates.file_rows("file_name_hashes")
    imports = np.unpackbits(candidates.file_rows("imports"), axis=1, bitorder="little").take(import_bits(names), axis=1)
    shares: NDArray[np.float64] = _shares(odds) @ (imports & (names[:, None] != names))
    return shares


def _definition_signals(candidates: Candidates, exact: list[Exact], words: int) -> Signals:
    is_type, length = np.zeros((2, len(candidates.files)))
    for each in exact:
        slot = candidates.files.searchsorted(each.file)
        is_type[slot] = max(is_type[slot], each.is_type)
        length[slot] = max(length[slot], each.lines + 1)
    return {
        "defines the type": is_type,
        "length of definition": np.log1p(length) / 4,
        "defines the phrase": (length > 0) * min(words - 1, 3.0) / 3,
    }


def _shares(values: NDArray[np.float64]) -> NDArray[np.float64]:
    return values / (values.sum() or 1.0)
