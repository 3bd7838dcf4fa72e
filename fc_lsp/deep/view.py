"""A workspace as deep search may see it."""

import os
from collections.abc import Hashable, Sequence
from functools import cached_property
from itertools import compress

import msgspec

from fc_lsp.deep import consent
from fc_lsp.files import git
from fc_lsp.files.languages import Languages
from fc_lsp.files.locations import UNTITLED
from fc_lsp.files.policy.sending import Sending
from fc_lsp.files.reading import read_source
from fc_lsp.index.live_segment import StaleError
from fc_lsp.search.cells import in_cell
from fc_lsp.search.corpus import Corpus
from fc_lsp.search.filters import Filter
from fc_lsp.search.hits import hit_of_lines, plain_hit
from fc_lsp.settings import Settings
from fc_lsp.syntax.notebooks import NOTEBOOK, without_outputs
from fc_lsp.types import Hit
from fc_lsp.workspace.snapshot import Snapshot


class View:
    """The workspace's files and unsaved buffers, less those that may not be sent."""

    def __init__(
        self,
        snapshot: Snapshot,
        user: Settings,
        languages: Languages,
        deny: tuple[str, ...],
        wanted: Filter,
        corpus: Corpus | None,
    ) -> None:
        self.root = snapshot.root
        self.version: Hashable = (snapshot.version, deny, wanted)
        self._snapshot, self._languages, self._wanted, self._corpus = snapshot, languages, wanted, corpus
        self._user, self._deny = user, deny

    @cached_property
    def _sending(self) -> Sending:
        is_home_allowed = consent.is_allowed(str(git.home()), self._user.remote)
        return Sending(self.root, self._languages, self._user, self._deny, is_home_allowed)

    @cached_property
    def repositories(self) -> Sequence[str]:
        return self._snapshot.inventory.repositories()

    @cached_property
    def _files(self) -> dict[str, str]:
        # Text with no file may belong to anything, so consent for this folder does not cover it.
        paths = sorted(path for path in self._snapshot.paths() if not path.startswith(UNTITLED))
        typed = {path: each for path in paths if (each := self._sending.language(path))}
        return dict(compress(typed.items(), self._wanted.allows(self.root, list(typed), list(typed.values())).tolist()))

    def paths(self) -> Sequence[str]:
        return list(self._files)

    def read(self, path: str) -> bytes | None:
        text = self._file_text(path)
        return text and without_outputs(text, self._files[path])

    def _file_text(self, path: str) -> bytes | None:
        language = self._files.get(path)
        if language is None:
            return None
        text = self._snapshot.buffers.get(path)
        if text is None:
            location = os.path.join(self.root, *path.split("/"))
            # A folder on the way may have become a link since it was listed.
            if os.path.realpath(folder := os.path.dirname(location)) != folder:
                return None
            text = read_source(location, self._sending.limits.max_file_bytes).text
        return text if self._sending.allows_text(path, text, language) else None

    def hit(self, path: str, start_line: int, end_line: int) -> Hit | None:
        lines = (self.read(path) or b"").decode().removesuffix("\n").split("\n")
        if not 1 <= start_line <= end_line <= len(lines) or lines == [""]:
            return None
        hit = plain_hit(self.root, path, start_line - 1, lines[start_line - 1 : end_line])
        try:
            if self._corpus and (file := self._corpus.find(self.root, path)) is not None:
                titled = hit_of_lines(self._corpus, file, start_line - 1, end_line - 1)
                hit = titled if titled and titled.preview == hit.preview else hit
        except StaleError:
            pass
        hit = msgspec.structs.replace(hit, source="remote")
        return in_cell(hit, self._file_text(path) or b"") if self._files[path] == NOTEBOOK else hit
