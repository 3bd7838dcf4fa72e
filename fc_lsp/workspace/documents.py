"""The documents that the editor has open, and which of them hold work that is not in their files."""

import os
from collections.abc import Callable
from typing import NamedTuple

from fc_lsp.files.reading import UNTRUSTED, digest_of, read_source, stamp_of


class Document(NamedTuple):
    """An unedited document only mirrors its file, and stops counting when that is renamed or deleted."""

    text: bytes
    is_edited: bool
    file_stamp: int = UNTRUSTED
    file_digest: int | None = None  # Of the file when it was last there to be read.


def revised(location: str, text: bytes, before: Document | None, was_indexed: Callable[[], bool]) -> Document:
    """The document once it has that text, or has been saved with it."""
    digest = _digest(text)
    stamp, file_digest = (before.file_stamp, before.file_digest) if before else (UNTRUSTED, None)
    try:
        if stamp_of(os.lstat(location)) != stamp:
            # Two bytes on disk may stand for one here. A larger file cannot hold this text.
            file = read_source(location, 4 * len(text) + 8)
            stamp, file_digest = file.stamp, None if file.refusal else _digest(file.text)
    except OSError:
        # The file may have gone while the news of its opening was on the way.
        if before is None and was_indexed():
            file_digest = digest
    stays_unedited = before is not None and not before.is_edited and before.text == text
    return Document(text, digest != file_digest and not stays_unedited, stamp, file_digest)


def _digest(text: bytes) -> int:
    """Some editors add a last line end to what they open."""
    return digest_of(text.removesuffix(b"\n"))
