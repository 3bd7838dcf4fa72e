"""Reading the model's call and answer out of its output, with repairs for its known defects."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from fc_lsp.deep.codes import RemoteCode, RemoteError
from fc_lsp.deep.providers.windsurf.messages import Output
from fc_lsp.deep.providers.windsurf.prompts import ANSWER_TOOL, EXEC_TOOL
from fc_lsp.deep.tools.codebase import Span

_MARKER = re.compile(r"\[TOOL_CALLS\]\s*([\w.-]+)\s*\[ARGS\]\s*(?=\{)")
_COMMAND_KEY = re.compile(r"command([0-9]{1,3})")
# Strings come first, so that nothing inside one is ever repaired.
_DEFECT = re.compile(
    r"""(?P<string>"(?:[^"\\]|\\.)*+"?) | (?<!\w)(?P<key>[A-Za-z_]\w*+)"?(?=\s*+:) | ,(?=\s*+[}\]])""",
    re.VERBOSE | re.DOTALL,
)
_BEFORE_KEY = re.compile(r'\s*[{,]\s*(?=")')
_BEFORE_VALUE = re.compile(r"\s*:\s*")
_DECODER = json.JSONDecoder(strict=False)

_EMPTY = re.compile(r"\s*(?:<ANSWER\s*>\s*</ANSWER\s*>|<ANSWER\s*/>|<no_results\s*/>)\s*", re.IGNORECASE)
_FILE_START = re.compile(r"<file\b", re.IGNORECASE)
_FILE_END = re.compile(r"</file\s*>", re.IGNORECASE)
_PATH = re.compile(r"""\s+path\s*=\s*(?:"([^"]*)"|'([^']*)')""", re.IGNORECASE)
_RANGE = re.compile(r"<range\s*>([^<]*)</range\s*>", re.IGNORECASE)
_LINES = re.compile(r"([0-9]{1,9})(?:\s*-\s*([0-9]{1,9}))?")


class Exec(NamedTuple):
    commands: dict[str, object]
    arguments_json: str


class Answer(NamedTuple):
    xml: str


def parse_call(output: Output) -> Exec | Answer:
    """Raises FC_ANSWER_MALFORMED where a correction is worth asking for."""
    candidates = []
    if marker := _MARKER.search(output.text):
        candidates.append((marker[1], output.text[marker.end() :]))
    if output.tool:
        candidates.append((output.tool, output.arguments.lstrip()))
    for tool, arguments in candidates:
        with suppress(RecursionError):
            if call := _call(tool, _object(arguments)):
                return call
    raise RemoteError(RemoteCode.FC_ANSWER_MALFORMED)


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
        raise RemoteError(RemoteCode.FC_ANSWER_MALFORMED)
    return list(dict.fromkeys(spans))


def _bounds(written: str) -> tuple[int, int]:
    found = _LINES.fullmatch(written.strip())
    return (int(found[1]), int(found[2] or found[1])) if found else (0, 0)


def _call(tool: str, arguments: dict[str, object]) -> Exec | Answer | None:
    if tool == ANSWER_TOOL:
        answer = arguments.get("answer")
        return Answer(answer) if isinstance(answer, str) else None
    if tool != EXEC_TOOL:
        raise RemoteError(RemoteCode.FC_PROTOCOL_INVALID)
    numbered = sorted((int(found[1]), key) for key in arguments if (found := _COMMAND_KEY.fullmatch(key)))
    commands = {key: arguments[key] for _, key in numbered}
    return Exec(commands, json.dumps(commands, ensure_ascii=False, separators=(",", ":"))) if commands else None


def _object(source: str) -> dict[str, object]:
    with suppress(ValueError):
        value, _ = _DECODER.raw_decode(source)
        return value if isinstance(value, dict) else {}
    return dict(_complete_members(_DEFECT.sub(_repair, source)))


def _repair(defect: re.Match[str]) -> str:
    return defect["string"] or (f'"{defect["key"]}"' if defect["key"] else "")


def _complete_members(source: str) -> Iterator[tuple[str, object]]:
    """The members of an object, up to its end or to where it breaks off."""
    position = 0
    with suppress(ValueError):
        while before_key := _BEFORE_KEY.match(source, position):
            key, position = _DECODER.raw_decode(source, before_key.end())
            before_value = _BEFORE_VALUE.match(source, position)
            if not before_value:
                return
            value, position = _DECODER.raw_decode(source, before_value.end())
            yield key, value
