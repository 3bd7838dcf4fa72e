"""The part of the file policy that depends on what a file holds."""

import re

from fc_lsp.files.languages import UNKNOWN
from fc_lsp.files.policy.secrets import is_key_text
from fc_lsp.files.reading import Limits
from fc_lsp.files.reasons import Reason
from fc_lsp.types import Content

_HEAD_BYTES = 8000
# The control characters that text does not use. Colour codes, bells and backspaces do turn up in logs.
_CONTROLS = bytes({*range(32)} - {*b"\a\b\t\n\v\f\r\x1b"})
_STRAY_CONTROLS, _BYTES_PER_STRAY = 2, 50
_MINIFIABLE = frozenset({"javascript", "typescript", "css"})
_SQUEEZED = re.compile(rb";|\)\{|=>")


def refusal_of(path: str, text: bytes, language: str, content: Content, limits: Limits) -> Reason | None:
    """The reason not to index that text."""
    if len(text) > limits.max_file_bytes:
        return Reason.TOO_LARGE
    if _is_binary(text[:_HEAD_BYTES], language):
        return Reason.BINARY
    if not text or text.isspace():
        return Reason.EMPTY
    if is_key_text(path, text, is_code=content == "code" and language != UNKNOWN):
        return Reason.SECRET
    return Reason.MINIFIED if language in _MINIFIABLE and _is_minified(text, limits.max_line_length) else None


def has_nul(text: bytes) -> bool:
    return text.find(b"\0", 0, _HEAD_BYTES) >= 0


def _is_binary(head: bytes, language: str) -> bool:
    """Source may have a stray NUL, in a string or from a crashed editor."""
    if not has_nul(head) and language != UNKNOWN:
        return False
    controls = len(head) - len(head.translate(None, _CONTROLS))
    return controls > max(_STRAY_CONTROLS, len(head) // _BYTES_PER_STRAY) or (has_nul(head) and b"\n" not in head)


def _is_minified(text: bytes, max_line_length: int) -> bool:
    if text.count(b"\n") * 2 * min(max_line_length, 100) > len(text):
        return False
    long_lines = b"".join(line for line in text.split(b"\n") if len(line) > max_line_length)
    # A long table, paragraph or string lacks the statements of squeezed code.
    return 2 * len(long_lines) > len(text) and 200 * len(_SQUEEZED.findall(long_lines)) > len(long_lines)
