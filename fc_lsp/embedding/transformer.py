"""A small sentence transformer on ONNX Runtime, which tells how close texts are to a query."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fc_lsp.embedding.model import ModelError
from fc_lsp.text import well_formed

GRAPH_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
TOKENIZER_FILE = "tokenizer.json"
_MAX_TOKENS = 128
_MAX_CHARACTERS = 20 * _MAX_TOKENS  # The tokenizer reads all of a text before it cuts it.


class Closeness(NamedTuple):
    """Cosines, with a row for each query and a column for each text."""

    whole: NDArray[np.float32]
    by_token: NDArray[np.float32]  # The mean, over the query's tokens, of each one's nearest token in the text.


# Given queries and texts. None if the model cannot answer.
Compare = Callable[[Sequence[str], Sequence[str]], Closeness | None]


class Vectors(NamedTuple):
    """Of length 1."""

    whole: NDArray[np.float32]
    tokens: NDArray[np.float16]


def import_runtime() -> Any:
    # Unless this is set before the import, ONNX Runtime reports its use to Microsoft. The call is for older releases.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    onnxruntime.set_default_logger_severity(4)
    return onnxruntime


def graph_file(folder: str) -> Path:
    graph = next((path for name in GRAPH_FILES if (path := Path(folder, name)).is_file()), None)
    if graph is None:
        raise ModelError(f"{folder} holds no {GRAPH_FILES[0]} or {GRAPH_FILES[1]}")
    return graph


class Transformer:
    """Safe to use from several threads, each of which keeps one core busy."""

    def __init__(self, folder: str) -> None:
        from tokenizers import Tokenizer

        onnxruntime, graph = import_runtime(), graph_file(folder)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        try:
            self._session = onnxruntime.InferenceSession(str(graph), options, providers=["CPUExecutionProvider"])
            self._inputs = [each.name for each in self._session.get_inputs()]
            self._tokenizer = Tokenizer.from_file(str(Path(folder, TOKENIZER_FILE)))
            self._tokenizer.no_padding()
            self._tokenizer.enable_truncation(_MAX_TOKENS)
            if not np.isfinite(self.encode("a").whole).all():
                raise ValueError("its vectors are not numbers")
        except Exception as error:  # Both libraries raise plain `Exception`.
            raise ModelError(f"{folder} holds a damaged or unknown model: {error}") from error

    def encode(self, text: str) -> Vectors:
        """One text at a time: a quantised model scales a batch as a whole, so its texts would change each other."""
        ids = np.array([self._tokenizer.encode(well_formed(text[:_MAX_CHARACTERS])).ids or [0]], np.int64)
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        tokens = self._session.run(None, {name: known[name] for name in self._inputs})[0][0]
        # The first and last token only mark the ends.
        words = tokens[1:-1] if len(tokens) > 2 else tokens
        return Vectors(_unit(tokens.mean(axis=0)), _unit(words).astype(np.float16))


def closeness(queries: Sequence[Vectors], texts: Sequence[Vectors]) -> Closeness:
    tokens = np.concatenate([text.tokens for text in texts]).astype(np.float32)
    starts = np.cumsum([0, *(len(text.tokens) for text in texts[:-1])])
    nearest = (np.maximum.reduceat(query.tokens.astype(np.float32) @ tokens.T, starts, axis=1) for query in queries)
    return Closeness(
        np.array([query.whole for query in queries]) @ np.array([text.whole for text in texts]).T,
        np.array([each.mean(axis=0) for each in nearest]),
    )


def _unit(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    unit: NDArray[np.float32] = vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + np.float32(1e-9))
    return unit
