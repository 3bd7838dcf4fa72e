"""A Model2Vec model, mapped from its folder so that every process shares one copy of its vectors."""

import json
import mmap
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import xxhash
from numpy.typing import NDArray

_DTYPES = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "I8": "i1", "I32": "<i4", "I64": "<i8"}
MODEL_FILES = [
    folder + name for folder in ("", "0_StaticEmbedding/") for name in ("model.safetensors", "tokenizer.json")
]
# Vectors are scaled to whole numbers, whose sums do not depend on their order, and so not on a batch's other files.
_TOKEN_SCALE = 2000
VECTOR_NORM = 300
_MAX_REMEMBERED_WORDS = 60_000


class ModelError(Exception):
    """The folder does not hold a usable model."""


class Model:
    def __init__(self, folder: str) -> None:
        from tokenizers import Tokenizer

        self.folder = folder
        weights = next((path for name in MODEL_FILES[::2] if (path := Path(folder, name)).is_file()), None)
        if weights is None:
            raise ModelError(f"{folder} holds no model.safetensors")
        try:
            tensors = _map_tensors(weights)
            self._table = tensors["embeddings" if "embeddings" in tensors else "embedding.weight"]
            self._weights, self._mapping = tensors.get("weights"), tensors.get("mapping")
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
        vectors = self._table[tokens if self._mapping is None else self._mapping[tokens]].astype(np.float32, copy=False)
        return vectors if self._weights is None else vectors * self._weights[tokens, None].astype(np.float32)


def quantize(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    """Scale each row in place to `VECTOR_NORM`, as whole numbers that fit a byte."""
    vectors *= (VECTOR_NORM / (np.sqrt(np.einsum("ij,ij->i", vectors, vectors)) + 1e-9))[:, None]
    np.rint(vectors, out=vectors)
    return vectors.clip(-127, 127, out=vectors)


def _map_tensors(path: Path) -> dict[str, NDArray[Any]]:
    """The safetensors library would copy each tensor into every process."""
    with path.open("rb") as file:
        mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    data_start = 8 + int.from_bytes(mapped[:8], "little")
    return {
        name: np.ndarray(entry["shape"], _DTYPES[entry["dtype"]], mapped, data_start + entry["data_offsets"][0])
        for name, entry in json.loads(mapped[8:data_start]).items()
        if name != "__metadata__"
    }


def _digest(weights: Path, description: bytes) -> str:
    digest = xxhash.xxh3_64(description)
    with weights.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()
