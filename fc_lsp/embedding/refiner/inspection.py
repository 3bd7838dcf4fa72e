"""Tells a model that is missing, cut short or overwritten in a millisecond, with no worker to load it."""

import io
from pathlib import Path

import msgspec

from fc_lsp.embedding.model import ModelError
from fc_lsp.embedding.transformer import TOKENIZER_FILE, graph_file

_NUMBER, _BYTES = 0, 2  # The wire types of a model's fields.
_GRAPH_FIELD = 7
_MAX_FIELDS = 1000
_MAX_NUMBER_BITS = 64


class _Tokenizer(msgspec.Struct):
    model: msgspec.Raw


def inspect(folder: str) -> None:
    """Raises `ModelError` unless both files are whole."""
    graph = graph_file(folder)
    try:
        msgspec.json.decode(Path(folder, TOKENIZER_FILE).read_bytes(), type=_Tokenizer)
    except (OSError, ValueError, msgspec.DecodeError) as error:
        raise ModelError(f"{folder} holds no whole {TOKENIZER_FILE}") from error
    if not _is_whole(graph):
        raise ModelError(f"{graph} is cut short, or is no ONNX model")


def _is_whole(graph: Path) -> bool:
    """An ONNX model is a protobuf message: a few fields, each of which gives its length, fill the file."""
    fields: list[int] = []
    try:
        size = graph.stat().st_size
        with graph.open("rb") as file:
            while file.tell() < size and len(fields) < _MAX_FIELDS:
                field, wire_type = divmod(_number(file), 8)
                value = _number(file)
                if wire_type not in (_NUMBER, _BYTES):
                    return False
                file.seek(value if wire_type == _BYTES else 0, io.SEEK_CUR)
                fields.append(field)
            return file.tell() == size and _GRAPH_FIELD in fields
    except (OSError, ValueError):
        return False


def _number(file: io.BufferedReader) -> int:
    number = 0
    for shift in range(0, _MAX_NUMBER_BITS, 7):
        (byte,) = file.read(1)
        number |= (byte & 0x7F) << shift
        if byte < 0x80:
            break
    return number
