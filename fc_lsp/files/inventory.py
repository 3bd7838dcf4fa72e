"""Which files a workspace has, and which of them wait or are left out."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

from fc_lsp.files.reasons import Reason
from fc_lsp.files.tiers import PROGRAM_ONLY
from fc_lsp.files.tree import Listing
from fc_lsp.types import Tier


@dataclass(frozen=True, eq=False)
class Inventory:
    """Never changed. An edit leaves it as it is, so what has been worked out here serves many snapshots."""

    listings: Mapping[str, Listing] = field(default_factory=dict)
    refused: Mapping[Tier, Mapping[str, Reason]] = field(default_factory=dict)  # The files left out for their text.

    def updated(self, listings: Mapping[str, Listing], refused: Mapping[Tier, Mapping[str, Reason]]) -> "Inventory":
        """Itself, unless one of the mappings has been replaced."""
        is_same = listings is self.listings and all(each is self.refused.get(tier) for tier, each in refused.items())
        return self if is_same else Inventory(listings, refused)

    @cached_property
    def languages(self) -> dict[str, str]:
        """For each file on disk that the policy allows by name."""
        return {
            folder + name: language
            for folder, listing in self.listings.items()
            for name, language in listing.files.items()
        }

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
