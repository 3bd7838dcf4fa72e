"""The cache on disk. Every file carries a checksum and appears by one rename, so a reader gets it whole or not at all.

Each workspace has a folder, and in it a shelf for each combination of index format and settings.
"""

import mmap
import os
import re
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
import numpy as np
import xxhash

from fc_lsp import __version__, storage
from fc_lsp.index.segment import Segment
from fc_lsp.settings import Settings
from fc_lsp.syntax import semble_parts

# Raise this whenever the same file would be indexed or stored differently.
FORMAT = 9

_ALIGNMENT = 64
_ROOT_FILE = "root"
_UNUSED_SHELF_SECONDS = 30 * 24 * 3600
_LOCK_SECONDS = 20
_HASH = "[0-9a-f]" * 32
# The standard mark of a cache. Backups skip it, and so does a scan if the cache lies in the workspace.
_CACHE_TAG = b"Signature: 8a477f597d28d172789f06886806bc55\n"

Value = TypeVar("Value")
_ArrayType = Annotated[str, msgspec.Meta(pattern=r"^[<>|][biufS][0-9]{1,3}$")]


class _SegmentHeader(msgspec.Struct):
    model: str
    paths: list[str]
    languages: list[str]
    arrays: dict[str, tuple[_ArrayType, tuple[int, ...], int]]  # Type, shape and offset.


def _workspaces_dir() -> Path:
    return storage.cache_dir() / "workspaces"


def workspace_dir(root: str) -> Path:
    return _workspaces_dir() / xxhash.xxh3_128_hexdigest(os.fsencode(os.path.normcase(root)))


class Shelf:
    def __init__(self, root: str, settings: Settings) -> None:
        self._root = root
        inputs = (FORMAT, __version__, semble_parts.version(), sorted(settings.file_types.items()))
        limits = (settings.max_file_bytes, settings.max_line_length, settings.max_files)
        self.folder = workspace_dir(root) / xxhash.xxh3_64_hexdigest(repr((inputs, limits)).encode())

    def read(self, name: str, shape: type[Value]) -> Value | None:
        """None if it is missing or damaged."""
        with suppress(OSError, ValueError, RecursionError, msgspec.DecodeError):
            data = (self.folder / name).read_bytes()
            if xxhash.xxh3_64_digest(data[8:]) == data[:8]:
                with suppress(OSError):
                    os.utime(self.folder)
                return msgspec.msgpack.decode(data[8:], type=shape)
        return None

    def write(self, name: str, value: object) -> None:
        data = msgspec.msgpack.encode(value)
        with storage.replacing(self.folder / name) as file:
            file.write(xxhash.xxh3_64_digest(data) + data)

    def read_segment(self, name: str) -> Segment | None:
        """None if it is missing or damaged."""
        if re.fullmatch(r"\w+\.segment", name) and _is_intact(self.folder / name):
            with suppress(OSError, ValueError, TypeError, OverflowError, RecursionError, msgspec.DecodeError):
                return self.map_segment(name)
        return None

    def map_segment(self, name: str) -> Segment:
        with (self.folder / name).open("rb") as file:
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
        path = self.folder / f"{digest.hexdigest()}.segment"
        if not _is_intact(path):
            with storage.replacing(path) as file:
                file.writelines(pieces)
        return path.name

    def holds(self, name: str) -> bool:
        return (self.folder / name).exists()

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Writers take turns, so that none sweeps away what another is about to publish. Readers need no lock."""
        from filelock import FileLock

        storage.make_private_dir(self.folder)
        with FileLock(self.folder / "lock", timeout=_LOCK_SECONDS, mode=0o600):
            for name, content in (("CACHEDIR.TAG", _CACHE_TAG), (_ROOT_FILE, os.fsencode(self._root))):
                path = self.folder.parent / name
                if not path.exists() or path.read_bytes() != content:
                    with storage.replacing(path) as file:
                        file.write(content)
            yield

    def sweep(self, segments_in_use: Iterable[str]) -> None:
        """Delete unused segments, and drafts that a killed writer left."""
        in_use = set(segments_in_use)
        for path in self.folder.iterdir():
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


def size_of(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):
                total += os.lstat(os.path.join(parent, name)).st_size
    return total


def garbage() -> Iterator[tuple[Path, str]]:
    """The caches of vanished folders and the shelves that have long gone unused, each with a description."""
    # FC_LSP_CACHE_DIR may be a folder that holds other things too.
    for folder in sorted(_workspaces_dir().glob(_HASH + "/")):
        try:
            root = os.fsdecode((folder / _ROOT_FILE).read_bytes())
        except OSError:
            yield folder, "an unknown folder"
            continue
        if not os.path.isdir(root):
            yield folder, f"{root} (gone)"
            continue
        for shelf in folder.glob("*/"):
            if time.time() - shelf.stat().st_mtime > _UNUSED_SHELF_SECONDS:
                yield shelf, f"{root} (an index unused for 30 days)"


def drop(folder: Path) -> int:
    """Returns the bytes freed. A running server keeps what it has mapped, and writes it again when it next saves."""
    before = size_of(folder)
    shutil.rmtree(folder, ignore_errors=True)
    return max(0, before - size_of(folder))
