"""Connect RPC on bytes alone: envelopes and error codes."""

import gzip
import json
import struct

from fc_lsp.deep.codes import RemoteCode, RemoteError
from fc_lsp.deep.providers.http import MAX_DECODED_BYTES, inflate

_MAX_FRAME_BYTES = 256 * 1024
_MAX_DECODED_FRAME_BYTES = 512 * 1024

_HEADER = struct.Struct(">BI")
_COMPRESSED, _END = 1, 2

# Connect's name, gRPC's number, our code, and whether sending again may help.
_ERRORS = (
    ("canceled", 1, RemoteCode.FC_REMOTE_SERVER_ERROR, True),
    ("unknown", 2, RemoteCode.FC_REMOTE_SERVER_ERROR, True),
    ("deadline_exceeded", 4, RemoteCode.FC_REMOTE_TIMEOUT, False),
    ("permission_denied", 7, RemoteCode.FC_AUTH_REJECTED, False),
    ("resource_exhausted", 8, RemoteCode.FC_REMOTE_EXHAUSTED, True),
    ("aborted", 10, RemoteCode.FC_REMOTE_SERVER_ERROR, True),
    ("internal", 13, RemoteCode.FC_REMOTE_SERVER_ERROR, True),
    ("unavailable", 14, RemoteCode.FC_REMOTE_UNAVAILABLE, True),
    ("data_loss", 15, RemoteCode.FC_REMOTE_SERVER_ERROR, True),
    ("unauthenticated", 16, RemoteCode.FC_AUTH_REJECTED, False),
)
_STATUSES = {
    401: (RemoteCode.FC_AUTH_REJECTED, False),
    403: (RemoteCode.FC_AUTH_REJECTED, False),
    408: (RemoteCode.FC_REMOTE_TIMEOUT, False),
    413: (RemoteCode.FC_REQUEST_TOO_LARGE, False),
    429: (RemoteCode.FC_RATE_LIMITED, True),
}


def compress(message: bytes) -> bytes:
    return gzip.compress(message, compresslevel=3, mtime=0)


def envelope(message: bytes) -> bytes:
    payload = compress(message)
    return _HEADER.pack(_COMPRESSED, len(payload)) + payload


def http_error(status: int, body: bytes, retry_after: float | None) -> RemoteError:
    fallback = (RemoteCode.FC_REMOTE_SERVER_ERROR, True) if status >= 500 else (RemoteCode.FC_PROTOCOL_INVALID, False)
    code, transient = _STATUSES.get(status) or _classify(_json(body)) or fallback
    return RemoteError(code, transient=transient, retry_after=retry_after)


class StreamReader:
    """Takes a response in pieces of any size, and gives its messages only after a clean end."""

    def __init__(self, *, gzip_announced: bool, retry_after: float | None = None) -> None:
        self._gzip_announced = gzip_announced
        self._retry_after = retry_after
        self._pending = bytearray()
        self._messages: list[bytes] = []
        self._decoded_bytes = 0
        self._ended = False

    def feed(self, piece: bytes) -> None:
        self._pending += piece
        while len(self._pending) >= _HEADER.size and not self._ended:
            flags, size = _HEADER.unpack_from(self._pending)
            if flags > _COMPRESSED | _END or (flags & _COMPRESSED and not self._gzip_announced):
                raise RemoteError(RemoteCode.FC_PROTOCOL_INVALID)
            if size > _MAX_FRAME_BYTES:
                raise RemoteError(RemoteCode.FC_OUTPUT_LIMIT)
            end = _HEADER.size + size
            if len(self._pending) < end:
                return
            self._take_frame(flags, bytes(self._pending[_HEADER.size : end]))
            del self._pending[:end]
        if self._ended and self._pending:
            raise RemoteError(RemoteCode.FC_PROTOCOL_INVALID)

    def finish(self) -> list[bytes]:
        if not self._ended:
            raise RemoteError(RemoteCode.FC_STREAM_CUT)
        return self._messages

    def _take_frame(self, flags: int, payload: bytes) -> None:
        if flags & _COMPRESSED:
            payload = inflate(payload, _MAX_DECODED_FRAME_BYTES)
        self._decoded_bytes += len(payload)
        if self._decoded_bytes > MAX_DECODED_BYTES:
            raise RemoteError(RemoteCode.FC_OUTPUT_LIMIT)
        if not flags & _END:
            self._messages.append(payload)
            return
        trailer = _json(payload)
        if not isinstance(trailer, dict):
            raise RemoteError(RemoteCode.FC_PROTOCOL_INVALID)
        if trailer.get("error") is not None:
            code, transient = _classify(trailer["error"]) or (RemoteCode.FC_PROTOCOL_INVALID, False)
            raise RemoteError(code, transient=transient, retry_after=self._retry_after)
        self._ended = True


def _json(raw: bytes) -> object:
    try:
        return json.loads(raw)
    except (ValueError, RecursionError):
        return None


def _classify(error: object) -> tuple[RemoteCode, bool] | None:
    found = error.get("code") if isinstance(error, dict) else None
    return next(((code, transient) for name, number, code, transient in _ERRORS if found in (name, number)), None)
