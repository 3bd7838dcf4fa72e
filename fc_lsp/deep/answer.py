"""The model's answer: reading its XML, and checking each range against the present text."""

import re
from collections.abc import Sequence

from msgspec import structs

from fc_lsp.deep.codes import Code, RemoteError
from fc_lsp.deep.tools.codebase import Codebase, Span
from fc_lsp.types import Hit

MAX_RANGE_LINES = 200

_EMPTY = re.compile(r"\s*(?:<ANSWER\s*>\s*</ANSWER\s*>|<ANSWER\s*/>|<no_results\s*/>)\s*", re.IGNORECASE)
_FILE_START = re.compile(r"<file\b", re.IGNORECASE)
_FILE_END = re.compile(r"</file\s*>", re.IGNORECASE)
_PATH = re.compile(r"""\s+path\s*=\s*(?:"([^"]*)"|'([^']*)')""", re.IGNORECASE)
_RANGE = re.compile(r"<range\s*>([^<]*)</range\s*>", re.IGNORECASE)
_LINES = re.compile(r"([0-9]{1,9})(?:\s*-\s*([0-9]{1,9}))?")


def parse_answer(xml: str) -> list[Span]:
    """A missing or unreadable range becomes lines 0 to 0, which the check rejects and counts."""
    if _EMPTY.fullmatch(re.sub(r"<ANSWER>\s*(<no_results\s*/>)\s*</ANSWER>", r"\1", xml)):
        return []
    spans = []
    for element in _FILE_START.split(xml)[1:]:
        if attribute := _PATH.match(element):
            ranges = _RANGE.findall(_FILE_END.split(element)[0]) or [""]
            spans += [Span(attribute[1] or attribute[2] or "", *_bounds(written)) for written in ranges]
    if not spans:
        raise RemoteError(Code.FC_ANSWER_MALFORMED)
    return list(dict.fromkeys(spans))


def check_answer(codebase: Codebase, spans: Sequence[Span]) -> list[Hit]:
    """The hits for those ranges that are true. A false one is dropped, never clamped."""
    hits = (codebase.hit(span) for span in spans if span.end - span.start < MAX_RANGE_LINES)
    return [structs.replace(hit, source="remote") for hit in hits if hit]


def _bounds(written: str) -> tuple[int, int]:
    found = _LINES.fullmatch(written.strip())
    return (int(found[1]), int(found[2] or found[1])) if found else (0, 0)
