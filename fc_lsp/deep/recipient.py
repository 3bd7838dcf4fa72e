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
    provider, url = _provider(settings), chosen_url(settings)
    if provider == "windsurf":
        return Recipient(provider, _checked(url or WINDSURF_URL))
    if provider != "openai":
        raise RemoteError(RemoteCode.FC_PROVIDER_UNKNOWN)
    if not url:
        raise RemoteError(RemoteCode.FC_REMOTE_URL_MISSING)
    return Recipient(provider, _checked(url).removesuffix("/chat/completions"))


def chosen_url(settings: RemoteSettings) -> str:
    """An endpoint that is set for one provider never gets the other's key."""
    is_for_this_provider = settings.provider in (None, _provider(settings))
    return os.environ.get("FC_LSP_REMOTE_URL", "").strip() or settings.url.strip() * is_for_this_provider


def _provider(settings: RemoteSettings) -> str:
    return os.environ.get("FC_LSP_REMOTE_PROVIDER", "").strip().lower() or settings.provider or "windsurf"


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
