"""From the frames and paths of a query to files and lines, whatever folder the program ran in."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import takewhile
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fc_lsp.cancellation import checkpoint
from fc_lsp.index.roles import ASIDE, FileRole
from fc_lsp.search.corpus import Corpus
from fc_lsp.search.query.pasted.paste import Mention
from fc_lsp.search.sites.libraries import Library, library_of
from fc_lsp.search.sites.lines import Agreement, FrameFile

_MOST_MENTIONS, _MOST_SITES = 300, 60
_MOST_READ, _MOST_TIES = 12, 3
_SOURCES_OF = {"js": ("ts", "tsx", "jsx"), "mjs": ("mts", "ts"), "cjs": ("cts", "ts")}
_JVM = (".java", ".kt", ".kts", ".scala", ".groovy")
_CLASS_FILES = (".java", ".kt", ".scala", ".cs")
_IMPORT_ROOTS = frozenset({"src", "lib", "python", "include", "single_include", "lua"})
_UNSURE = 0.5


class Site(NamedTuple):
    """A place in the workspace that the query names."""

    file: int
    line: int | None  # From 0. None if only the file is named.
    distance: int  # How many other frames in the workspace are nearer to the failure. Paths without a line come last.
    certainty: float  # 1 unless several files fit as well, or little more than the file's name does.
    mention: Mention


class _Candidate(NamedTuple):
    file: int
    parts: list[str]  # Of its path in the workspace, in lower case.
    shared: int  # How many of them end the mention's path too.
    is_compiled: bool  # The mention names what this file is compiled to.


def resolve(corpus: Corpus, allowed: NDArray[np.bool_], mentions: Sequence[Mention]) -> list[Site]:
    """In the order of the mentions, so that the failing frame is first."""
    if not mentions:
        return []
    resolver = _Resolver(corpus)
    sites: dict[tuple[int, int | None], Site] = {}
    for mention in mentions[:_MOST_MENTIONS]:
        checkpoint()
        distance = next(reversed(sites.values())).distance + 1 if sites else 0
        # Filters come last, or a frame in a file that they leave out would land on its namesake.
        for file, line, certainty in resolver.places(mention):
            if allowed[file]:
                sites.setdefault((file, line), Site(file, line, distance, certainty, mention))
        if len(sites) >= _MOST_SITES:
            break
    return list(sites.values())


class _Resolver:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._named = cache(lambda name: list(corpus.files_ending_with(name)))
        self._file = cache(lambda file: FrameFile(corpus.file(file)))

    def places(self, mention: Mention) -> Iterator[tuple[int, int | None, float]]:
        parts = [part for part in mention.path.lower().split("/") if part.strip(".")]
        candidates = sorted(self._candidates(mention, parts), key=lambda each: -each.shared)
        if not candidates:
            return
        library = library_of(mention, parts)
        if not mention.function.name and sum(each.shared == candidates[0].shared for each in candidates) > _MOST_READ:
            return
        fitting = [
            (self._standing(mention, each), each, certainty)
            for each in self._worth_reading(mention, candidates)
            if (certainty := self._certainty(mention, parts, library, each, is_alone=len(candidates) == 1))
        ]
        top = max((standing for standing, _, _ in fitting), default=None)
        best = [(each, certainty) for standing, each, certainty in fitting if standing == top]
        for each, certainty in best if len(best) <= _MOST_TIES else ():
            line = self._file(each.file).line_of(mention, each.is_compiled) if mention.is_frame else None
            yield each.file, line, certainty / len(best)

    def _candidates(self, mention: Mention, parts: list[str]) -> Iterator[_Candidate]:
        if parts:
            stem, _, extension = parts[-1].rpartition(".")
            names = [parts[-1], *(f"{stem}.{source}" for source in _SOURCES_OF.get(extension, ()))]
        else:
            owner = mention.function.owner or mention.function.name
            names = [owner.removesuffix("Kt") + extension for extension in _CLASS_FILES]
        folders = mention.function.package.lower().split(".") if _is_known_by_package(mention) else parts[:-1]
        for name in names:
            for file in self._named(name):
                own = self._corpus.path(file).lower().split("/")
                shared = 1 + sum(1 for _ in takewhile(_is_same_folder, zip(own[-2::-1], folders[::-1], strict=False)))
                yield _Candidate(file, own, shared, bool(parts) and name != parts[-1])

    def _worth_reading(self, mention: Mention, candidates: list[_Candidate]) -> list[_Candidate]:
        """Of very many namesakes, those that define the function."""
        if len(candidates) > _MOST_READ:
            candidates = sorted(
                candidates, key=lambda each: (-each.shared, not self._file(each.file).definitions(mention.function))
            )
        return candidates[:_MOST_READ]

    def _standing(self, mention: Mention, candidate: _Candidate) -> tuple[int, ...]:
        corpus, file = self._corpus, candidate.file
        roles = corpus.roles.item(file)
        return (
            not (roles & FileRole.GENERATED and mention.path.endswith("js")),
            mention.path.endswith(corpus.location(file)),
            candidate.shared,
            self._file(file).agreement(mention),
            candidate.shared == len(candidate.parts),
            f"/{self._root_name(file)}/" in mention.path.lower(),
            not candidate.is_compiled,
            (mention.line or 0) <= corpus.file(file).last_code_line(),
            not roles & ASIDE,
        )

    def _certainty(
        self, mention: Mention, parts: list[str], library: Library | None, candidate: _Candidate, is_alone: bool
    ) -> float:
        """0 if the file merely has the same name."""
        file, shared = self._file(candidate.file), candidate.shared
        if _is_known_by_package(mention):
            return file.package == mention.function.package and bool(parts or file.definitions(mention.function))
        if mention.path.endswith(self._corpus.location(candidate.file)):
            return 1
        if library:
            return self._is_the_library(mention, library, candidate)
        agreement = file.agreement(mention)
        is_whole = shared in (len(parts), len(candidate.parts))
        if mention.is_link:
            return shared == len(candidate.parts)
        if is_whole and shared > 1:
            return _UNSURE if agreement == Agreement.ABSENT else 1
        if agreement == Agreement.ABSENT:
            return 0
        if is_whole:
            return 1 if len(parts) == 1 or agreement >= Agreement.MOVED else _UNSURE
        # The folders differ, as they do in a container or after a build. A relative path has no such excuse.
        is_relative = not re.match(r"[/~]|\w:|\.\.|\d+/", mention.path)
        has_folder = parts[-2] in candidate.parts and parts[-2] not in _IMPORT_ROOTS
        if shared == 1 and is_relative and not (candidate.is_compiled or has_folder):
            return 0
        if agreement >= Agreement.MOVED:
            return 1
        has_line = candidate.is_compiled or (mention.line or 0) < len(file.lines)
        return _UNSURE if has_line and (shared > 1 or (is_alone and not mention.function.name)) else 0

    def _is_the_library(self, mention: Mention, library: Library, candidate: _Candidate) -> bool:
        """Whether the workspace holds the source of an installed package, or a copy of it."""
        inner, root_name = len(library.inner), self._root_name(candidate.file)
        agreement = self._file(candidate.file).agreement(mention)
        if library.is_runtime or candidate.shared < inner:
            if candidate.shared < len(candidate.parts):
                return False
            # The workspace has the very folder that marks the runtime, or is itself the installed folder.
            is_inside = (
                candidate.shared > inner if library.is_runtime else library.inner[-candidate.shared - 1] == root_name
            )
            return is_inside and (agreement >= Agreement.MOVED or not mention.function.name)
        above = candidate.parts[:-inner]
        is_in_place = inner > 1 and agreement == Agreement.IN_PLACE
        if not library.name:
            is_importable = not above or above[-1] in _IMPORT_ROOTS
            return is_in_place or (is_importable and (inner > 1 or agreement != Agreement.ABSENT))
        if above:
            return above[-1] == library.name
        return is_in_place or library.name in (root_name, *re.split(r"[-_.]", root_name))

    def _root_name(self, file: int) -> str:
        return re.split(r"[/\\]", self._corpus.locate(file)[0].root.lower())[-1]


def _is_known_by_package(mention: Mention) -> bool:
    """The JVM prints a file's name without its folders, and some frames have no file at all."""
    return not mention.path or (mention.path.endswith(_JVM) and "/" not in mention.path and bool(mention.function.name))


def _is_same_folder(pair: tuple[str, str]) -> bool:
    """An unquoted path is read only back to its last space."""
    own, told = pair
    return own == told or own.endswith(f" {told}")
