"""HTTP for the service's three calls. Errors of httpx end here."""

import email.utils
import logging
import os
import ssl
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import httpx
import truststore

from fc_lsp.deep.codes import Code, RemoteError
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
_TIMEOUT = httpx.Timeout(_TURN_SECONDS + 5, connect=10)

# Below this level both log the service's status lines and headers.
for _library in ("httpx", "httpcore"):
    logging.getLogger(_library).setLevel(logging.WARNING)


class Transport:
    def __init__(self, url: str) -> None:
        self.url = url
        try:
            self._client = httpx.AsyncClient(
                base_url=url,
                headers=_COMMON_HEADERS,
                timeout=_TIMEOUT,
                verify=_trusted_certificates(),
                # A proxy could read the credential out of plain HTTP.
                trust_env=url.startswith("https:"),
            )
        except (OSError, ValueError, ImportError, httpx.InvalidURL):
            raise RemoteError(Code.FC_REMOTE_NETWORK_SETUP) from None

    async def aclose(self) -> None:
        await self._client.aclose()

    async def login(self, message: bytes) -> bytes:
        async with self._post(_LOGIN, message, _UNARY_HEADERS) as response:
            return await _whole_body(response)

    async def preflight(self, message: bytes) -> bytes:
        headers = _UNARY_HEADERS | {"Content-Encoding": "gzip"}
        async with self._post(_PREFLIGHT, connect.compress(message), headers) as response:
            return await _whole_body(response)

    async def turn(self, message: bytes, seconds_left: float) -> list[bytes]:
        milliseconds = max(1, int(min(seconds_left, _TURN_SECONDS) * 1000))
        headers = _STREAM_HEADERS | {"Connect-Timeout-Ms": str(milliseconds)}
        async with self._post(_TURN, connect.envelope(message), headers) as response:
            reader = connect.StreamReader(
                gzip_announced=_is_gzip(response, "Connect-Content-Encoding"), retry_after=_retry_after(response)
            )
            async for piece in _pieces(response):
                reader.feed(piece)
            return reader.finish()

    @asynccontextmanager
    async def _post(self, path: str, body: bytes, headers: dict[str, str]) -> AsyncIterator[httpx.Response]:
        answered = False
        try:
            async with self._client.stream("POST", path, content=body, headers=headers) as response:
                answered = True
                if response.status_code != httpx.codes.OK:
                    raise await _refusal(response)
                yield response
        except (httpx.ReadTimeout, httpx.WriteTimeout):
            raise RemoteError(Code.FC_REMOTE_TIMEOUT) from None
        except (httpx.HTTPError, OSError) as error:
            if _is_bad_certificate(error):
                raise RemoteError(Code.FC_REMOTE_TLS) from None
            raise RemoteError(Code.FC_STREAM_CUT if answered else Code.FC_REMOTE_UNREACHABLE, transient=True) from None


def _trusted_certificates() -> ssl.SSLContext:
    """The system's store, and on every system also what OpenSSL's variables name."""
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    file, folder = os.environ.get("SSL_CERT_FILE") or None, os.environ.get("SSL_CERT_DIR") or None
    if file or folder:
        context.load_verify_locations(file, folder)
    return context


def _is_bad_certificate(error: BaseException | None) -> bool:
    while error is not None and not isinstance(error, ssl.SSLCertVerificationError):
        error = error.__cause__ or error.__context__
    return error is not None


async def _pieces(response: httpx.Response) -> AsyncIterator[bytes]:
    # Raw, because httpx would inflate without a bound.
    async for piece in response.aiter_raw():
        if response.num_bytes_downloaded > connect.MAX_WIRE_BYTES:
            raise RemoteError(Code.FC_OUTPUT_LIMIT)
        yield piece


async def _whole_body(response: httpx.Response) -> bytes:
    body = b"".join([piece async for piece in _pieces(response)])
    return connect.inflate(body, connect.MAX_DECODED_BYTES) if _is_gzip(response, "Content-Encoding") else body


async def _refusal(response: httpx.Response) -> RemoteError:
    body = b""
    with suppress(RemoteError, httpx.HTTPError):
        body = await _whole_body(response)
    return connect.http_error(response.status_code, body, _retry_after(response))


def _is_gzip(response: httpx.Response, header: str) -> bool:
    encoding: str = response.headers.get(header, "")
    return encoding.lower() == "gzip"


def _retry_after(response: httpx.Response) -> float | None:
    value = response.headers.get("Retry-After", "")
    with suppress(ValueError):
        return max(0.0, float(value))
    with suppress(ValueError, OverflowError):
        return max(0.0, email.utils.parsedate_to_datetime(value).timestamp() - time.time())
    return None
