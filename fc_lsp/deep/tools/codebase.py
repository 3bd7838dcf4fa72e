"""The virtual root `/codebase`: all that the service can see, and the guard on every path that it names."""

import os
import re
import threading
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from fc_lsp import text
from fc_lsp.deep.masking.mask import masked
from fc_lsp.deep.masking.shapes import shaped_secrets
from fc_lsp.deep.tools.budget import Budget
from fc_lsp.files.reading import digest_of
from fc_lsp.types import Hit, WorkspaceView

ROOT = "/codebase"

_MAX_KEPT_BYTES = 64 << 20
# Follows `/` in sort order, so `folder + _AFTER_SLASH` bounds everything below a folder.
_AFTER_SLASH = "0"
_MAX_REMEMBERED_FILES = 250_000

# Masking takes longer than reading, and most files are the same in the next search.
_without_secrets: set[int] = set()


class Share(NamedTuple):
    """A workspace folder, with the consent for it and for the folders below it, as `consent.boundaries` gives it."""

    view: WorkspaceView
    consent: Mapping[str, bool]


class Entry(NamedTuple):
    """A file or folder that passed the guard. Only `Codebase` makes one."""

    path: str
    is_folder: bool

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]


class Span(NamedTuple):
    """Lines of a file under `/codebase`, 1-based and inclusive, not yet checked."""

    path: str
    start: int
    end: int

    def overlaps(self, other: "Span") -> bool:
        return self.path == other.path and self.start <= other.end and other.start <= self.end


class Codebase:
    """A path is looked up in the list of visible files and never on disk, so no spelling leads anywhere else."""

    def __init__(self, shares: Sequence[Share], budget: Budget) -> None:
        self.budget = budget
        self.root = Entry(ROOT, is_folder=True)
        self._mounts = _mount_points([share.view.root for share in shares])
        self._real_roots = _real_root_patterns(self._mounts)
        self._sources: dict[str, tuple[WorkspaceView, str]] = {}
        self._kept: dict[str, bytes | None] = {}
        self._kept_bytes = 0
        self._reading = threading.Lock()
        for view, consent in shares:
            mount = self._mounts[view.root]
            for path in _without_secret_names(view.paths()):
                if _can_be_named(path) and _has_consent(consent, path):
                    self._sources[f"{mount}/{path}"] = view, path
        self._paths = sorted(self._sources)

    def locate(self, spelt: str) -> Entry | None:
        relative = spelt.removeprefix("./")
        path = spelt if spelt.startswith("/") else ROOT if relative == "." else f"{ROOT}/{relative}"
        if path in self._sources:
            return Entry(path, is_folder=False)
        folder = path.removesuffix("/")
        start, end = self._bounds(folder)
        return Entry(folder, is_folder=True) if start < end and f"{folder}/".startswith(f"{ROOT}/") else None

    def entry_of(self, hit: Hit) -> Entry | None:
        return self.entry_at(hit.root, hit.path)

    def entry_at(self, root: str, path: str) -> Entry | None:
        return self.locate(self.virtual_path(root, path)) if root in self._mounts else None

    def virtual_path(self, root: str, path: str) -> str:
        return f"{self._mounts[root]}/{path}"

    def origins(self, entry: Entry) -> list[tuple[str, str]]:
        """The workspace folder that holds it, and its path there. The root may stand for several."""
        mounts = self._mounts.items()
        return [
            (root, entry.path[len(mount) + 1 :])
            for root, mount in mounts
            if entry == self.root or f"{entry.path}/".startswith(f"{mount}/")
        ]

    def files(self, entry: Entry) -> list[Entry]:
        """The file itself, or all below a folder. `read` may still refuse one for its content."""
        if not entry.is_folder:
            return [entry]
        start, end = self._bounds(entry.path)
        return [Entry(path, False) for path in self._paths[start:end]]

    def children(self, folder: Entry) -> Iterator[Entry]:
        index, end = self._bounds(folder.path)
        while index < end:
            path = self._paths[index]
            slash = path.find("/", len(folder.path) + 1)
            child = Entry(path, is_folder=False) if slash < 0 else Entry(path[:slash], is_folder=True)
            yield child
            index = self._bounds(child.path)[1] if child.is_folder else index + 1

    def is_listed(self, entry: Entry) -> bool:
        """Listings leave out a file that the policy refuses for its content."""
        return entry.is_folder or self.read(entry) is not None

    def read(self, file: Entry, *, is_charged: bool = True) -> bytes | None:
        """The only way to a file's text, so every tool and hint sees it masked and no pattern can test a guess."""
        (self.budget.check if is_charged else self.budget.check_running)()
        with self._reading:
            if file.path in self._kept:
                return self._kept[file.path]
            view, path = self._sources[file.path]
            content = view.read(path)
            size = len(content or b"")
            self.budget.files -= is_charged
            self.budget.bytes_read -= size * is_charged
            content = content and self._replace_real_roots(_masked_file(content, path))
            if self._kept_bytes + size <= _MAX_KEPT_BYTES:
                self._kept[file.path] = content
                self._kept_bytes += size
            return content

    def lines(self, file: Entry) -> list[str] | None:
        content = self.read(file)
        return None if content is None else content.decode(errors="replace").removesuffix("\n").split("\n")

    def hit(self, span: Span) -> Hit | None:
        """Those lines as they are now, if the guard passes the path and all of them exist."""
        entry = self.locate(span.path)
        if entry is None or entry.is_folder or not 1 <= span.start <= span.end:
            return None
        view, path = self._sources[entry.path]
        return view.hit(path, span.start, span.end)

    def outgoing(self, query: str) -> str:
        """The query as it may be sent."""
        return self.without_real_roots(masked(text.with_lf(text.well_formed(query)).encode()).decode(errors="replace"))

    def without_real_roots(self, message: str) -> str:
        return self._replace_real_roots(text.well_formed(message).encode()).decode(errors="replace")

    def _replace_real_roots(self, content: bytes) -> bytes:
        for spelling, pattern, mount in self._real_roots:
            if spelling in content:
                content = pattern.sub(mount, content)
        return content

    def _bounds(self, folder: str) -> tuple[int, int]:
        return bisect_left(self._paths, f"{folder}/"), bisect_left(self._paths, folder + _AFTER_SLASH)


def _mount_points(roots: Sequence[str]) -> dict[str, str]:
    """One folder is the virtual root. Several each stand below it under their own name."""
    if len(roots) == 1:
        return {roots[0]: ROOT}
    mounts: dict[str, str] = {}
    for root in roots:
        mount = f"{ROOT}/" + (re.sub(r"[^\w-]+", "_", os.path.basename(root)) or "_")
        while mount in mounts.values():
            mount += "_"
        mounts[root] = mount
    return mounts


def _real_root_patterns(mounts: Mapping[str, str]) -> list[tuple[bytes, re.Pattern[bytes], bytes]]:
    patterns = []
    for root in sorted(mounts, key=len, reverse=True):
        portable = root.replace("\\", "/")
        for spelling in dict.fromkeys((root, portable, root.replace("\\", "\\\\"))):
            literal = text.well_formed(spelling).encode()
            pattern = re.escape(literal)
            if portable.count("/") < 2:
                # A root as short as `/app` is also part of `./app` and `/application`.
                pattern = rb"(?<![\w.])%s(?![\w-])" % pattern
            if portable.strip("/"):
                patterns.append((literal, re.compile(pattern), mounts[root].encode()))
    return patterns


def _masked_file(content: bytes, path: str) -> bytes:
    key = hash((path, digest_of(content)))
    if key in _without_secrets:
        return content
    result = masked(content, path)
    if result == content:
        if len(_without_secrets) >= _MAX_REMEMBERED_FILES:
            _without_secrets.clear()
        _without_secrets.add(key)
    return result


def _without_secret_names(paths: Sequence[str]) -> Sequence[str]:
    """A name cannot be masked, since the model must be able to repeat it."""
    listing = text.well_formed("\0".join(paths)).encode()
    tainted, index, counted_to = set(), 0, 0
    for start, _ in sorted(shaped_secrets(listing)):
        index += listing.count(b"\0", counted_to, start)
        counted_to = start
        tainted.add(index)
    return [path for index, path in enumerate(paths) if index not in tainted]


def _can_be_named(path: str) -> bool:
    """Results are lines of text, in which such a name could pass for another."""
    return "\\" not in path and (path.isprintable() or text.printable(path) == path)


def _has_consent(consent: Mapping[str, bool], path: str) -> bool:
    folder = path if len(consent) > 1 else ""
    while folder not in consent:
        folder = folder.rpartition("/")[0]
    return consent[folder]
