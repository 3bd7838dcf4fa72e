"""HTTP for every provider: verified, bounded, and never redirected. Errors of httpx end here."""

import email.utils
import logging
import os
import ssl
import time
import zlib
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress

import httpx
import truststore

from fc_lsp.deep.codes import RemoteCode, RemoteError
from fc_lsp.deep.recipient import is_loopback

MAX_WIRE_BYTES = 512 * 1024
MAX_DECODED_BYTES = 1024 * 1024
_CONNECT_SECONDS = 10

# Below this level both log the service's status lines and headers.
for _library in ("httpx", "httpcore"):
    logging.getLogger(_library).setLevel(logging.WARNING)


class Response:
    def __init__(self, response: httpx.Response) -> None:
        self._response = response
        self.status = response.status_code

    async def pieces(self) -> AsyncIterator[bytes]:
        # Raw, because httpx would inflate without a bound.
        async for piece in self._response.aiter_raw():
            if self._response.num_bytes_downloaded > MAX_WIRE_BYTES:
                raise RemoteError(RemoteCode.FC_OUTPUT_LIMIT)
            yield piece

    async def body(self) -> bytes:
        body = b"".join([piece async for piece in self.pieces()])
        return inflate(body, MAX_DECODED_BYTES) if self.is_gzip("Content-Encoding") else body

    async def error_body(self) -> bytes:
        """The status tells enough where the body cannot be read."""
        with suppress(RemoteError, httpx.HTTPError):
            return await self.body()
        return b""

    def is_gzip(self, header: str) -> bool:
        encoding: str = self._response.headers.get(header, "")
        return encoding.lower() == "gzip"

    @property
    def retry_after(self) -> float | None:
        value = self._response.headers.get("Retry-After", "")
        with suppress(ValueError):
            return max(0.0, float(value))
        with suppress(ValueError, OverflowError):
            return max(0.0, email.utils.parsedate_to_datetime(value).timestamp() - time.time())
        return None


class Connection:
    """Making one loads certificates, which is slow."""

    def __init__(self, url: str, headers: Mapping[str, str], silence_seconds: float | None) -> None:
        try:
            self._client = httpx.AsyncClient(
                base_url=url,
                headers=headers,
                timeout=httpx.Timeout(silence_seconds, connect=_CONNECT_SECONDS),
                verify=_trusted_certificates(),
                # A proxy could read the credential out of plain HTTP.
                trust_env=url.startswith("https:"),
            )
        except (OSError, ValueError, ImportError, httpx.InvalidURL):
            raise RemoteError(RemoteCode.FC_REMOTE_NETWORK_SETUP) from None
        self._is_local = is_loopback(url)

    async def aclose(self) -> None:
        await self._client.aclose()

    @asynccontextmanager
    async def request(
        self, method: str, path: str, body: bytes | None, headers: Mapping[str, str]
    ) -> AsyncIterator[Response]:
        answered = False
        try:
            async with self._client.stream(method, path, content=body, headers=headers) as response:
                answered = True
                yield Response(response)
        except (httpx.ReadTimeout, httpx.WriteTimeout):
            raise RemoteError(RemoteCode.FC_REMOTE_TIMEOUT) from None
        except (httpx.HTTPError, OSError) as error:
            if _is_bad_certificate(error):
                raise RemoteError(RemoteCode.FC_REMOTE_TLS) from None
            code = RemoteCode.FC_STREAM_CUT if answered else RemoteCode.FC_REMOTE_UNREACHABLE
            is_not_running = self._is_local and isinstance(error, httpx.ConnectError)
            raise RemoteError(code, transient=not is_not_running) from None


def inflate(compressed: bytes, limit: int) -> bytes:
    inflater = zlib.decompressobj(wbits=16 + zlib.MAX_WBITS)
    try:
        inflated = inflater.decompress(compressed, limit + 1)
    except zlib.error:
        raise RemoteError(RemoteCode.FC_PROTOCOL_INVALID) from None
    if len(inflated) > limit:
        raise RemoteError(RemoteCode.FC_OUTPUT_LIMIT)
    if not inflater.eof or inflater.unused_data:
        raise RemoteError(RemoteCode.FC_PROTOCOL_INVALID)
    return inflated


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
