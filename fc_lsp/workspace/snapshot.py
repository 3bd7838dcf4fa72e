"""A workspace at one moment. Searches, the status and deep search read this, and never the writer's state."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from fc_lsp.embedding.model import Model
from fc_lsp.files.inventory import Inventory
from fc_lsp.files.reasons import Reason
from fc_lsp.files.watch.watcher import Health
from fc_lsp.index.live_segment import LiveSegment
from fc_lsp.types import TIERS, Tier


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Nothing that it holds is changed after it is made, so any thread may keep it for as long as it likes."""

    root: str
    version: int = -1  # Differs between two snapshots if any file or buffer changed in between.
    segments: Mapping[Tier, tuple[LiveSegment, ...]] = field(default_factory=dict)  # For the tiers in use.
    model: Model | None = None  # The one that files are being indexed with.
    inventory: Inventory = field(default_factory=Inventory)
    buffers: Mapping[str, bytes] = field(default_factory=dict)  # The text of each open document that counts.

    pending: int = 0  # Files waiting to be indexed.
    incomplete: frozenset[Tier] = frozenset(TIERS)  # Tiers that a search would see only some of.
    is_in_long_build: bool = True  # The first scan, or a first build that is too large to wait for.
    skipped: Mapping[Reason, int] = field(default_factory=dict)

    failure: str = ""
    root_problem: str = ""
    cache_problem: str = ""
    watcher_health: Health = "off"
    watcher_problem: str = ""

    def paths(self) -> set[str]:
        """The files that the policy allows by name, of every tier, and the buffers that have no file."""
        return {*self.inventory.languages, *self.buffers}

    def all_segments(self) -> Iterator[LiveSegment]:
        return (each for segments in self.segments.values() for each in segments)

    def find(self, path: str) -> tuple[Tier, LiveSegment, int] | None:
        """Where a file is indexed: its tier, its segment and its row."""
        for tier, segments in self.segments.items():
            for each in segments:
                if (row := each.row_of(path)) is not None:
                    return tier, each, row
        return None
