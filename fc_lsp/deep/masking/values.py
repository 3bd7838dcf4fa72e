"""Whether a value is a secret, given how strongly its name says so."""

import re

from fc_lsp.deep.masking.names import Secrecy, may_unlock, mentions_a_secret, words_of_name

# Byte offsets, the end excluded.
Extent = tuple[int, int]

# A value is judged by its start, which bounds the work for each name.
JUDGED_BYTES = 200

# Stands for a value that is kept elsewhere: a variable, a format's field, or a note to the reader.
_REFERENCE = re.compile(
    rb"""\$?\{\{.*?(?:\}\}|$) | [$\#]\{.*?(?:\}|$) | [$\\]\(.*?(?:\)|$) | \{[\w.\[\]()'"$!:]*\} | \{%.*?%\} | <[%?].*
    | (?<![\w$])\$(?:[A-Z_][A-Z\d_]*|[A-Za-z_:]+|\d)\b | %\(\w+\)s | %[A-Za-z_(:)]+% | (?<!\w)%(?:\d\$)?[sdvq@]\b
    | ^<[A-Za-z_ -]+>$ | ^\[[A-Za-z_ -]+\]$ | ^@\w+/\w+$ | ^@[A-Za-z_.]+@$ | ^__[A-Z_]+__$""",
    re.VERBOSE,
)
_NO_VALUE = re.compile(
    rb"""[^\w\x80-\xff]* | x+ | true | false | yes | no | on | off | null | nil | none | undefined | [01]
    | [\^~]?\d+\.\d+\.\d+
    | str(?:ing)? | text | bool(?:ean)? | required | optional | hidden | bearer\ ? | basic\ ? | inherit
    | utf-?(?:8|16) | ascii | latin-?1 | base64(?:url)? | hex | sha-?\d+
    | include | omit | same-origin | read | write | (?:required|nullable|sometimes)\|.* | (?:var)?char\(.*""",
    re.VERBOSE | re.IGNORECASE,
)
_LOCATION = re.compile(rb"(?:[a-z+]{2,20}://|~?\.{0,2}/|[A-Z]:\\)[\w./\\:?=&%#~+-]*$")
_SCHEME = re.compile(rb"(?:bearer|basic|token) +", re.IGNORECASE)
_RUN = re.compile(rb"[A-Za-z\d]{6,}")
_PIECE = re.compile(rb"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_DIGITS = re.compile(rb"\d+")
_TECHNICAL_NUMBER = re.compile(
    rb"(?:sha|md|aes|rsa?|[he]s|base|utf|u?int|float|ed|x|oauth|pkcs|argon|secp|v)-?(?:[1258]|16|32|64|128|256|384|512"
    rb"|509|25519|2048|4096|12)(?!\d)|2fa|i18n|k8s",
    re.IGNORECASE,
)
_PASSWORD_LIKE = re.compile(rb"(?=.*[A-Za-z]{2})(?=.*\d)(?=.*[!@#$%^&*])[\w!@#$%^&*+.-]+$")
_NUMBERED = re.compile(rb"(?=.*[A-Za-z]{4})(?=.*\d\d)[\w!@#$%^&*+-]{10,}$")
_PLAIN_WORD = re.compile(rb"\W*[A-Za-z][a-z]{0,11}\W*$")
_SENTENCE = re.compile(rb"[A-Z\x80-\xff][^\d ]* [^\d]*$")


def is_secret(value: bytes, secrecy: Secrecy, name: bytes = b"") -> bool:
    """With a `name`, a value that only spells that name again, as `ACCESS_TOKEN = "access_token"` does, is none."""
    value = value[:JUDGED_BYTES]
    literal, references = _REFERENCE.subn(b" ", value)
    if _NO_VALUE.fullmatch(literal.strip()):
        return False
    if looks_random(literal) or (not references and is_key(value, name)):
        return True
    if secrecy < Secrecy.LIKELY or references or _LOCATION.match(value):
        return False
    words = words_of_name(value)
    if name and words and set(words) <= set(words_of_name(name)):
        return False
    if _SENTENCE.match(value) and (mentions_a_secret(words) or value.rstrip().endswith((b".", b":", b"?"))):
        return False
    if secrecy is Secrecy.CERTAIN:
        return True
    if scheme := _SCHEME.match(value):
        return len(value) - scheme.end() >= 6
    is_about_the_name = any(word in words for word in words_of_name(name)[:-1])
    return len(value) >= 6 and b" " not in value and not _PLAIN_WORD.match(value) and not is_about_the_name


def is_key(value: bytes, name: bytes) -> bool:
    """Words with a number among them, which under a name such as `key` are more likely made up than a look-up."""
    return may_unlock(name) and _NUMBERED.match(_TECHNICAL_NUMBER.sub(b"-", value)) is not None


def looks_random(value: bytes) -> bool:
    """Whether no programmer would have chosen it as a name."""
    value = _TECHNICAL_NUMBER.sub(b"-", value[:JUDGED_BYTES])
    if len(value) < 8:
        return False
    if _PASSWORD_LIKE.match(value):
        return True
    for run in _RUN.findall(value):
        pieces, numbers = _PIECE.findall(run), _DIGITS.findall(run)
        longest = max(map(len, pieces))
        if len(pieces) > len(numbers) > 0 and (len(numbers) > 1 or len(numbers[0]) > 2):
            return True
        if (longest >= 20 and b" " not in value) or (len(run) >= 12 and len(run) < 2.8 * len(pieces)):
            return True
    return False


def is_noise(run: bytes) -> bool:
    """Whether it is as mixed as random letters and digits are, which is enough without any name."""
    run = run[:JUDGED_BYTES]
    pieces = _PIECE.findall(run)
    is_mixed = not run.islower() and not run.isupper() and len(set(run)) > min(len(run), 40) // 2
    return is_mixed and sum(map(len, pieces)) < 2.7 * len(pieces) and any(map(bytes.isdigit, pieces))
