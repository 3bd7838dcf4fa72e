"""The command line's grammar and help."""

import argparse
from typing import Any, NoReturn

_EXAMPLES = """examples:
  fc-lsp search "where are retries scheduled"
  fc-lsp search "Session.send lang:python -path:tests" ~/src/requests
  fc-lsp search '"connection reset"' --vimgrep
  fc-lsp search "where is a token refreshed" --budget 1500 ../service ../library
  fc-lsp uses Session.send
  fc-lsp outline src/app.py
  fc-lsp related src/app.py:120
  fc-lsp status --why src/generated.py

exit status: 0 with hits, 1 with none, 2 on an error"""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        from fc_lsp.text import printable

        super().error(printable(message))

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> tuple[Any, list[str]]:
        """Takes folders that follow an option too, which argparse leaves over."""
        arguments, rest = super().parse_known_args(args, namespace)
        if hasattr(arguments, "paths"):
            arguments.paths = [*arguments.paths, *(each for each in rest if not each.startswith("-"))]
            rest = [each for each in rest if each.startswith("-")]
        return arguments, rest


def make_parser(version: str) -> argparse.ArgumentParser:
    parser = _Parser(
        prog="fc-lsp",
        description="Find the code that does X. With no command, serve LSP on standard input and output.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"fc-lsp {version}")
    parser.add_argument("--stdio", action="store_true", help="serve LSP (the default)")
    # Language clients add this to the command line; `initialize` gives the same id.
    parser.add_argument("--clientProcessId", help=argparse.SUPPRESS)
    _add_remote_limits(parser, "")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    search = _command(commands, "search", "search one or more folders")
    search.add_argument(
        "query",
        metavar="QUERY",
        help='words, a symbol or a "literal", with any of: path:DIR -path:DIR lang:NAME in:docs. '
        "A dash reads it from standard input",
    )
    _add_search_options(search)
    search.add_argument(
        "--no-refine", dest="refine", action="store_false", help="answer sooner, without the refiner's better order"
    )
    mode = search.add_mutually_exclusive_group()
    mode.add_argument("--mode", help="local (the default), hybrid or remote")
    mode.add_argument(
        "--deep",
        dest="mode",
        action="store_const",
        const="hybrid",
        help="have a language model check and widen the hits",
    )
    _add_remote_limits(search, "own_")

    uses = _command(commands, "uses", "list every line that holds a name, and how it is used")
    uses.add_argument("name", metavar="NAME", help="a name, or Class.method")
    _add_search_options(uses, ranks=False)

    outline = _command(commands, "outline", "list a file's definitions, or a folder's files with their main ones")
    outline.add_argument("file", metavar="FILE", help="a file or a folder")
    _add_output_options(outline)

    related = _command(commands, "related", "find code like the code at a line")
    related.add_argument("place", metavar="FILE:LINE", help="a line, or a range as FILE:FIRST-LAST")
    _add_search_options(related)

    mcp = _command(commands, "mcp", "serve coding agents over MCP on standard input and output")
    _add_paths(mcp, "the client's roots, else this repository")
    _add_remote_limits(mcp, "own_")

    status = _command(commands, "status", "show what is indexed, what is not, and why")
    _add_path(status)
    status.add_argument("--why", metavar="FILE", help="explain one file")
    status.add_argument("--json", action="store_true", help="print the result of fc/status")

    remote = _command(commands, "remote", "give or take back consent to deep search in a folder")
    remote.add_argument("action", choices=("allow", "revoke", "status"))
    _add_path(remote)

    cache = _command(commands, "cache", "drop cached indexes").add_subparsers(dest="action", required=True)
    _add_path(_command(cache, "clear", "drop one folder's cache"))
    collect = _command(cache, "gc", "drop the indexes that are unused, outdated or over the size limit")
    collect.add_argument("--dry-run", action="store_true", help="only list them")

    _add_path(_command(commands, "doctor", "check the models, cache, watcher and credential"))

    setup = _command(commands, "setup", "add fc-lsp to an editor's configuration")
    setup.add_argument("editor", choices=("helix",))
    setup.add_argument("--write", action="store_true", help="replace the file, keeping a backup, rather than print it")
    return parser


def remote_limits(arguments: argparse.Namespace) -> tuple[bool, tuple[str, ...]]:
    """`--no-external` and `--deny`, from before the subcommand and after it."""
    return (
        arguments.no_external or getattr(arguments, "own_no_external", False),
        (*arguments.deny, *getattr(arguments, "own_deny", ())),
    )


def _command(commands: Any, name: str, summary: str) -> argparse.ArgumentParser:
    parser: argparse.ArgumentParser = commands.add_parser(
        name, help=summary, description=summary[0].upper() + summary[1:] + "."
    )
    return parser


def _add_path(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "path", metavar="PATH", nargs="?", help="the folder (default: this repository, else the current folder)"
    )


def _add_paths(parser: argparse.ArgumentParser, default: str = "this repository, else the current folder") -> None:
    parser.add_argument("paths", metavar="PATH", nargs="*", default=[], help=f"the folders (default: {default})")


def _add_search_options(parser: argparse.ArgumentParser, ranks: bool = True) -> None:
    _add_paths(parser)
    parser.add_argument("-n", "--limit", type=int, metavar="N", help=f"how many hits ({10 if ranks else 500})")
    parser.add_argument("--include", action="append", default=[], metavar="GLOB", help="only this folder or glob")
    parser.add_argument("--exclude", action="append", default=[], metavar="GLOB", help="not this folder or glob")
    parser.add_argument(
        "--language",
        "--languages",
        "--lang",
        dest="languages",
        action="append",
        default=[],
        metavar="NAME",
        help="only this language",
    )
    parser.add_argument(
        "--content", help=f"which files: auto, code, docs, config or all (default: {'auto' if ranks else 'all'})"
    )
    if ranks:
        parser.add_argument("--explain", action="store_true", help="show the parts of each score")
    _add_output_options(parser).add_argument("--vimgrep", action="store_true", help="print path:line:column:text")


def _add_output_options(parser: argparse.ArgumentParser) -> Any:
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--budget", type=int, metavar="TOKENS", help="print the most useful text that fits")
    output.add_argument("--json", action="store_true", help="print the result as the server sends it")
    return output


def _add_remote_limits(parser: argparse.ArgumentParser, prefix: str) -> None:
    """A subcommand needs names of its own, or its defaults would undo what was given before it."""
    parser.add_argument("--no-external", dest=prefix + "no_external", action="store_true", help="forbid deep search")
    parser.add_argument(
        "--deny",
        dest=prefix + "deny",
        action="append",
        default=[],
        metavar="GLOB",
        help="hide these files from deep search",
    )
