"""From text to identifiers, words and index terms. Files and queries both pass through here."""

import threading
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
import Stemmer
from numpy.typing import NDArray

from fc_lsp.index.segment import IMPORT_BITS
from fc_lsp.patterns import lazy
from fc_lsp.syntax import semble_parts

# Longer terms are cut. Those are compounds, which their words tell apart.
TERM_BYTES = 20
NAME_WORDS = 4
TERM_DTYPE = np.dtype(f"S{TERM_BYTES}")

# Turns every byte that cannot be in an identifier into a space. Other scripts are sorted out by `words_of`.
IDENTIFIER_BYTES = bytes(byte if byte >= 0x80 or chr(byte).isalnum() or chr(byte) == "_" else 32 for byte in range(256))

_ascii_words = semble_parts.word_pattern().findall
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0002ffff"
_SCRIPT_RUNS = lazy(f"([{_UNSPACED}]+)|([^ {_UNSPACED}]+)")
_MULTIPLIERS = np.array([0x9E3779B1, 0x85EBCA6B, 0xC2B2AE35, 0x27D4EB2F, 0x165667B1], np.uint32)
_stemmers = threading.local()


def identifiers_of(text: str) -> list[str]:
    return text.encode().translate(IDENTIFIER_BYTES).decode().split()


def words_of(identifier: str) -> list[str]:
    """The words of an identifier, in their own case."""
    return _ascii_words(identifier) if identifier.isascii() else _unicode_words(identifier)


def lower_words(text: str) -> list[str]:
    return [word.lower() for identifier in identifiers_of(text) for word in words_of(identifier)]


def whole_of(name: str) -> str:
    """The one spelling of `getUser`, `get_user` and `GET-USER`."""
    return "".join(lower_words(name))


def stems_of(words: Iterable[str]) -> list[str]:
    """The stems of lower-case words."""
    if not hasattr(_stemmers, "english"):
        _stemmers.english = Stemmer.Stemmer("english", 0)
    stems: list[str] = _stemmers.english.stemWords(list(words))
    return stems


@lru_cache(maxsize=4096)
def stem_of(word: str) -> str:
    """Of one word in any case. The lines of hits repeat few words, so these are remembered."""
    return stems_of([word.lower()])[0]


def short_words(name: str) -> list[bytes]:
    """A fixed number of stems from a name, each cut to fit a machine word, for comparing many names at once."""
    words = lower_words(name)
    return [stem.encode()[:8] for stem in stems_of(words[:NAME_WORDS])] + [b""] * (NAME_WORDS - len(words))


def term_keys(stems: Iterable[str]) -> NDArray[np.bytes_]:
    return np.array([stem.encode() for stem in stems], dtype=TERM_DTYPE)


def distinct_keys(words: Iterable[str]) -> NDArray[np.bytes_]:
    """Of those lower-case words, in order. `np.unique` would import all of `np.ma`, which costs two searches."""
    return np.array(sorted(set(term_keys(stems_of(words)).tolist())), TERM_DTYPE)


def key_hashes(keys: NDArray[np.bytes_]) -> NDArray[np.uint32]:
    """The top bits are the well-mixed ones."""
    hashes: NDArray[np.uint32] = keys.view(np.uint32).reshape(-1, len(_MULTIPLIERS)) @ _MULTIPLIERS
    return hashes


def import_bits(hashes: NDArray[np.uint32]) -> NDArray[np.uint32]:
    return hashes // ((1 << 32) // IMPORT_BITS)


def _unicode_words(identifier: str) -> list[str]:
    spaced, previous = [], ""
    for character in unicodedata.normalize("NFKC", identifier):
        category = unicodedata.category(character)
        if category == "So" or (category, previous) == ("Lu", "Ll") or previous == "So":
            spaced.append(" ")
        spaced.append(character if category[0] in "LMN" or category == "So" else " ")
        previous = category
    words: list[str] = []
    for unspaced, word in _SCRIPT_RUNS.findall("".join(spaced)):
        if unspaced:
            # Without spaces a word cannot be told, so each character and each pair stands for one.
            words += (unspaced[at : at + size] for size in (2, 1) for at in range(len(unspaced) - size + 1))
        else:
            words += _ascii_words(word) if word.isascii() else [word.casefold()]
    return words
