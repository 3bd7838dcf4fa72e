"""A completion as text and tool calls, wherever the server or the model has put them."""

import ast
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from fc_lsp.deep.codes import RemoteCode, RemoteError
from fc_lsp.deep.providers.openai.prompts import ANSWER_TOOL, TOOL_NAMES
from fc_lsp.deep.tools.codebase import Span

_MAX_TEXT = 16_000
_MAX_CALLS = 32
_MAX_RANGES = 100
# Some services refuse the next request unless these come back to them.
_RETURNED_FIELDS = ("reasoning_content", "reasoning_details")

_END_OF_REASONING = re.compile(r"</think(?:ing)?>|\[/THINK\]|<\|channel\|>final<\|message\|>")
_START_OF_REASONING = re.compile(r"<think(?:ing)?>|\[THINK\]")
_NAME = "|".join(TOOL_NAMES)
_NAME_BEFORE = re.compile(
    rf"\b({_NAME})\b(?:\W|ARGS|json|constrain|message|tool_call_argument_begin|[aA]rguments|\d)*$"
)
_TAGGED_CALL = re.compile(rf"""<(?:function=|tool_call>\s*|invoke name=")({_NAME})\b"?>?(?!\s*\{{)""")
_TAGGED_ARGUMENT = re.compile(
    r"""\s*<(?:parameter[= ](?:name=")?|arg_key>)(\w+)(?:"?>|</arg_key>\s*<arg_value>)"""
    r"""(.*?)</(?:parameter|arg_value)>""",
    re.DOTALL,
)
_PYTHON_CALL = re.compile(rf"""\b(?:{_NAME})\(\s*\w+\s*=(?:"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|[^()"'])*+\)""")
_LOOKS_LIKE_A_CALL = re.compile(
    rf"""<tool_call|<function=|TOOL_CALLS|TOOL_REQUEST|"name"\s*:\s*"(?:{_NAME})"|"ranges\""""
)
_DECODER = json.JSONDecoder(strict=False)


class Call(NamedTuple):
    name: str
    arguments: dict[str, Any] | None  # None if they cannot be read.
    id: str = ""
    signature: object = None  # Gemini's `extra_content`, which must come back with the call.


class Reply(NamedTuple):
    text: str  # Without the reasoning.
    calls: list[Call]
    is_cut: bool
    has_reasoning: bool
    returned: dict[str, object]

    @property
    def tried_to_call(self) -> bool:
        return bool(self.calls or _LOOKS_LIKE_A_CALL.search(self.text))

    @property
    def answer(self) -> list[Span] | None:
        """A range that cannot be read becomes lines 0 to 0, which the check rejects and counts."""
        given = (
            _value(call.arguments.get("ranges")) for call in self.calls if call.name == ANSWER_TOOL and call.arguments
        )
        lists = [[each] if isinstance(each, dict) else each for each in given if isinstance(each, list | dict)]
        return list(dict.fromkeys(_span(each) for ranges in lists for each in ranges))[:_MAX_RANGES] if lists else None


def parse_reply(completion: Any) -> Reply:
    try:
        choice = completion["choices"][0]
        message = choice["message"]
        content = _content(message.get("content"))
        native = message.get("tool_calls") or list(filter(None, [message.get("function_call")]))
        calls = list(filter(None, map(_call, native[:_MAX_CALLS])))
    except (LookupError, TypeError, AttributeError):
        raise RemoteError(RemoteCode.FC_PROTOCOL_INVALID) from None
    text = _START_OF_REASONING.split(_END_OF_REASONING.split(content)[-1])[0]
    has_reasoning = text != content or any(map(message.get, ("reasoning", *_RETURNED_FIELDS)))
    text = text.strip()[-_MAX_TEXT:]
    returned = {name: message[name] for name in _RETURNED_FIELDS if message.get(name)}
    calls = calls or [*_json_calls(text)] or [*_tagged_calls(text)] or [*_python_calls(text)]
    return Reply(text, calls[:_MAX_CALLS], choice.get("finish_reason") == "length", has_reasoning, returned)


def _content(content: Any) -> str:
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part.get("type") == "text")
    return content if isinstance(content, str) else ""


def _call(written: Any) -> Call | None:
    """From the API's own form, or the like of it that a model wrote."""
    function = written["function"] if isinstance(written.get("function"), dict) else written
    name = function.get("name") or function.get("tool")
    if not isinstance(name, str):
        return None
    given = next((function[key] for key in ("arguments", "parameters", "args", "input") if key in function), None)
    arguments = _value(_value(given or {}))
    return Call(
        name.removeprefix("functions.").partition("<")[0].strip()[:64],
        arguments if isinstance(arguments, dict) else None,
        written["id"] if isinstance(written.get("id"), str) else "",
        written.get("extra_content"),
    )


def _value(written: object) -> object:
    """Objects and lists also come as JSON in a string."""
    if isinstance(written, str) and written.lstrip().startswith(("{", "[", '"')):
        with suppress(ValueError, RecursionError):
            return _DECODER.raw_decode(written.lstrip())[0]
    return written


def _json_calls(text: str) -> Iterator[Call]:
    position = 0
    while (start := text.find("{", position)) >= 0:
        position = start + 1
        try:
            value, end = _DECODER.raw_decode(text, start)
        except ValueError:
            continue
        except RecursionError:
            return
        if (call := _call(value)) and call.name in TOOL_NAMES and call.arguments:
            yield call
        elif "ranges" in value:
            yield Call(ANSWER_TOOL, value)
        elif before := _NAME_BEFORE.search(text, max(0, start - 80), start):
            yield Call(before[1], value)
        elif call and call.name in TOOL_NAMES:
            yield call
        else:
            continue
        position = end


def _tagged_calls(text: str) -> Iterator[Call]:
    for opening in _TAGGED_CALL.finditer(text):
        arguments, position = {}, opening.end()
        while argument := _TAGGED_ARGUMENT.match(text, position):
            name, value, position = argument[1], argument[2].strip(), argument.end()
            arguments[name] = value if name in ("query", "pattern") else _value(value)
        yield Call(opening[1], arguments or None)


def _python_calls(text: str) -> Iterator[Call]:
    for written in _PYTHON_CALL.finditer(text):
        with suppress(SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
            call = ast.parse(written[0], mode="eval").body
            if isinstance(call, ast.Call):
                arguments = {keyword.arg: ast.literal_eval(keyword.value) for keyword in call.keywords}
                yield Call(written[0].partition("(")[0], json.loads(json.dumps(arguments)))


def _span(written: Any) -> Span:
    with suppress(TypeError, ValueError, LookupError, AttributeError, OverflowError):
        path, start = written.get("path") or written["file"], int(written["start_line"])
        return Span(str(path), start, int(written.get("end_line", start)))
    return Span("", 0, 0)
