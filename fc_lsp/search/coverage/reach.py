"""Which files a search covers: the tiers that it needs, and the files of theirs that its content and filters keep."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from fc_lsp.index.roles import ON_REQUEST
from fc_lsp.index.segment import FileField
from fc_lsp.search.corpus import Corpus
from fc_lsp.search.exact.screen_texts import MAX_SCREEN_TEXT
from fc_lsp.search.filters import Filter
from fc_lsp.search.query.named_files import named_files
from fc_lsp.search.query.parsing import parse
from fc_lsp.types import CONTENTS, TIERS, AskedContent, Content, Tier
from fc_lsp.workspace.snapshot import Snapshot

# Templates are docs by their language, and catalogs and data are often config.
_TIERS_HOLDING: dict[Content, tuple[Tier, ...]] = {
    "code": ("program",),
    "docs": TIERS,
    "config": ("program", "translations", "data"),
    "data": ("data",),
}
# Up to this many data files are indexed for any quoted text. More wait for a text that is found nowhere else.
_FEW_DATA_FILES = 100
_QUOTE = re.compile('["“]')
_FOREIGN_LETTER = re.compile(r"[^\W\0-\x7f]")


@dataclass(frozen=True)
class Reach:
    wanted: Filter
    tiers: tuple[Tier, ...] = ("program",)
    contents: frozenset[Content] | None = None  # None for any.
    is_auto: bool = False  # Then docs, translations and data count only on request.
    hears_requests: bool = False  # Whoever gets the mask will pick the requested files out of it.

    def mask(self, corpus: Corpus) -> NDArray[np.bool_]:
        mask = self.wanted.mask(corpus)
        if self.contents is not None:
            kept = np.array([content in self.contents for content in CONTENTS])
            mask = mask & kept.take(corpus.files[:, FileField.CONTENT])
        elif self.is_auto and not self.hears_requests:
            mask = mask & ~corpus.having(ON_REQUEST)
        return mask

    def for_query(self, text: str, snapshots: Sequence[Snapshot]) -> "Reach":
        """With the tiers that hold what the query names or quotes."""
        if not self.is_auto:
            return self
        names = [name.rpartition("/")[2] for name in named_files(text)]
        tiers = {
            tier
            for name in names
            for each in snapshots
            for tier, held in each.inventory.deferred_names.items()
            if name in held
        }
        if _quotes(text):
            has_few = sum(len(snapshot.inventory.deferred.get("data", ())) for snapshot in snapshots) <= _FEW_DATA_FILES
            tiers.update(("docs", "data") if has_few else ("docs",))
        if _is_foreign(text):
            tiers.add("translations")
        return replace(self.including(tiers, snapshots), hears_requests=True)

    def including(self, tiers: Collection[Tier], snapshots: Sequence[Snapshot]) -> "Reach":
        """With those tiers too, as far as they have files."""
        present = {tier for tier in tiers if any(tier in snapshot.inventory.deferred for snapshot in snapshots)}
        return replace(self, tiers=tuple(tier for tier in TIERS if tier in present or tier in self.tiers))


def reach_of(content: AskedContent, by_language: Collection[Content], wanted: Filter) -> Reach:
    """`by_language` holds the content of each language that a filter names: `lang:markdown` means docs."""
    if content == "all":
        return Reach(wanted, TIERS)
    if content == "auto" and {"code", "config"}.issuperset(by_language):
        return Reach(wanted, is_auto=True)
    contents = (
        frozenset(by_language) if content == "auto" or (content == "code" and by_language) else frozenset([content])
    )
    tiers = tuple(tier for tier in TIERS if any(tier in _TIERS_HOLDING[each] for each in contents))
    return Reach(wanted, tiers, contents)


def asks_beyond_program(text: str) -> bool:
    """Whether `for_query` may add a tier, for which the folders must have been scanned."""
    return bool(named_files(text)) or _quotes(text) or _is_foreign(text)


def _quotes(text: str) -> bool:
    return _QUOTE.search(text) is not None and bool(parse(text).literals)


def _is_foreign(text: str) -> bool:
    return len(text) <= MAX_SCREEN_TEXT and _FOREIGN_LETTER.search(text) is not None
