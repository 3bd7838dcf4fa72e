"""A bounded look into the files that a search did not cover, to tell which one holds what it missed."""

import os
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from fc_lsp.cancellation import checkpoint
from fc_lsp.files.policy.rules import TOOL_FOLDERS
from fc_lsp.files.policy.secrets import is_key_file, is_key_text, is_secrets_folder
from fc_lsp.files.policy.text import has_nul
from fc_lsp.files.reading import read_source
from fc_lsp.files.reasons import Reason
from fc_lsp.types import Tier
from fc_lsp.workspace.snapshot import Snapshot

# Files and bytes, for a search that waits and for one key of a live picker.
_THOROUGH, _QUICK = (3000, 50_000_000), (50, 500_000)
# The likeliest first. Secrets, links and the folders of tools are never read.
_READABLE = (
    Reason.TOO_LARGE,
    Reason.MINIFIED,
    Reason.LOCK_FILE,
    Reason.EXCLUDED,
    Reason.IGNORED,
    Reason.TOO_MANY,
    Reason.WORKTREE,
)


class Unindexed(NamedTuple):
    """A file, or a folder that was left out whole."""

    root: str
    path: str
    reason: Reason | None = None
    tier: Tier | None = None
    is_source: bool = False


def waiting(snapshots: Sequence[Snapshot], tiers: Iterable[Tier]) -> Iterator[Unindexed]:
    for tier in tiers:
        for snapshot in snapshots:
            yield from (Unindexed(snapshot.root, path, tier=tier) for path in snapshot.inventory.deferred.get(tier, ()))


def left_out(snapshots: Sequence[Snapshot], *only: Reason) -> Iterator[Unindexed]:
    for reason in only or _READABLE:
        for snapshot in snapshots:
            for path in snapshot.inventory.left_out.get(reason, ()) if snapshot.skipped.get(reason) else ():
                folder, slash, name = path.rpartition("/")
                listing = snapshot.inventory.listings.get(folder + slash)
                is_source = listing is not None and name in listing.files and name not in listing.tiers
                yield Unindexed(snapshot.root, path, reason, is_source=is_source)


def first_holding(entries: Iterable[Unindexed], needles: Iterable[str], is_thorough: bool) -> Unindexed | None:
    """The first file that holds all the needles, in any case of their ASCII letters."""
    most_files, bytes_left = _THOROUGH if is_thorough else _QUICK
    wanted = [needle.encode().lower() for needle in needles]
    for entry in islice(_files(islice(entries, most_files)), most_files):
        checkpoint()
        text = read_source(os.path.join(entry.root, entry.path), bytes_left).text
        bytes_left -= len(text)
        holds_all = all(map(text.lower().__contains__, wanted))
        if holds_all and not has_nul(text) and not is_key_text(entry.path, text, is_code=False):
            return entry
    return None


def _files(entries: Iterable[Unindexed]) -> Iterator[Unindexed]:
    """Breadth first, so that one huge folder does not use up the budget. Folders count towards it too."""
    pending = deque(entries)
    while pending:
        entry = pending.popleft()
        location, name = os.path.join(entry.root, entry.path), entry.path.rpartition("/")[2]
        if is_key_file(entry.path) or is_secrets_folder(name) or name in TOOL_FOLDERS:
            continue
        yield entry
        if entry.reason and len(pending) < _THOROUGH[0] and not os.path.islink(location):
            with suppress(OSError), os.scandir(location) as found:
                names = sorted(each.name for each in islice(found, _THOROUGH[0]))
                pending += (entry._replace(path=f"{entry.path}/{each}") for each in names)
