"""What the indexing workers are asked, and what they answer."""

from typing import NamedTuple

from fc_lsp.files.reading import Limits
from fc_lsp.files.reasons import Reason
from fc_lsp.index.segment import Segment
from fc_lsp.types import Content, Tier


class Task(NamedTuple):
    path: str
    language: str
    content: Content
    size: int
    known_digest: int | None = None  # A file with this text is not indexed again.
    text: bytes | None = None  # An unsaved buffer, in place of the file.
    use_grammar: bool = True
    may_draft: bool = False  # See `drafts`.


class Job(NamedTuple):
    number: int
    root: str
    tasks: list[Task]
    limits: Limits
    model: tuple[str, str] | None  # Folder and digest.
    is_bulk: bool
    tier: Tier | None = None  # If set, a file that belongs to another tier is refused.
    borrows_model: bool = False  # Ask the server for the vectors of words, and so spare loading the model.
    announce: bool = False  # Name each file before parsing it, to learn which one kills a worker.


class Record(NamedTuple):
    """What was found when a file was last read."""

    stamp: int
    digest: int
    verbatim: bool
    refusal: Reason | None


class Outcome(NamedTuple):
    """A record for each task, and a segment of the files that are neither refused nor unchanged."""

    records: list[Record]
    segment: Segment | None
