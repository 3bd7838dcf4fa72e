"""Where deep search sends its requests."""

import ipaddress
import os
from urllib.parse import urlsplit

from fc_lsp.deep.codes import Code, RemoteError
from fc_lsp.settings import RemoteSettings

WINDSURF_URL = "https://server.self-serve.windsurf.com"


def endpoint(settings: RemoteSettings) -> str:
    """The base URL. Request bodies hold the credential, so it is never plain HTTP to another machine."""
    url = os.environ.get("FC_LSP_REMOTE_URL", "").strip() or settings.url.strip() or WINDSURF_URL
    try:
        parts = urlsplit(url)
        host = parts.hostname or ""
        secure = parts.scheme == "https" or (parts.scheme == "http" and _is_loopback(host))
        if secure and host and parts.port != 0 and url.isprintable() and not set(url) & set("@?#\\ "):
            return parts.geturl().rstrip("/")
    except ValueError:
        pass
    raise RemoteError(Code.FC_REMOTE_URL_INVALID)


def _is_loopback(host: str) -> bool:
    return host == "localhost" or ipaddress.ip_address(host).is_loopback
