"""Traces, compiler errors and log lines, made mechanically from a folder's functions and strings."""

import json
import random
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import PurePosixPath
from typing import NamedTuple

from benchmarks.harness.metrics import Place
from benchmarks.sets import definitions, typed_sets
from benchmarks.sets.definitions import Definition
from benchmarks.sets.runtimes import RUNTIMES, Runtime
from benchmarks.sets.typed_sets import Candidates, Kinds, Material, shuffled

_PACKAGE = re.compile(r"^\W*(?:package|namespace) ([\w.]+)", re.MULTILINE)
_LOGS = re.compile(r"\b_?log(?:ger|ging)?\b|\bslog\.|\b(?:warn|error|info|debug)!|timber\.", re.IGNORECASE)
_SHORTEST_BODY, _DEPTH = 4, 4
_DRIFT = range(20, 120)


class _Frame(NamedTuple):
    function: Definition
    line: int

    @property
    def place(self) -> Place:
        return Place(self.function.place.path, self.line, self.line)


def _stacks(material: Material, chance: random.Random) -> Iterator[tuple[Runtime, list[_Frame]]]:
    """Lines in functions of one language, the failing one first. They need not really call each other."""
    pending: dict[Runtime, list[_Frame]] = {}
    for path in shuffled(sorted(material.answerable), chance):
        if runtime := RUNTIMES.get(PurePosixPath(path).suffix):
            functions = [
                each for each in definitions.find(path, material.texts[path]) if len(each.body) >= _SHORTEST_BODY
            ]
            # A runtime names the innermost function.
            lines = {line: each for each in functions for line in each.body if "(" in material.lines[path][line - 1]}
            if lines:
                line = chance.choice(list(lines))
                pending.setdefault(runtime, []).append(_Frame(lines[line], line))
                if len(pending[runtime]) == _DEPTH:
                    yield runtime, pending.pop(runtime)


def _fields(material: Material, frame: _Frame, drift: int = 0) -> dict[str, object]:
    path = PurePosixPath(frame.place.path)
    package = _PACKAGE.search(material.texts[str(path)])
    return {
        "path": path,
        "windows_path": str(path).replace("/", "\\"),
        "file": path.name,
        "folder": path.parent.name or "main",
        "line": frame.line + drift,
        "name": frame.function.name,
        "owner": frame.function.owner or path.stem,
        "package": package[1] if package else "",
        "source": material.lines[str(path)][frame.line - 1].strip(),
    }


def _trace(material: Material, runtime: Runtime, stack: list[_Frame], drift: int = 0) -> str:
    """The innermost frame is a library's, with the file name, function and line of one in the workspace."""
    decoy, *own = stack
    fields = [_fields(material, decoy) | {"name": "invoke_hook"}, *(_fields(material, frame, drift) for frame in own)]
    formats = [runtime.library, *[runtime.frame] * len(own)]
    callees = ["fail", *(each["name"] for each in fields)]
    frames = [form.format(**each, callee=callee) for form, each, callee in zip(formats, fields, callees, strict=False)]
    return "\n".join([runtime.heading, *(frames[::-1] if runtime.fails_last else frames), runtime.ending])


def _traces(material: Material, chance: random.Random, wrap: Callable[[str], str] = str) -> Candidates:
    return ((wrap(_trace(material, runtime, stack)), [stack[1].place]) for runtime, stack in _stacks(material, chance))


def _outdated_traces(material: Material, chance: random.Random) -> Candidates:
    """Any line of the failing function will do."""
    for runtime, stack in _stacks(material, chance):
        function = stack[1].function
        yield _trace(material, runtime, stack, chance.choice(_DRIFT)), [function.place._replace(end=function.body[-1])]


def _compiler_errors(material: Material, chance: random.Random) -> Candidates:
    for runtime, (frame, *_) in _stacks(material, chance):
        yield runtime.error.format(**_fields(material, frame)), [frame.place]


def _links(material: Material, chance: random.Random) -> Candidates:
    for _, (frame, *_) in _stacks(material, chance):
        yield f"https://github.com/acme/app/blob/main/{frame.place.path}#L{frame.line}", [frame.place]


def _log_lines(material: Material, chance: random.Random, form: str) -> Candidates:
    for message, places in typed_sets.messages(material, chance, _LOGS, least_pieces=1):
        yield form.format(message=message, quoted=json.dumps(message)), places


def _from_a_container(trace: str) -> str:
    return "\r\n".join(f"\x1b[36mweb-1  |\x1b[0m 2026-03-01T10:00:00Z {line}" for line in trace.split("\n"))


KINDS: Kinds = {
    "trace": _traces,
    "trace, lines moved": _outdated_traces,
    "trace with prefixes and colours": partial(_traces, wrap=_from_a_container),
    "trace in JSON": partial(_traces, wrap=lambda trace: json.dumps({"level": "error", "stack": trace})),
    "trace on one line": partial(_traces, wrap=lambda trace: trace.replace("\n", " ")),
    "compiler error": _compiler_errors,
    "link to a line": _links,
    "log line, plain": partial(
        _log_lines, form="2026-03-01 10:00:00,123 [worker-3] WARN  app.jobs - {message} path:/a"
    ),
    "log line, logfmt": partial(
        _log_lines, form='time=2026-03-01T10:00:00Z level=error msg={quoted} method="GET" id=7'
    ),
    "log line, JSON": partial(_log_lines, form='{{"level":"error","ts":1772359200.1,"msg":{quoted},"method":"GET"}}'),
}
