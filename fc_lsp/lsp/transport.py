"""Messages on standard input and output, dispatched by pygls. Whatever arrives, a request gets a reply."""

import asyncio
import json
import logging
import os
import re
import sys
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, BinaryIO

import cattrs
import msgspec
from lsprotocol import types
from pygls import exceptions
from pygls.io_ import StdoutWriter
from pygls.protocol import JsonRPCProtocol
from pygls.server import JsonRPCServer

from fc_lsp.errors import UserError
from fc_lsp.text import inert

log = logging.getLogger(__name__)

_MAX_HEADER_BYTES = 4096
_LEADING_ID = re.compile(rb"""\s*\{[^{]*?"id"\s*:\s*(0|[1-9]\d*|"[\w-]*")""")


class Protocol(JsonRPCProtocol):
    """Hands params to the handlers as plain JSON. pygls's own conversion is slow, and drops what it cannot convert."""

    def __init__(self, server: JsonRPCServer, converter: cattrs.Converter) -> None:
        super().__init__(server, converter)
        self.handlers: dict[str, Callable[[Any], Any]] = {}
        self.gate: Callable[[str], exceptions.JsonRpcException | None] = lambda method: None

    def receive(self, body: bytes) -> None:
        try:
            message = json.loads(body.decode(errors="replace"))
        except (ValueError, RecursionError) as error:
            self.refuse(None, exceptions.JsonRpcParseError(f"The message is not JSON: {error}"))
            return
        if not isinstance(message, dict) or not isinstance(message.get("id"), int | str | None):
            self.refuse(
                None, exceptions.JsonRpcInvalidRequest("A message must be one JSON object, its id a number or text.")
            )
            return
        identity, method, params = message.get("id"), message.get("method"), message.get("params")
        if isinstance(method, str):
            self._dispatch(identity, method, params)
        elif identity is not None and ("result" in message or "error" in message):
            self._handle_response(identity, False if message.get("error") else message.get("result"))
        else:
            self.refuse(identity, exceptions.JsonRpcInvalidRequest("The message names no method."))

    def refuse(self, identity: int | str | None, error: exceptions.JsonRpcException) -> None:
        self._send_data(
            {"jsonrpc": "2.0", "id": identity, "error": {"code": error.code, "message": inert(error.message)}}
        )

    def _dispatch(self, identity: int | str | None, method: str, params: Any) -> None:
        refusal = self.gate(method)
        if refusal is None and method not in self.handlers and method != types.CANCEL_REQUEST:
            refusal = exceptions.JsonRpcMethodNotFound(f"Unknown method {method[:200]!r}.")
        if refusal is not None:
            if identity is not None:
                self.refuse(identity, refusal)
        elif method == types.CANCEL_REQUEST:
            if (
                isinstance(params, dict)
                and isinstance(target := params.get("id"), int | str)
                and target in self._request_futures
            ):
                self._handle_cancel_notification(target)
        elif identity is None:
            # Not through pygls, which would keep the future of each notification for good.
            try:
                self.handlers[method](params)
            except (UserError, msgspec.ValidationError) as error:
                log.warning("Ignored %s: %s", method, error)
            except Exception:
                log.exception("%s failed", method)
        else:
            self._handle_request(identity, method, params)

    def _get_handler(self, feature_name: str) -> Callable[[Any], Any]:
        return self.handlers[feature_name]

    def _send_handler_result(self, future: Future[Any], *, msg_id: int | str) -> None:
        self._request_futures.pop(msg_id, None)
        if future.cancelled():
            self.refuse(msg_id, exceptions.JsonRpcRequestCancelled("The request was cancelled."))
        elif (error := future.exception()) is None:
            self._send_data({"jsonrpc": "2.0", "id": msg_id, "result": future.result()})
        elif isinstance(error, UserError | msgspec.ValidationError | UnicodeError):
            self.refuse(msg_id, exceptions.JsonRpcInvalidParams(str(error)))
        else:
            log.error("A request failed", exc_info=error)
            self.refuse(
                msg_id, exceptions.JsonRpcInternalError(f"fc-lsp failed with {type(error).__name__}; see its log.")
            )

    def _send_data(self, data: Any) -> None:
        assert self.writer is not None
        try:
            body = msgspec.json.encode(data, enc_hook=self._converter.unstructure)
        except UnicodeEncodeError:  # An id or a token that holds half a surrogate pair must go back as it came.
            body = json.dumps(data, default=msgspec.to_builtins).encode()
        try:
            self.writer.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        except OSError:
            self.handlers[types.EXIT](None)


def connect() -> Protocol:
    """Take standard output for the protocol, and send whatever else writes there to standard error."""
    output = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    protocol = JsonRPCServer(Protocol, cattrs.Converter).protocol
    assert isinstance(protocol, Protocol)
    protocol.set_writer(StdoutWriter(output))
    return protocol


def read_messages(protocol: Protocol, loop: asyncio.AbstractEventLoop, max_bytes: Callable[[], int]) -> None:
    """Runs on a thread of its own until the input ends."""
    stream: BinaryIO = os.fdopen(os.dup(sys.stdin.fileno()), "rb")
    length = None
    while line := stream.readline(_MAX_HEADER_BYTES):
        # Searching, rather than matching, finds the next message after a body whose length was wrong.
        _, header, value = line.lower().rpartition(b"content-length:")
        if header and value.strip().isdigit():
            length = int(value)
        elif length is not None and not line.strip():
            if length <= max_bytes():
                loop.call_soon_threadsafe(protocol.receive, stream.read(length))
            else:
                _skip(protocol, loop, stream, length, max_bytes())
            length = None


def _skip(protocol: Protocol, loop: asyncio.AbstractEventLoop, stream: BinaryIO, length: int, max_bytes: int) -> None:
    head = stream.read(min(length, 200))
    identity = _LEADING_ID.match(head)
    error = exceptions.JsonRpcInvalidRequest(
        f"The message is larger than the `max_message_bytes` setting ({max_bytes})."
    )
    loop.call_soon_threadsafe(protocol.refuse, json.loads(identity[1]) if identity else None, error)
    length -= len(head)
    while length > 0 and (piece := stream.read(min(length, 1 << 20))):
        length -= len(piece)
