"""The tools, with their arguments. A docstring here is what an agent reads, so each word costs it tokens."""

import inspect
import os
import re
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from fc_lsp.cancellation import run_cancellably
from fc_lsp.engine import Engine
from fc_lsp.errors import UserError
from fc_lsp.files.locations import labels_of, locate, relative, root_of, shown_path
from fc_lsp.navigate.listings import outline_text
from fc_lsp.navigate.uses.names import UsesOptions
from fc_lsp.present.fields import parse
from fc_lsp.present.text import BUDGETED_HITS, result_text, room_of
from fc_lsp.types import Options, SearchRequest, SearchResult, Selection

_BUDGET = 1500
_WILDCARD = re.compile(r"[*?\[]")
_Path = Annotated[str, Meta(description="Only this folder, file or glob")]
_File = Annotated[str, Meta(description="Relative to the project, or absolute")]
_Budget = Annotated[int, Meta(ge=1, description="Most tokens to return")]


class _Arguments(Struct, forbid_unknown_fields=True):
    pass


class Search(_Arguments):
    """Find the code that does something. Use it first when you do not know the file: ask in plain words, or give a
    symbol, a "quoted literal", an error message, a stack trace or a bug report. Returns the best code whole and the
    next best as a line each. For every occurrence of a name, call uses."""

    query: str
    path: _Path = ""
    limit: Annotated[int, Meta(ge=1, description="Most hits")] = BUDGETED_HITS
    budget: _Budget = _BUDGET
    deep: Annotated[bool, Meta(description="Slower: a remote model checks the hits, if the user has allowed it")] = (
        False
    )


class Uses(_Arguments):
    """List every line that holds a name, marked as a definition, call, import, reference or text, with the function
    around it. Use it to find callers, and before you change or rename something."""

    name: Annotated[str, Meta(description="Such as send, or Session.send")]
    path: _Path = ""
    budget: _Budget = _BUDGET


class Outline(_Arguments):
    """List a file's definitions with their lines, or a folder's files with their main definitions. Use it to see what
    is there before you read."""

    file: _File
    budget: _Budget = _BUDGET


class Related(_Arguments):
    """Find the code, templates and config that go with the code at a line. Use it to see what else a change touches."""

    file: _File
    line: Annotated[int, Meta(ge=1)]
    budget: _Budget = _BUDGET


TOOLS: dict[str, type[_Arguments]] = {shape.__name__.lower(): shape for shape in (Search, Uses, Outline, Related)}


def description(name: str) -> str:
    return " ".join((inspect.getdoc(TOOLS[name]) or "").split())


def input_schema(name: str) -> dict[str, Any]:
    (schema,) = msgspec.json.schema_components([TOOLS[name]])[1].values()
    return {key: value for key, value in schema.items() if key not in ("title", "description")}


def parse_call(name: str, arguments: Any) -> _Arguments:
    if name not in TOOLS:
        raise UserError(f"There is no tool {name[:80]!r}. The tools are: {', '.join(TOOLS)}.")
    try:
        return parse(arguments, TOOLS[name])
    except UserError as error:
        usage = ", ".join(field.name + "?" * (not field.required) for field in msgspec.structs.fields(TOOLS[name]))
        raise UserError(f"{error} Call {name}({usage}).") from error


class Tools:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    async def call(self, call: _Arguments, on_progress: Callable[[str], None]) -> str:
        engine = self._engine
        if isinstance(call, Search):
            request = SearchRequest(
                query=call.query,
                include=self._filter(call.path),
                limit=call.limit,
                mode="hybrid" if call.deep else "local",
                wait=True,
            )
            return self._text(await engine.search(request, on_progress=on_progress), call.budget)
        if isinstance(call, Uses):
            options = UsesOptions(include=self._filter(call.path), wait=True)
            return self._text(await engine.uses(call.name, options), call.budget)
        if isinstance(call, Related):
            selection = Selection(self._served(call.file), call.line - 1, call.line - 1)
            return self._text(await engine.related(selection, Options(wait=True)), call.budget)
        assert isinstance(call, Outline)
        found = await engine.outline(self._served(call.file))
        return await run_cancellably(partial(outline_text, found, self._shown, room_of(call.budget)))

    def _text(self, result: SearchResult, budget: int) -> str:
        return result_text(result, self._shown, room_of(budget), with_notices=True)

    def _shown(self, root: str, path: str) -> str:
        return shown_path(labels_of(self._engine.workspaces), root, path)

    def _served(self, spelt: str) -> str:
        """The real location. The answer for one outside the folders does not tell whether it exists."""
        roots = self._engine.workspaces
        location = os.path.realpath(locate(spelt, roots))
        if root_of(location, roots) is None:
            raise UserError(f"{spelt[:200]} is outside the served folders. Give a path in {' or '.join(roots)}.")
        if not os.path.exists(location):
            raise UserError(f"There is no {spelt[:200]} in {' or '.join(roots)}. Give a path as search shows it.")
        return location

    def _filter(self, spelt: str) -> tuple[str, ...]:
        """What `include` takes for a path or a glob. A relative one stands for that in each folder that has it."""
        roots = self._engine.workspaces
        wildcard = _WILDCARD.search(spelt)
        fixed = os.path.dirname(spelt[: wildcard.start()]) if wildcard else spelt.strip()
        if not fixed:
            return (spelt,) if wildcard else ()
        locations = [location for root in roots if os.path.lexists(location := os.path.join(root, fixed))]
        patterns = []
        for location in map(self._served, [fixed] if len(locations) < 2 else locations):
            root = root_of(location, roots) or ""
            patterns.append(self._shown(root, relative(root, location) or "") + spelt[len(fixed) :] * bool(wildcard))
        return tuple(patterns)
