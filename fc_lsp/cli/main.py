"""The `fc-lsp` command. Each subcommand imports what it needs only once it is chosen, so that `--help` is instant."""

import argparse
import os
import sys
from collections.abc import Callable
from functools import partial

from fc_lsp import __version__
from fc_lsp.cli.arguments import make_parser, remote_limits
from fc_lsp.errors import UserError

ERROR = 2
_INTERRUPTED = 130


def main() -> None:
    arguments = make_parser(__version__).parse_args()
    # Products here are small, and BLAS threads would spin on the cores that the workers need.
    for variable in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ[variable] = "1"
    try:
        status = _run(arguments)
        sys.stdout.flush()
    except UserError as error:
        from fc_lsp.text import printable

        print(f"fc-lsp: {printable(str(error))}", file=sys.stderr)
        status = ERROR
    except BrokenPipeError:
        status = 0
    except OSError as error:
        print(f"fc-lsp: {error}", file=sys.stderr)
        status = ERROR
    except KeyboardInterrupt:
        status = _INTERRUPTED
    sys.stderr.flush()
    # A download or a scan may still be running, and there is nothing left to wait for.
    os._exit(status)


def _run(arguments: argparse.Namespace) -> int:
    if arguments.command in (None, "mcp"):
        return _serve(arguments)
    from fc_lsp.embedding.refiner.launch import start_worker_for
    from fc_lsp.processes import importing

    worker = start_worker_for(arguments.query) if getattr(arguments, "refine", False) else None
    with importing():
        from fc_lsp.cli import commands
    return commands.run(arguments, worker)


def _serve(arguments: argparse.Namespace) -> int:
    from fc_lsp.index.workers.launch import start_worker
    from fc_lsp.processes import importing

    if sys.stdin.isatty():
        protocol = "MCP" if arguments.command else "LSP"
        print(
            f"fc-lsp: serving {protocol} on standard input. To search from here, see `fc-lsp --help`.", file=sys.stderr
        )
    worker = start_worker()
    serve: Callable[..., None]
    with importing():
        from fc_lsp.index.memory import share_one_heap
        from fc_lsp.live_settings import LiveSettings

        if arguments.command:
            from fc_lsp.cli.commands import folder_of
            from fc_lsp.mcp import server

            serve = partial(server.serve, list(map(folder_of, arguments.paths)), folder_of(None))
        else:
            from fc_lsp.lsp.lazy_types import import_lsprotocol

            import_lsprotocol()
            from fc_lsp.lsp import server as lsp_server

            serve = lsp_server.serve
    share_one_heap()
    sys.setswitchinterval(0.001)
    no_external, deny = remote_limits(arguments)
    serve(LiveSettings(no_external=no_external, deny=deny), worker)
    return 0
