"""`fc-lsp remote allow|revoke|status`."""

import os

from fc_lsp import storage, text
from fc_lsp.deep import consent
from fc_lsp.deep.codes import RemoteCode, RemoteError
from fc_lsp.deep.providers.registry import provider_for
from fc_lsp.errors import UserError
from fc_lsp.settings import RemoteSettings, Settings, load_settings

_FORBIDDEN = RemoteError(RemoteCode.FC_EXTERNAL_DISABLED).notice().message


def run(action: str, folder: str, settings: Settings) -> int:
    if action == "allow":
        lines = _allow(folder, settings.remote)
    elif action == "revoke":
        consent.revoke(folder, settings.remote)
        lines = [f"Deep search is no longer allowed in {folder}."]
    else:
        lines = _status(folder, settings.remote)
    print("\n".join(map(text.printable, lines)))
    return 0


def describe_credential() -> tuple[bool, str]:
    try:
        return provider_for(load_settings()[0].remote).describe_credential()
    except RemoteError as error:
        return False, error.notice().message


def _allow(folder: str, settings: RemoteSettings) -> list[str]:
    if not os.path.isdir(folder):
        raise UserError(f"{folder} is not a folder.")
    consent.allow(folder, settings)
    disclosure = provider_for(settings).disclosure()
    lines = [f"Deep search is allowed in {folder}.", disclosure, "Undo with `fc-lsp remote revoke`."]
    return lines + [_FORBIDDEN] * settings.no_external


def _status(folder: str, settings: RemoteSettings) -> list[str]:
    below = consent.boundaries(folder, settings)
    allowed = below.pop("")
    try:
        provider = provider_for(settings)
        credential, url = provider.describe_credential()[1], provider.recipient.url
    except RemoteError as error:
        credential, url = "", error.notice().message
    rows = {
        "Folder": folder,
        "Consent": "allowed" if allowed else "not given. Run `fc-lsp remote allow` to give it.",
        "Except in": ", ".join(path for path, choice in below.items() if choice != allowed),
        "Forbidden": _FORBIDDEN * settings.no_external,
        "Denied": ", ".join(settings.deny),
        "Credential": credential,
        "Endpoint": url,
        "State": str(storage.state_dir()),
    }
    return [f"{name + ':':<12}{value}" for name, value in rows.items() if value]
