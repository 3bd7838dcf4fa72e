"""The ignored and linked folders that the `also_index` setting brings in for local search."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from fc_lsp.files.globs import PathGlobs
from fc_lsp.files.policy.secrets import is_secrets_path

_WILDCARD = re.compile(r"[*?\[]")


class Extras:
    """Paths are relative to the root. A folder's ends with `/`."""

    def __init__(self, root: str, patterns: Iterable[str]) -> None:
        self._root = Path(root)
        relative = [self._relative(pattern.strip().replace("\\", "/")) for pattern in patterns]
        self._globs = PathGlobs(relative)
        # The folders that the patterns spell out, such as `vendor/` for `vendor/acme-*`.
        self._spelt: set[str] = set()
        for pattern in relative:
            fixed = _WILDCARD.split(pattern.removeprefix("./").strip("/") + "/")[0]
            self._spelt.update(fixed[: slash.end()] for slash in re.finditer("/", fixed))

    def covers(self, path: str) -> bool:
        return self._globs.matches(path)

    def spells_out(self, folder: str) -> bool:
        return folder in self._spelt

    def follows(self, link: str) -> bool:
        """Only a link that is itself named, so no chain of links is endless, and only to a folder outside the root."""
        parent = link[: link.rfind("/", 0, -1) + 1]
        if not (self.spells_out(link) or (self.covers(link) and not (parent and self.covers(parent)))):
            return False
        target = Path(os.path.realpath(self._root / link))
        is_apart = not (target.is_relative_to(self._root) or self._root.is_relative_to(target))
        return is_apart and os.path.isdir(target) and not is_secrets_path(target.parts)

    def _relative(self, pattern: str) -> str:
        """An absolute path stands for one workspace folder only."""
        path = Path(os.path.expanduser(pattern))
        for above in path.parents if path.is_absolute() else ():
            if Path(os.path.realpath(above)) == self._root:
                return "/" + path.relative_to(above).as_posix()
        return pattern
