"""A workspace at one moment. Searches, the status and deep search read this, and never the writer's state."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from fc_lsp.embedding.model import Model
from fc_lsp.files.reasons import Reason
from fc_lsp.files.tree import Listing
from fc_lsp.files.watch.watcher import Health
from fc_lsp.index.live_segment import LiveSegment
from fc_lsp.types import CONTENTS, Content


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Nothing that it holds is changed after it is made, so any thread may keep it for as long as it likes."""

    root: str
    version: int = -1  # Differs between two snapshots if any file or buffer changed in between.
    segments: Mapping[Content, tuple[LiveSegment, ...]] = field(default_factory=dict)  # For the kinds in use.
    model: Model | None = None  # The one that files are being indexed with.
    listings: Mapping[str, Listing] = field(default_factory=dict)
    buffers: Mapping[str, bytes] = field(default_factory=dict)  # The text of each open document that counts.

    pending: int = 0  # Files waiting to be indexed.
    incomplete: frozenset[Content] = frozenset(CONTENTS)  # Kinds of content that a search would see only some of.
    is_in_long_build: bool = True  # The first scan, or a first build that is too large to wait for.
    skipped: Mapping[Reason, int] = field(default_factory=dict)

    failure: str = ""
    root_problem: str = ""
    cache_problem: str = ""
    watcher_health: Health = "off"
    watcher_problem: str = ""

    def paths(self) -> set[str]:
        """The files that the policy allows by name, of every kind of content, and the buffers that have no file."""
        return {folder + name for folder, listing in self.listings.items() for name in listing.files}.union(
            self.buffers
        )

    def repositories(self) -> list[str]:
        """The folders below the root that are repositories of their own."""
        return [folder[:-1] for folder, listing in self.listings.items() if folder and ".git" in listing.controls]

    def all_segments(self) -> Iterator[LiveSegment]:
        return (each for segments in self.segments.values() for each in segments)

    def find(self, path: str) -> tuple[Content, LiveSegment, int] | None:
        """Where a file is indexed: its kind of content, its segment and its row."""
        for content, segments in self.segments.items():
            for each in segments:
                if (row := each.row_of(path)) is not None:
                    return content, each, row
        return None
