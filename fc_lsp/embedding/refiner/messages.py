"""What the refiner's worker is asked, and what it answers."""

from collections.abc import Sequence
from typing import NamedTuple

from fc_lsp.embedding.transformer import Closeness


class Job(NamedTuple):
    """Any later message cancels it. Without texts, it only loads the model."""

    number: int
    folder: str
    queries: Sequence[str] = ()
    texts: Sequence[str] = ()


class Progress(NamedTuple):
    """The model has loaded, and the worker is not stuck."""


class Outcome(NamedTuple):
    number: int
    closeness: Closeness | None = None


class Failure(NamedTuple):
    """No job can be done."""

    problem: str
    is_in_model: bool  # Or else in the libraries, which a new download would not mend.
