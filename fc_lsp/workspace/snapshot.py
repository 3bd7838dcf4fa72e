"""A workspace at one moment. Searches, the status and deep search read this, and never the writer's state."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

from fc_lsp.embedding.model import Model
from fc_lsp.files.reasons import Reason
from fc_lsp.files.tiers import PROGRAM_ONLY
from fc_lsp.files.tree import Listing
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
    listings: Mapping[str, Listing] = field(default_factory=dict)
    buffers: Mapping[str, bytes] = field(default_factory=dict)  # The text of each open document that counts.

    pending: int = 0  # Files waiting to be indexed.
    incomplete: frozenset[Tier] = frozenset(TIERS)  # tier that a search would see only some of.
    is_in_long_build: bool = True  # The first scan, or a first build that is too large to wait for.
    skipped: Mapping[Reason, int] = field(default_factory=dict)
    refused: Mapping[Tier, Mapping[str, Reason]] = field(default_factory=dict)  # The files left out for their text.

    failure: str = ""
    root_problem: str = ""
    cache_problem: str = ""
    watcher_health: Health = "off"
    watcher_problem: str = ""

    @cached_property
    def languages(self) -> dict[str, str]:
        """For each file on disk that the policy allows by name."""
        return {
            folder + name: language
            for folder, listing in self.listings.items()
            for name, language in listing.files.items()
        }

    def paths(self) -> set[str]:
        """The files that the policy allows by name, of every tier, and the buffers that have no file."""
        return {folder + name for folder, listing in self.listings.items() for name in listing.files}.union(
            self.buffers
        )

    @cached_property
    def deferred(self) -> dict[Tier, dict[str, str]]:
        """For each tier that waits for its first use and has files, their paths and languages, in order."""
        passed_on = self.refused.get("program", {})
        found: dict[Tier, dict[str, str]] = {}
        for folder, listing in sorted(self.listings.items()):
            for name, tiers in sorted(listing.tiers.items()):
                if tiers[0] != "program" or passed_on.get(folder + name) is Reason.OTHER_TIER:
                    found.setdefault(tiers[-1], {})[folder + name] = listing.files[name]
        return found

    @cached_property
    def deferred_names(self) -> dict[Tier, set[str]]:
        """The names of those files, in lower case."""
        return {tier: {path.rpartition("/")[2].lower() for path in files} for tier, files in self.deferred.items()}

    @cached_property
    def left_out(self) -> dict[Reason, list[str]]:
        """The files and folders that are not indexed, in an order that does not depend on when they came."""
        found: dict[Reason, list[str]] = {}
        for folder, listing in self.listings.items():
            if listing.refusal:
                found.setdefault(listing.refusal, []).append(folder[:-1])
            for name, reason in listing.skipped.items():
                found.setdefault(reason, []).append(folder + name)
        for refused in self.refused.values():
            for path, reason in refused.items():
                found.setdefault(reason, []).append(path)
        return {reason: sorted(paths) for reason, paths in found.items()}

    def left_out_as(self, ending: str) -> tuple[str, Reason] | None:
        """A file that is not indexed and whose path is that, or ends in it after a `/`."""
        name = ending.rpartition("/")[2]
        by_name = (
            (folder + name, each.skipped[name]) for folder, each in self.listings.items() if name in each.skipped
        )
        by_text = (item for refused in self.refused.values() for item in refused.items())
        found = (item for item in chain(by_name, by_text) if item[0].endswith(ending) and item[1] != Reason.OTHER_TIER)
        return min((item for item in found if f"/{item[0]}".endswith(f"/{ending}")), default=None)

    def tiers_of(self, path: str) -> tuple[Tier, ...]:
        """The tiers that may hold a file. One that is not listed counts as part of the program."""
        folder, slash, name = path.rpartition("/")
        listing = self.listings.get(folder + slash)
        return listing.tiers.get(name, PROGRAM_ONLY) if listing else PROGRAM_ONLY

    def repositories(self) -> list[str]:
        """The folders below the root that are repositories of their own."""
        return [folder[:-1] for folder, listing in self.listings.items() if folder and ".git" in listing.controls]

    def all_segments(self) -> Iterator[LiveSegment]:
        return (each for segments in self.segments.values() for each in segments)

    def find(self, path: str) -> tuple[Tier, LiveSegment, int] | None:
        """Where a file is indexed: its tier, its segment and its row."""
        for tier, segments in self.segments.items():
            for each in segments:
                if (row := each.row_of(path)) is not None:
                    return tier, each, row
        return None
