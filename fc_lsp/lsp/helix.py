"""What a plugin would do for Helix, which can have none: choose the folder, and fit the rows to its picker."""

import os
from collections.abc import Sequence
from pathlib import Path

from fc_lsp.files import git
from fc_lsp.types import Hit, Kind

COMMANDS = {name: f":lsp-workspace-command {name}" for name in ("fc.allowRemote", "fc.reindex")}
# Helix cannot update a list, so it gets the refined order only if that comes this soon.
REFINING_SECONDS = 0.3

_BEFORE_NAME = 15  # The borders, the pointer and the kind.
_CONTAINER = 12
_SHORTEST_TITLE, _LONGEST_TITLE = 16, 48


def folder_for(folder: str) -> str:
    """Helix names the folder of a marker such as `go.mod`. Its user means the repository, up to any `.helix`."""
    top = git.repository_root(folder)
    if top is None or Path(top) == git.home() or git.ignores(top, folder):
        return folder
    return next(
        str(each) for each in (Path(folder), *Path(folder).parents) if str(each) == top or (each / ".helix").is_dir()
    )


def names(hits: Sequence[Hit]) -> list[str]:
    """Helix makes the column of names as wide as the longest, and cuts the ends off the paths after it."""
    room = _list_width() - _BEFORE_NAME
    spare = room - _CONTAINER - max((len(_shown_path(hit)) for hit in hits), default=0)
    if spare >= min(_SHORTEST_TITLE, max((len(hit.title) for hit in hits), default=0)):
        return [_title(hit, min(spare, _LONGEST_TITLE)) for hit in hits]
    # No title is short enough, so the end of the path stands beside it, and may push the other columns out.
    titles = ["[deep] " * (hit.source == "remote") + _title(hit, max(_SHORTEST_TITLE, room * 2 // 5)) for hit in hits]
    width = max(map(len, titles), default=0)
    return [
        f"{title:{width}} {_cut_start(hit.path, room - width - 1)}" for title, hit in zip(titles, hits, strict=True)
    ]


def _shown_path(hit: Hit) -> str:
    """Helix shows a path from its current folder, which the server cannot see but a shell leaves in `PWD`."""
    location = Path(hit.root, hit.path)
    here = os.path.realpath(os.environ.get("PWD", hit.root))
    return str(location.relative_to(here) if location.is_relative_to(here) else location)


def _list_width() -> int:
    """The picker takes nine tenths of the terminal, and gives half to the preview unless it is narrow."""
    try:
        with open("/dev/tty", "rb", buffering=0) as terminal:
            columns = os.get_terminal_size(terminal.fileno()).columns
    except OSError:
        columns = 160
    width = columns * 9 // 10
    return width // 2 if width > 72 else width


def _title(hit: Hit, room: int) -> str:
    """`Class.method` loses its class first."""
    title = hit.title if len(hit.title) <= room or hit.kind == Kind.FILE else hit.title.rpartition(".")[2]
    return title if len(title) <= room else title[: room - 1] + "…"


def _cut_start(path: str, room: int) -> str:
    return path if len(path) <= room else "…" + path[len(path) - max(1, room - 1) :]
