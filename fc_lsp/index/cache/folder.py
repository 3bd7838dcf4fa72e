"""The cache on disk. Every file carries a checksum and appears by one rename, so a reader gets it whole or not at all.

Each workspace has a folder, and in it a cache folder for each combination of index format and settings.
"""

import mmap
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated, Any, BinaryIO, NamedTuple, TypeVar

import msgspec
import numpy as np
import xxhash

from fc_lsp import storage
from fc_lsp.index.cache.locks import mark_in_use
from fc_lsp.index.cache.version import folder_name
from fc_lsp.index.segment import Segment
from fc_lsp.settings import Settings

_ALIGNMENT = 64
_ROOT_FILE = "root"
# A writer that holds the lock for longer has probably been stopped.
_LOCK_SECONDS = 3
# FC_LSP_CACHE_DIR may be a folder that holds other things too.
_WORKSPACE_NAME = re.compile("[0-9a-f]{32}")
# The standard mark of a cache. Backups skip it, and so does a scan if the cache lies in the workspace.
_CACHE_TAG = b"Signature: 8a477f597d28d172789f06886806bc55\n"

Value = TypeVar("Value")
_ArrayType = Annotated[str, msgspec.Meta(pattern=r"^[<>|][biufS][0-9]{1,3}$")]


class _SegmentHeader(msgspec.Struct):
    model: str
    paths: list[str]
    languages: list[str]
    arrays: dict[str, tuple[_ArrayType, tuple[int, ...], int]]  # Type, shape and offset.


def workspaces_dir() -> Path:
    return storage.cache_dir() / "workspaces"


def workspace_dir(root: str) -> Path:
    return workspaces_dir() / xxhash.xxh3_128_hexdigest(os.fsencode(os.path.normcase(root)))


class Index(NamedTuple):
    """A cache folder, as found on disk."""

    folder: Path
    root: str  # Empty if it is not known.
    last_used: float


def indexes() -> Iterator[Index]:
    for workspace in _subfolders(workspaces_dir()):
        if _WORKSPACE_NAME.fullmatch(workspace.name):
            root = ""
            with suppress(OSError), open(os.path.join(workspace, _ROOT_FILE), "rb") as file:
                root = os.fsdecode(file.read())
            for index in _subfolders(workspace):
                with suppress(OSError):
                    yield Index(Path(index), root, index.stat().st_mtime)


def _subfolders(folder: os.PathLike[str]) -> list[os.DirEntry[str]]:
    with suppress(OSError), os.scandir(folder) as entries:
        return [entry for entry in entries if entry.is_dir(follow_symlinks=False)]
    return []


class CacheFolder:
    def __init__(self, root: str, path: Path) -> None:
        self.root, self.path = root, path
        self._in_use: BinaryIO | None = None

    @classmethod
    def of(cls, root: str, settings: Settings) -> "CacheFolder":
        return cls(root, workspace_dir(root) / folder_name(settings))

    def open(self) -> None:
        """Make the folder if it is missing, and keep it from being evicted until `close`."""
        for name, content in (("CACHEDIR.TAG", _CACHE_TAG), (_ROOT_FILE, os.fsencode(self.root))):
            path = self.path.parent / name
            if not path.exists() or path.read_bytes() != content:
                with storage.replacing(path) as file:
                    file.write(content)
        storage.make_private_dir(self.path)
        mark = mark_in_use(self.path)
        self.close()
        self._in_use = mark
        os.utime(self.path)

    def close(self) -> None:
        if self._in_use:
            self._in_use.close()

    def siblings(self) -> list["CacheFolder"]:
        """The folders of other workspaces whose segments would fit this one, the most recently used first."""
        alike = [each for each in indexes() if each.folder.name == self.path.name and each.folder != self.path]
        return [CacheFolder(each.root, each.folder) for each in sorted(alike, key=lambda each: -each.last_used)]

    def checksum(self, name: str) -> bytes:
        """Tells cheaply whether a file that `write` made has changed. Empty if it is missing."""
        with suppress(OSError), open(self.path / name, "rb", buffering=0) as file:
            return file.read(8)
        return b""

    def read(self, name: str, shape: type[Value]) -> Value | None:
        """None if it is missing or damaged."""
        with suppress(OSError, ValueError, RecursionError, msgspec.DecodeError):
            data = (self.path / name).read_bytes()
            if xxhash.xxh3_64_digest(data[8:]) == data[:8]:
                return msgspec.msgpack.decode(data[8:], type=shape)
        return None

    def write(self, name: str, value: object) -> None:
        data = msgspec.msgpack.encode(value)
        with storage.replacing(self.path / name) as file:
            file.write(xxhash.xxh3_64_digest(data) + data)

    def read_segment(self, name: str) -> Segment | None:
        """None if it is missing or damaged."""
        if re.fullmatch(r"\w+\.segment", name) and _is_intact(self.path / name):
            with suppress(OSError, ValueError, TypeError, OverflowError, RecursionError, msgspec.DecodeError):
                return self.map_segment(name)
        return None

    def map_segment(self, name: str) -> Segment:
        with (self.path / name).open("rb") as file:
            mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        header_start = int.from_bytes(mapped[-8:], "little")
        header = msgspec.msgpack.decode(mapped[header_start:-8], type=_SegmentHeader)
        arrays: dict[str, Any] = {
            name: np.ndarray(shape, dtype, mapped, offset) for name, (dtype, shape, offset) in header.arrays.items()
        }
        return Segment(header.model, header.paths, list(map(sys.intern, header.languages)), **arrays)

    def write_segment(self, segment: Segment) -> str:
        """A segment is named by its checksum, so no file is ever replaced while another process has it mapped."""
        pieces: list[Any] = []
        header, offset = _SegmentHeader(segment.model, segment.paths, segment.languages, {}), 0
        for name, array in segment.arrays().items():
            header.arrays[name] = (array.dtype.str, array.shape, offset)
            pieces += (array.ravel().view(np.uint8).data, bytes(-array.nbytes % _ALIGNMENT))
            offset += array.nbytes + len(pieces[-1])
        pieces += (msgspec.msgpack.encode(header), offset.to_bytes(8, "little"))
        digest = xxhash.xxh3_128()
        for piece in pieces:
            digest.update(piece)
        path = self.path / f"{digest.hexdigest()}.segment"
        if not _is_intact(path):
            with storage.replacing(path) as file:
                file.writelines(pieces)
        return path.name

    def link_segment(self, name: str, origin: "CacheFolder") -> None:
        """Share another folder's file where the file system can. Either folder can then go without harm."""
        with suppress(OSError):
            os.link(origin.path / name, self.path / name)

    def holds(self, name: str) -> bool:
        return (self.path / name).exists()

    @contextmanager
    def writing(self) -> Iterator[bool]:
        """Writers take turns, so that none sweeps away what another is about to publish. Readers need no lock.

        Gives False if the turn did not come. Writing is safe all the same, but sweeping is not.
        """
        from filelock import FileLock, Timeout

        self.open()  # `cache clear` may have taken the folder away.
        lock = FileLock(self.path / "lock", timeout=_LOCK_SECONDS, mode=0o600)
        with suppress(Timeout):
            lock.acquire()
        try:
            yield lock.is_locked
        finally:
            lock.release()

    def sweep(self, segments_in_use: Iterable[str]) -> None:
        """Delete unused segments, and drafts that a killed writer left."""
        in_use = set(segments_in_use)
        for path in self.path.iterdir():
            if path.suffix in (".segment", ".tmp") and path.name not in in_use:
                with suppress(OSError):  # Windows keeps a file that another process has mapped.
                    path.unlink()


def _is_intact(segment: Path) -> bool:
    # Reading, unlike touching the map, leaves the pages out of this process's memory.
    digest, block = xxhash.xxh3_128(), memoryview(bytearray(1 << 19))
    with suppress(OSError), segment.open("rb", buffering=0) as file:
        while size := file.readinto(block):
            digest.update(block[:size])
        return digest.hexdigest() == segment.stem
    return False
