"""Path and language filters."""

import re
from collections.abc import Collection, Sequence
from functools import cached_property, lru_cache
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from fc_lsp.files.globs import PathGlobs
from fc_lsp.files.locations import labels_of
from fc_lsp.index.segment import Segment
from fc_lsp.search.corpus import Corpus, joined

_WILDCARD = re.compile(r"[*?\[]")


class _Paths:
    """Folders, files and globs, relative to the workspace folder. A glob without a `/` matches at any depth."""

    def __init__(self, patterns: Sequence[str]) -> None:
        spelt = [pattern.strip().replace("\\", "/").removeprefix("./") for pattern in patterns]
        # Brackets are common in real names, such as `app/[id]`, so every pattern is also taken as it stands.
        self._names = {pattern.strip("/") for pattern in spelt}
        self._folders = tuple("" if name in ("", ".") else name + "/" for name in self._names)
        self._wild = [pattern for pattern in spelt if _WILDCARD.search(pattern)]

    @cached_property
    def _globs(self) -> PathGlobs:
        return PathGlobs(self._wild)

    def matching(self, paths: Sequence[str], label: str) -> NDArray[np.bool_]:
        """A pattern that starts with the folder's label also matches the paths as they are shown."""
        found = self._matching(paths)
        if label and (labelled := [name for name in self._names if f"{name}/".startswith(f"{label}/")]):
            found |= _Paths(labelled)._matching([f"{label}/{path}" for path in paths])
        return found

    def _matching(self, paths: Sequence[str]) -> NDArray[np.bool_]:
        names, folders = self._names, self._folders
        found = np.array([path.startswith(folders) or path in names for path in paths], bool)
        return found | np.array(list(map(self._globs.matches, paths)), bool) if self._wild else found


class Filter:
    """Every condition must hold. The masks are kept, since a live picker repeats its filter at each key."""

    def __init__(
        self,
        includes: Sequence[Sequence[str]],
        exclude: Sequence[str],
        languages: Sequence[Collection[str]],
        roots: Collection[str],
    ) -> None:
        self._labels = labels_of(roots)
        self._includes = [_Paths(patterns) for patterns in includes]
        self._exclude = _Paths(exclude) if exclude else None
        self._languages = set.intersection(*map(set, languages)) if languages else None
        self._masks: WeakKeyDictionary[Segment, NDArray[np.bool_]] = WeakKeyDictionary()

    @property
    def has_includes(self) -> bool:
        return bool(self._includes)

    @property
    def narrows(self) -> bool:
        return bool(self._includes) or self._exclude is not None or self._languages is not None

    def allows(self, root: str, paths: Sequence[str], languages: Sequence[str]) -> NDArray[np.bool_]:
        label = self._labels.get(root, "")
        allowed = np.ones(len(paths), bool)
        if self._languages is not None:
            allowed &= np.fromiter(map(self._languages.__contains__, languages), bool, len(languages))
        for include in self._includes:
            allowed &= include.matching(paths, label)
        return allowed & ~self._exclude.matching(paths, label) if self._exclude else allowed

    def mask(self, corpus: Corpus) -> NDArray[np.bool_]:
        """The live files that pass."""
        if not self.narrows:
            return corpus.live
        for each in corpus.segments:
            if each.segment not in self._masks:
                self._masks[each.segment] = self.allows(each.root, each.segment.paths, each.segment.languages)
        passing: NDArray[np.bool_] = joined([self._masks[each.segment] for each in corpus.segments])
        return passing & corpus.live


@lru_cache(maxsize=32)
def make_filter(
    includes: tuple[tuple[str, ...], ...],
    exclude: tuple[str, ...],
    languages: tuple[frozenset[str], ...],
    roots: tuple[str, ...],
) -> Filter:
    return Filter(includes, exclude, languages, roots)
