"""The commands that need an index: `search`, `uses`, `outline`, `related` and `status`."""

import argparse
import asyncio
import json
import os
import re
import sys

from fc_lsp.cli.output import Printer, Style, print_notices
from fc_lsp.cli.waiting import await_model, index_progress
from fc_lsp.embedding.refiner.client import Refiner
from fc_lsp.engine import Engine
from fc_lsp.errors import UserError
from fc_lsp.files.locations import locate
from fc_lsp.navigate.uses.names import UsesOptions
from fc_lsp.notices import Code
from fc_lsp.present import status as wording
from fc_lsp.present.fields import parse, parse_search
from fc_lsp.present.text import BUDGETED_HITS, room_of
from fc_lsp.settings import Settings
from fc_lsp.text import printable
from fc_lsp.types import Options, SearchResult, Selection
from fc_lsp.workspace.tiers import EAGER

_PLACE = re.compile(r"(.+?):([1-9]\d*)(?:-([1-9]\d*)|:\d+)?", re.DOTALL)


def run(arguments: argparse.Namespace, folders: list[str], settings: Settings, refiner: Refiner) -> int:
    return asyncio.run(_run(arguments, folders, settings, refiner))


async def _run(arguments: argparse.Namespace, folders: list[str], settings: Settings, refiner: Refiner) -> int:
    engine = Engine(settings, settings, watch=False, on_change=lambda: None, refiner=refiner)
    try:
        room = room_of(getattr(arguments, "budget", None))
        if arguments.command in ("search", "uses"):
            # Bad input is refused before any download or indexing.
            await _find(engine, arguments)
        await_model(engine.models)
        await_model(refiner.source, "refiner")
        printer = Printer({engine.add_folder(folder): folder for folder in folders}, _style(arguments), room)
        async with index_progress(engine):
            if arguments.command == "status":
                return await _status(engine, arguments, folders)
            if arguments.command == "outline":
                printer.outline(await engine.outline(arguments.file))
                return 0
            result = await _find(engine, arguments)
        for notice in result.notices:
            if notice.code == Code.FC_FOLDER_UNUSABLE:
                raise UserError(notice.message)
        printer.result(result)
        return 0 if result.hits else 1
    finally:
        sys.stdout.flush()
        await engine.close()


def _style(arguments: argparse.Namespace) -> Style:
    return "json" if arguments.json else "vimgrep" if getattr(arguments, "vimgrep", False) else "text"


async def _find(engine: Engine, arguments: argparse.Namespace) -> SearchResult:
    """The options have the names of the request's fields."""
    languages = [name for names in arguments.languages for name in names.split(",")]
    fields = vars(arguments) | {"languages": languages, "wait": True}
    if arguments.command == "search":
        request = parse_search(fields, BUDGETED_HITS if arguments.budget else None)
        return await engine.search(request, on_progress=_show_step)
    if arguments.command == "uses":
        return await engine.uses(arguments.name, parse(fields, UsesOptions))
    place = _PLACE.fullmatch(arguments.place)
    if place is None:
        raise UserError(f"{arguments.place!r} is not FILE:LINE, with lines counted from 1.")
    first, last = sorted((int(place[2]), int(place[3] or place[2])))
    selection = Selection(locate(place[1], engine.workspaces, os.getcwd()), first - 1, last - 1)
    return await engine.related(selection, parse(fields, Options))


async def _status(engine: Engine, arguments: argparse.Namespace, folders: list[str]) -> int:
    await engine.catch_up(EAGER, wholly=True)
    status = await engine.explain(locate(arguments.why, folders, os.getcwd())) if arguments.why else engine.status()
    if arguments.json:
        print(json.dumps(wording.as_json(status)))
    else:
        print(wording.describe_file(status.file) if status.file else "\n".join(wording.describe(status)))
    print_notices(status.notices)
    return 0


def _show_step(message: str) -> None:
    if sys.stderr.isatty():
        print(printable(message), file=sys.stderr)
