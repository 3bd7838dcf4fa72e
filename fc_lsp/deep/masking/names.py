"""How strongly a name says that its value is a secret."""

import re
from enum import IntEnum
from functools import lru_cache

from fc_lsp.index.terms import lower_words


class Secrecy(IntEnum):
    NONE = 0
    POSSIBLE = 1  # `key`, `password_field`: a value that looks random.
    LIKELY = 2  # `token`, `STRIPE_KEY`: any value but a plain word, or words of the name.
    CERTAIN = 3  # `password`, `api_key`: any value.


# Every name with some secrecy holds one of these.
HINTS = "pass|pw|secret|token|key|cred|auth|salt|pepper|login|cookie|connect|signature|mnemonic|psk|jwt"

_CERTAIN = re.compile(
    r"""(?:passw(?:or)?[dt]|pass(?:phrase|code)|pwd|secret|mnemonic
        | (?:\b|db|user|admin|root|require|store|key|smtp|mail|ssh|master|sql|pg|ftp|bind)(?:pass|pw)|\bpsk|masterauth
        | (?:api|secret|private|priv|access|sign|signing|encrypt|encryption|crypto|cipher|master|licen[sc]e|auth|app
            |application|client|consumer|account|subscription|shared|preshared|hmac|jwt|aes|ssh|deploy|admin)\ ?key
        | (?:api|access|auth|bearer|refresh|secret|private|bot|admin)\ ?token)s?$""",
    re.VERBOSE,
)
_LIKELY = re.compile(r"(?:token|credential|\bcred|salt|pepper|authorization)s?$")
_POSSIBLE = re.compile(
    r"passw|pwd|secret|token|credential|apikey|\b(?:pass|keys?|o?auth|salt|cookie|signature|login)\b|keys?$"
)
# Words that leave the meaning of the word before them as it is.
_SUFFIXES = frozenset(
    """b base bytes confirm confirmation data default dev development encoded equals fallback hash hex literal live
    local new old plain plaintext primary prod production raw secondary stage staging str string test text v val
    value""".split()  # noqa: SIM905
)
# Words that make a name speak about a secret, as a label or a flag does.
_ABOUT = frozenset(
    """btn button can change changed column enter err error field forgot forgotten has hide hint icon incorrect invalid
    is label lbl missing msg pref reset route show title toggle use validate wrong""".split()  # noqa: SIM905
)
# A name that starts with one of these may go on to say whose secret it is, as `PASSWORD_ADMIN` does.
_LEADING = re.compile(r"(?:(?:db|api) )?(?:passw(?:or)?d|pwd|secret(?: key)?|api ?key|(?:access|auth|api) token) ")
# Or it names something that goes with a secret.
_ACCESSORIES = frozenset(
    """algorithm arn attribute class command dir endpoint env error event expiry field file format header help hint id
    index input key label length manager message method mode name param path pattern placeholder policy prefix prompt
    provider ref regex reset rule scheme selector store suffix template timeout title ttl type uri url var variable
    version view""".split()  # noqa: SIM905
)
# Keys that look something up.
_LOOKS_UP = frozenset(
    """attribute cache config context field foreign group hash hot id index lock map meta name object partition pref
    preference primary property pub public query routing row session setting settings short sort state storage store
    translation unique""".split()  # noqa: SIM905
)


@lru_cache(maxsize=4096)
def words_of_name(name: bytes) -> tuple[str, ...]:
    return tuple(lower_words(name.decode(errors="replace")))


@lru_cache(maxsize=4096)
def secrecy_of(name: bytes) -> Secrecy:
    words = list(words_of_name(name))
    while len(words) > 1 and (words[-1].isdigit() or words[-1] in _SUFFIXES):
        words.pop()
    spoken = " ".join(words).replace("pass word", "password").replace("pass phrase", "passphrase")
    own_words = words_of_name(name.rpartition(b".")[2])
    if not _ABOUT.isdisjoint(own_words[:1]):
        return Secrecy.POSSIBLE if _POSSIBLE.search(spoken) else Secrecy.NONE
    is_country_code = b"PW" in name.split(b"-")
    if _CERTAIN.search(spoken) and not is_country_code:
        return Secrecy.CERTAIN
    last = words[-1] if name.isupper() and words and _LOOKS_UP.isdisjoint(words[-2:-1]) else ""
    if last == "token":
        return Secrecy.CERTAIN
    if _LIKELY.search(spoken) or last in ("key", "auth"):
        return Secrecy.LIKELY
    if words[:1] in (["password"], ["secret"]) and words[1:2] == ["for"]:
        return Secrecy.CERTAIN
    if _LEADING.match(spoken) and b"." not in name and _ACCESSORIES.isdisjoint(words[1:][-1:]):
        return Secrecy.LIKELY
    return Secrecy.POSSIBLE if _POSSIBLE.search(spoken) else Secrecy.NONE


def may_unlock(name: bytes) -> bool:
    """`key` and `stripeKey` may, and `cache_key` does not."""
    words = words_of_name(name)
    return words[-1:] == ("key",) and _LOOKS_UP.isdisjoint(words[-2:-1])


def mentions_a_secret(words: tuple[str, ...]) -> bool:
    return _POSSIBLE.search(" ".join(words)) is not None
