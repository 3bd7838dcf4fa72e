"""The commands that need an index: `search`, `related` and `status`."""

import argparse
import asyncio
import json
import os
import re
import sys
import threading
from typing import Any

from fc_lsp.cli import output
from fc_lsp.cli.waiting import await_model, index_progress
from fc_lsp.engine import Engine
from fc_lsp.errors import UserError
from fc_lsp.files.locations import locate
from fc_lsp.notices import Code
from fc_lsp.present import status as wording
from fc_lsp.present.fields import parse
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
            await engine.search(parse(_options(arguments) | {"query": arguments.query}, SearchRequest))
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
        request = parse(_options(arguments) | {"query": arguments.query, "mode": arguments.mode}, SearchRequest)
        return await engine.search(request, on_progress=_show_step)
    place = _PLACE.fullmatch(arguments.place)
    if place is None:
        raise UserError(f"{arguments.place!r} is not FILE:LINE, with lines counted from 1.")
    first, last = sorted((int(place[2]), int(place[3] or place[2])))
    return await engine.related(
        Selection(locate(place[1], [folder], os.getcwd()), first - 1, last - 1), parse(_options(arguments), Options)
    )


async def _status(engine: Engine, arguments: argparse.Namespace, folder: str) -> int:
    await engine.catch_up(CONTENTS[:1], wholly=True)
    status = await engine.explain(locate(arguments.why, [folder], os.getcwd())) if arguments.why else engine.status()
    if arguments.json:
        print(json.dumps(wording.as_json(status)))
    else:
        print(wording.describe_file(status.file) if status.file else "\n".join(wording.describe(status)))
    output.print_notices(status.notices)
    return 0


def _show_step(message: str) -> None:
    if sys.stderr.isatty():
        print(printable(message), file=sys.stderr)
