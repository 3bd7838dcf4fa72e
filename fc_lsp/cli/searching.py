"""The commands that need an index: `search`, `related` and `status`."""

import argparse
import asyncio
import json
import os
import re
import sys
import threading
from typing import Any

import msgspec

from fc_lsp.cli import output
from fc_lsp.cli.waiting import await_model, index_progress
from fc_lsp.engine import Engine
from fc_lsp.errors import UserError
from fc_lsp.notices import Code
from fc_lsp.settings import Settings
from fc_lsp.text import printable
from fc_lsp.types import CONTENTS, Options, SearchRequest, SearchResult, Selection

_PLACE = re.compile(r"(.+?):([1-9]\d*)(?:-([1-9]\d*)|:\d+)?", re.DOTALL)


def run(arguments: argparse.Namespace, folder: str, settings: Settings) -> int:
    return asyncio.run(_run(arguments, folder, settings))


async def _run(arguments: argparse.Namespace, folder: str, settings: Settings) -> int:
    changed = threading.Event()
    engine = Engine(settings, settings, watch=False, on_change=changed.set)
    try:
        if arguments.command == "search":
            # Bad input is refused before any download or indexing.
            await engine.search(SearchRequest(query=arguments.query, **_options(arguments)))
        await_model(engine.models, changed)
        engine.add_folder(folder)
        async with index_progress(engine):
            if arguments.command == "status":
                return await _status(engine, arguments, folder)
            result = await _find(engine, arguments, folder)
        for notice in result.notices:
            if notice.code == Code.FC_FOLDER_UNUSABLE:
                raise UserError(notice.message)
        style = "json" if arguments.json else "vimgrep" if arguments.vimgrep else "text"
        output.print_result(result, folder, style)
        sys.stdout.flush()
        return 0 if result.hits else 1
    finally:
        await engine.close()


def _options(arguments: argparse.Namespace) -> dict[str, Any]:
    return {
        "limit": arguments.limit,
        "include": tuple(arguments.include),
        "exclude": tuple(arguments.exclude),
        "languages": tuple(name for names in arguments.languages for name in names.split(",")),
        "content": arguments.content,
        "explain": arguments.explain,
        "wait": True,
    }


async def _find(engine: Engine, arguments: argparse.Namespace, folder: str) -> SearchResult:
    if arguments.command == "search":
        request = SearchRequest(query=arguments.query, mode=arguments.mode, **_options(arguments))
        return await engine.search(request, on_progress=_show_step)
    place = _PLACE.fullmatch(arguments.place)
    if place is None:
        raise UserError(f"{arguments.place!r} is not FILE:LINE, with lines counted from 1.")
    first, last = sorted((int(place[2]), int(place[3] or place[2])))
    return await engine.related(
        Selection(_locate(place[1], folder), first - 1, last - 1), Options(**_options(arguments))
    )


async def _status(engine: Engine, arguments: argparse.Namespace, folder: str) -> int:
    await engine.catch_up(CONTENTS[:1], wholly=True)
    status = await engine.explain(_locate(arguments.why, folder)) if arguments.why else engine.status()
    print(json.dumps(msgspec.to_builtins(status)) if arguments.json else output.describe_status(status))
    output.print_notices(status.notices)
    return 0


def _locate(file: str, folder: str) -> str:
    """A file is named from the current folder, or else from the searched one."""
    here, there = os.path.abspath(file), os.path.normpath(os.path.join(folder, file))
    inside = os.path.realpath(here).startswith(os.path.join(os.path.realpath(folder), ""))
    return here if os.path.lexists(here) and (inside or not os.path.lexists(there)) else there


def _show_step(message: str) -> None:
    if sys.stderr.isatty():
        print(printable(message), file=sys.stderr)
