"""A Model2Vec model. A workspace uses few of its vectors, so they are read from its file as they are needed."""

import io
import json
import threading
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import xxhash
from numpy.typing import NDArray

_DTYPES = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "I8": "i1", "I32": "<i4", "I64": "<i8"}
MODEL_FILES = tuple(
    folder + name for folder in ("", "0_StaticEmbedding/") for name in ("model.safetensors", "tokenizer.json")
)
# Vectors are scaled to whole numbers, whose sums do not depend on their order, and so not on a batch's other files.
_TOKEN_SCALE = 2000
VECTOR_NORM = 300
_LEVEL_NORM = 4.3  # The root mean square of the packed levels, 2 and 7, over normal values.
_MAX_HEADER_BYTES = 1 << 20
_MAX_REMEMBERED_WORDS = 60_000


class ModelError(Exception):
    """The folder does not hold a usable model."""


class _Tensor:
    """One array of a safetensors file. Its library would load all of it into every process."""

    def __init__(self, file: io.FileIO, dtype: str, shape: list[int], start: int) -> None:
        self.shape = shape
        self._file, self._dtype, self._start = file, np.dtype(dtype), start
        self._position = threading.Lock()  # Threads share the file's position, and Windows has no `pread`.

    def whole(self) -> NDArray[Any]:
        self._file.seek(self._start)
        return np.frombuffer(self._file.read(self.shape[0] * self._dtype.itemsize), self._dtype)

    def rows(self, numbers: NDArray[np.integer]) -> NDArray[np.float32]:
        rows = np.zeros((len(numbers), self.shape[1]), self._dtype)
        with self._position:
            for row, number in zip(rows, numbers.tolist(), strict=True):
                self._file.seek(self._start + number * row.nbytes)
                self._file.readinto(row)
        return rows.astype(np.float32, copy=False)


class Model:
    """Safe to use from several threads."""

    def __init__(self, folder: str) -> None:
        from tokenizers import Tokenizer

        self.folder = folder
        weights = next((path for name in MODEL_FILES[::2] if (path := Path(folder, name)).is_file()), None)
        if weights is None:
            raise ModelError(f"{folder} holds no model.safetensors")
        try:
            tensors = _tensors(weights)
            self._table = tensors["embeddings" if "embeddings" in tensors else "embedding.weight"]
            self._weights, self._mapping = (
                tensors[name].whole() if name in tensors else None for name in ("weights", "mapping")
            )
            description = weights.with_name("tokenizer.json").read_bytes()
            self._tokenizer = Tokenizer.from_buffer(description)
            self._tokenizer.no_padding()
            self._tokenizer.no_truncation()
            self._unknown = self._tokenizer.token_to_id(getattr(self._tokenizer.model, "unk_token", None) or "[UNK]")
            last = self._tokenizer.get_vocab_size() - 1
            sample = self._unscaled(np.linspace(0, last, 64).astype(np.intp))
            self._scale = _TOKEN_SCALE / float(np.abs(sample).max())
            self.dimensions: int = self._table.shape[1]
            self.digest = _digest(weights, description)
        except Exception as error:  # The tokenizer raises plain `Exception`.
            raise ModelError(f"{folder} holds a damaged or unknown model: {error}") from error
        self._tokens: dict[str, list[int]] = {}

    def tokens(self, words: Sequence[str]) -> list[list[int]]:
        if len(self._tokens) > _MAX_REMEMBERED_WORDS:
            self._tokens = {}
        known = self._tokens
        for word in words:
            if word not in known:
                tokens = () if word.isdigit() else self._tokenizer.encode(word, add_special_tokens=False).ids
                known[word] = [token for token in tokens if token != self._unknown]
        return [known[word] for word in words]

    def vectors(self, tokens: NDArray[np.intp]) -> NDArray[np.float32]:
        vectors: NDArray[np.float32] = np.rint(self._unscaled(tokens) * np.float32(self._scale))
        return vectors

    def embed(self, words: Sequence[str]) -> NDArray[np.float32]:
        """A row for all the words together, then a row for each."""
        tokens = self.tokens(words)
        owners = np.array([number for number, word in enumerate(tokens, 1) for _ in word])
        members = (owners == np.arange(len(words) + 1)[:, None]).astype(np.float32)
        members[0] = 1
        return quantize(members @ self.vectors(np.array([token for word in tokens for token in word], np.intp)))

    def _unscaled(self, tokens: NDArray[np.intp]) -> NDArray[np.float32]:
        vectors = self._table.rows(tokens if self._mapping is None else self._mapping[tokens])
        return vectors if self._weights is None else vectors * self._weights[tokens, None].astype(np.float32)


def quantize(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    """Scale each row in place to `VECTOR_NORM`, as whole numbers that fit a byte."""
    vectors *= (VECTOR_NORM / (np.sqrt(np.einsum("ij,ij->i", vectors, vectors)) + 1e-9))[:, None]
    np.rint(vectors, out=vectors)
    return vectors.clip(-127, 127, out=vectors)


def pack(vectors: NDArray[np.float32]) -> NDArray[np.uint8]:
    """Two bits a dimension, its sign and whether it is large, rank as well as eight."""
    large = np.abs(vectors) > VECTOR_NORM / np.sqrt(vectors.shape[1])
    return np.packbits(np.hstack([vectors > 0, large]), axis=1)


def packed_cosines(packed: NDArray[np.uint8], vector: NDArray[np.float32]) -> NDArray[np.float64]:
    """Times `VECTOR_NORM` squared, as the product of two whole vectors would be."""
    size = len(vector)
    bits = np.unpackbits(packed, axis=1, count=2 * size).view(np.int8)
    levels = (2 * bits[:, :size] - 1) * (2 + 5 * bits[:, size:])
    products: NDArray[np.float64] = (levels.astype(np.float32) @ vector).astype(np.float64)
    products *= VECTOR_NORM / _LEVEL_NORM / size**0.5
    return products


def rough_cosines(packed: NDArray[np.uint8], vector: NDArray[np.float32]) -> NDArray[np.float64]:
    """From the signs alone, which is quick enough for thousands of places."""
    signs = np.packbits(vector[: len(vector) // 64 * 64] > 0).view(np.uint64)
    differing = np.zeros(len(packed), np.intp)
    for column, own in zip(packed[:, : signs.nbytes].view(np.uint64).T, signs, strict=True):
        differing += np.bitwise_count(column ^ own)
    return _cosines_by_differing(8 * signs.nbytes).take(differing)


@cache
def _cosines_by_differing(signs: int) -> NDArray[np.float64]:
    return np.cos(np.linspace(0, np.pi, signs + 1, dtype=np.float64))


def _tensors(path: Path) -> dict[str, _Tensor]:
    file = io.FileIO(path)
    header_size = int.from_bytes(file.read(8), "little")
    entries = json.loads(file.read(min(header_size, _MAX_HEADER_BYTES)))
    entries.pop("__metadata__", None)
    if 8 + header_size + max(entry["data_offsets"][1] for entry in entries.values()) > path.stat().st_size:
        raise ValueError("its file is cut short")
    return {
        name: _Tensor(file, _DTYPES[entry["dtype"]], entry["shape"], 8 + header_size + entry["data_offsets"][0])
        for name, entry in entries.items()
    }


def _digest(weights: Path, description: bytes) -> str:
    digest = xxhash.xxh3_64(description)
    with weights.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()
