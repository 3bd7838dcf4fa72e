"""Checking each range of the model's answer against the present text."""

from collections.abc import Sequence

from msgspec import structs

from fc_lsp.deep.tools.codebase import Codebase, Span
from fc_lsp.types import Hit

MAX_RANGE_LINES = 200


def check_answer(codebase: Codebase, spans: Sequence[Span]) -> list[Hit]:
    """The hits for those ranges that are true. A false one is dropped, never clamped."""
    hits = (codebase.hit(span) for span in spans if span.end - span.start < MAX_RANGE_LINES)
    return [structs.replace(hit, source="remote") for hit in hits if hit]
