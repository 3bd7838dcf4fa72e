"""Runs the chosen subcommand."""

import argparse
import io
import os
import shlex
import sys

from fc_lsp.cli.arguments import remote_limits
from fc_lsp.errors import UserError
from fc_lsp.files.git import home, repository_root
from fc_lsp.files.locations import locate, require_folder, root_of
from fc_lsp.processes import Worker, importing
from fc_lsp.settings import Settings, load_settings, narrow_remote, require_valid
from fc_lsp.text import decode, printable

_MOST_BYTES_PER_CHARACTER = 4


def run(arguments: argparse.Namespace, refiner_worker: Worker | None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    if arguments.command == "setup":
        from fc_lsp.cli import helix

        return helix.run(arguments.write)
    if arguments.command == "cache":
        return _cache(arguments)
    if arguments.command == "doctor":
        from fc_lsp.cli import doctor

        return doctor.run(folder_of(arguments.path))
    if arguments.command == "remote":
        from fc_lsp.cli import remote

        # Taking consent back must work whatever state the settings are in.
        settings = load_settings()[0] if arguments.action == "revoke" else _settings(arguments)
        return remote.run(arguments.action, folder_of(arguments.path), settings)
    return _search(arguments, refiner_worker)


def _search(arguments: argparse.Namespace, refiner_worker: Worker | None) -> int:
    """The refiner is started before the engine is imported, so that its worker loads the model meanwhile."""
    with importing():
        from fc_lsp.embedding.refiner.client import Refiner
    folders, settings = _searched_folders(arguments), _settings(arguments)
    refiner = Refiner(warm=refiner_worker)
    if arguments.command == "status" or getattr(arguments, "refine", False):
        refiner.start()
    if arguments.command == "search" and arguments.query == "-":
        arguments.query = _read_query(settings.max_query_length)
    with importing():
        from fc_lsp.cli import searching
    return searching.run(arguments, folders, settings, refiner)


def _read_query(most_characters: int) -> str:
    """Reads no more than it takes to tell that the query is too long."""
    if sys.stdin is None:
        raise UserError("Standard input is closed, so there is no query to read.")
    if sys.stdin.isatty():
        print(f"Paste the query, then press {'Ctrl+Z and Enter' if os.name == 'nt' else 'Ctrl+D'}.", file=sys.stderr)
    return decode(sys.stdin.buffer.read(_MOST_BYTES_PER_CHARACTER * (most_characters + 2)))


def _refuse_unquoted_query(query: str, paths: list[str]) -> None:
    """`search login limit` takes `limit` for a folder."""
    words = [path for path in paths if not os.path.lexists(path)]
    if words and query != "-" and not os.path.dirname(words[0]):
        meant = shlex.quote(" ".join([query, *words]))
        raise UserError(
            f"There is no folder {words[0]}. To search for several words, quote them: fc-lsp search {meant}"
        )


def _searched_folders(arguments: argparse.Namespace) -> list[str]:
    """An outline's folder follows from its file, which is made absolute here."""
    if arguments.command == "status":
        return [folder_of(arguments.path)]
    if arguments.command == "search":
        _refuse_unquoted_query(arguments.query, arguments.paths)
    if arguments.command != "outline":
        return [folder_of(path) for path in arguments.paths or [None]]
    usual = folder_of(None)
    location = os.path.realpath(locate(arguments.file, [usual], os.getcwd()))
    if not os.path.exists(location):
        raise UserError(f"There is no file or folder {arguments.file}.")
    arguments.file = location
    folder = location if os.path.isdir(location) else os.path.dirname(location)
    # Outside a repository, the current folder may be too wide to index.
    is_usable = root_of(location, [usual]) and usual not in (os.path.expanduser("~"), os.path.dirname(usual))
    return [repository_root(folder) or (usual if is_usable else folder)]


def folder_of(path: str | None) -> str:
    if path is not None:
        return require_folder(path)
    top = repository_root(os.getcwd())
    # A repository in the home folder holds dotfiles, and is no project.
    return top if top and top != str(home()) else os.getcwd()


def _settings(arguments: argparse.Namespace) -> Settings:
    no_external, deny = remote_limits(arguments)
    return narrow_remote(require_valid(load_settings()), no_external=no_external, deny=deny)


def _cache(arguments: argparse.Namespace) -> int:
    from fc_lsp.index.cache import cleanup

    if arguments.action == "clear":
        root = os.path.realpath(arguments.path or folder_of(None))
        print(f"Dropped the cache of {printable(root)} ({cleanup.clear(root) / 1e6:.1f} MB).")
        return 0
    garbage = list(cleanup.garbage(load_settings()[0].max_cache_bytes))
    for folder, description, size in garbage:
        if not arguments.dry_run:
            cleanup.drop(folder)
        verb = "Would drop" if arguments.dry_run else "Dropped"
        print(f"{verb} the cache of {printable(description)}: {size / 1e6:.1f} MB")
    if not garbage:
        print("Nothing to drop.")
    return 0
