"""Whom deep search sends its requests to."""

import ipaddress
import os
from typing import NamedTuple
from urllib.parse import urlsplit

from fc_lsp.deep.codes import RemoteCode, RemoteError
from fc_lsp.settings import RemoteSettings

WINDSURF_URL = "https://server.self-serve.windsurf.com"


class Recipient(NamedTuple):
    """What consent is given to."""

    provider: str
    url: str


def recipient_of(settings: RemoteSettings) -> Recipient:
    return Recipient("windsurf", _checked(chosen_url(settings) or WINDSURF_URL))


def chosen_url(settings: RemoteSettings) -> str:
    return os.environ.get("FC_LSP_REMOTE_URL", "").strip() or settings.url.strip()


def _checked(url: str) -> str:
    """Requests hold a credential and code, so they never go to another machine as plain HTTP."""
    try:
        parts = urlsplit(url)
        host = parts.hostname or ""
        secure = parts.scheme == "https" or (parts.scheme == "http" and is_loopback(url))
        if secure and host and parts.port != 0 and url.isprintable() and not set(url) & set("@?#\\ "):
            return parts.geturl().rstrip("/")
    except ValueError:
        pass
    raise RemoteError(RemoteCode.FC_REMOTE_URL_INVALID)


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
