"""The cache on disk. Every file carries a checksum and appears by one rename, so a reader gets it whole or not at all.

Each workspace has a folder, and in it a cache folder for each combination of index format and settings.
"""

import mmap
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
import numpy as np
import xxhash

from fc_lsp import storage
from fc_lsp.index.cache.version import folder_name
from fc_lsp.index.segment import Segment
from fc_lsp.settings import Settings

_ALIGNMENT = 64
ROOT_FILE = "root"
_LOCK_SECONDS = 20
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


class CacheFolder:
    def __init__(self, root: str, settings: Settings) -> None:
        self.root = root
        self.path = workspace_dir(root) / folder_name(settings)

    def read(self, name: str, shape: type[Value]) -> Value | None:
        """None if it is missing or damaged."""
        with suppress(OSError, ValueError, RecursionError, msgspec.DecodeError):
            data = (self.path / name).read_bytes()
            if xxhash.xxh3_64_digest(data[8:]) == data[:8]:
                with suppress(OSError):
                    os.utime(self.path)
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
        return Segment(header.model, header.paths, header.languages, **arrays)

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

    def holds(self, name: str) -> bool:
        return (self.path / name).exists()

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Writers take turns, so that none sweeps away what another is about to publish. Readers need no lock."""
        from filelock import FileLock

        storage.make_private_dir(self.path)
        with FileLock(self.path / "lock", timeout=_LOCK_SECONDS, mode=0o600):
            for name, content in (("CACHEDIR.TAG", _CACHE_TAG), (ROOT_FILE, os.fsencode(self.root))):
                path = self.path.parent / name
                if not path.exists() or path.read_bytes() != content:
                    with storage.replacing(path) as file:
                        file.write(content)
            yield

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
