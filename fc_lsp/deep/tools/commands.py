"""The commands that the model may ask for, and the tool declarations that tell it so."""

import json
from typing import Literal

from msgspec import Struct

EXEC_TOOL, ANSWER_TOOL = "restricted_exec", "answer"
MAX_COMMANDS = 8


class Rg(Struct, tag="rg"):
    pattern: str
    path: str
    include: list[str] | str | None = None
    exclude: list[str] | str | None = None


class Readfile(Struct, tag="readfile"):
    file: str
    start_line: int | None = None
    end_line: int | None = None


class Tree(Struct, tag="tree"):
    path: str
    levels: int | None = None


class Ls(Struct, tag="ls"):
    path: str
    long_format: bool | None = None
    all: bool | None = None


class Glob(Struct, tag="glob"):
    pattern: str
    path: str
    type_filter: Literal["file", "directory", "all"] | None = None


Command = Rg | Readfile | Tree | Ls | Glob

_STRING, _INTEGER, _BOOLEAN = {"type": "string"}, {"type": "integer"}, {"type": "boolean"}
_STRINGS = {"type": "array", "items": _STRING}


def _variant(name: str, required: list[str], **optional: object) -> object:
    properties = {"type": _STRING | {"const": name}, **dict.fromkeys(required, _STRING), **optional}
    return {"properties": properties, "required": ["type", *required]}


def _function(name: str, description: str, properties: dict[str, object]) -> object:
    parameters = {"type": "object", "properties": properties, "required": list(properties)[:1]}
    return {"type": "function", "function": {"name": name, "description": description, "parameters": parameters}}


_COMMAND = {
    "type": "object",
    "oneOf": [
        _variant("rg", ["pattern", "path"], include=_STRINGS, exclude=_STRINGS),
        _variant("readfile", ["file"], start_line=_INTEGER, end_line=_INTEGER),
        _variant("tree", ["path"], levels=_INTEGER),
        _variant("ls", ["path"], long_format=_BOOLEAN, all=_BOOLEAN),
        _variant("glob", ["pattern", "path"], type_filter=_STRING | {"enum": ["file", "directory", "all"]}),
    ],
}
_EXEC = _function(
    EXEC_TOOL,
    f"Run up to {MAX_COMMANDS} read-only commands on /codebase.",
    {f"command{number}": _COMMAND for number in range(1, MAX_COMMANDS + 1)},
)
_ANSWER = _function(ANSWER_TOOL, "Give the final files and line ranges as <ANSWER> XML.", {"answer": _STRING})

ALL_TOOLS = json.dumps([_EXEC, _ANSWER], separators=(",", ":"))
ANSWER_ONLY = json.dumps([_ANSWER], separators=(",", ":"))
