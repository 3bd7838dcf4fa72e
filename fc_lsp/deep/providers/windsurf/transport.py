"""The service's three calls."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from http import HTTPStatus

from fc_lsp.deep.providers.http import Connection, Response
from fc_lsp.deep.providers.windsurf import connect

_LOGIN = "/exa.auth_pb.AuthService/GetUserJwt"
_PREFLIGHT = "/exa.api_server_pb.ApiServerService/CheckUserMessageRateLimit"
_TURN = "/exa.api_server_pb.ApiServerService/GetDevstralStream"

_COMMON_HEADERS = {"Connect-Protocol-Version": "1", "User-Agent": "connect-go/1.18.1 (go1.25.5)"}
_UNARY_HEADERS = {"Content-Type": "application/proto", "Accept-Encoding": "gzip"}
_STREAM_HEADERS = {
    "Content-Type": "application/connect+proto",
    "Accept-Encoding": "identity",
    "Connect-Content-Encoding": "gzip",
    "Connect-Accept-Encoding": "gzip",
}
_TURN_SECONDS = 30


class Transport:
    def __init__(self, url: str) -> None:
        self._connection = Connection(url, _COMMON_HEADERS, _TURN_SECONDS + 5)

    async def aclose(self) -> None:
        await self._connection.aclose()

    async def login(self, message: bytes) -> bytes:
        async with self._post(_LOGIN, message, _UNARY_HEADERS) as response:
            return await response.body()

    async def preflight(self, message: bytes) -> bytes:
        headers = _UNARY_HEADERS | {"Content-Encoding": "gzip"}
        async with self._post(_PREFLIGHT, connect.compress(message), headers) as response:
            return await response.body()

    async def turn(self, message: bytes, seconds_left: float) -> list[bytes]:
        milliseconds = max(1, int(min(seconds_left, _TURN_SECONDS) * 1000))
        headers = _STREAM_HEADERS | {"Connect-Timeout-Ms": str(milliseconds)}
        async with self._post(_TURN, connect.envelope(message), headers) as response:
            reader = connect.StreamReader(
                gzip_announced=response.is_gzip("Connect-Content-Encoding"), retry_after=response.retry_after
            )
            async for piece in response.pieces():
                reader.feed(piece)
            return reader.finish()

    @asynccontextmanager
    async def _post(self, path: str, body: bytes, headers: dict[str, str]) -> AsyncIterator[Response]:
        async with self._connection.request("POST", path, body, headers) as response:
            if response.status != HTTPStatus.OK:
                raise connect.http_error(response.status, await response.error_body(), response.retry_after)
            yield response
