"""`fc-lsp remote allow|revoke|status`."""

import asyncio
import os

from fc_lsp import storage, text
from fc_lsp.deep import consent
from fc_lsp.deep.codes import RemoteCode, RemoteError
from fc_lsp.deep.providers.interface import Provider
from fc_lsp.deep.providers.registry import provider_for
from fc_lsp.errors import UserError
from fc_lsp.settings import RemoteSettings, Settings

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


def describe_credential(settings: RemoteSettings) -> tuple[bool, str]:
    try:
        return provider_for(settings).describe_credential()
    except RemoteError:
        return False, "not looked for, as there is no provider."


def check_provider(settings: RemoteSettings) -> tuple[bool, str]:
    try:
        provider = provider_for(settings)
    except RemoteError as error:
        return False, error.notice().message
    works, outcome = (True, _FORBIDDEN) if settings.no_external else asyncio.run(provider.test())
    return works, f"{_describe(provider)} at {provider.recipient.url}. {outcome}"


def _describe(provider: Provider) -> str:
    return provider.recipient.provider + f", with the model {provider.model}" * bool(provider.model)


def _allow(folder: str, settings: RemoteSettings) -> list[str]:
    if not os.path.isdir(folder):
        raise UserError(f"{folder} is not a folder.")
    consent.allow(folder, settings)
    provider = provider_for(settings)
    lines = [f"Deep search is allowed in {folder}.", provider.disclosure(), "Undo with `fc-lsp remote revoke`."]
    try:
        provider.require_set_up()
    except RemoteError as error:
        lines.append(provider.notice(error).message)
    return lines + [_FORBIDDEN] * settings.no_external


def _status(folder: str, settings: RemoteSettings) -> list[str]:
    below = consent.boundaries(folder, settings)
    allowed = below.pop("")
    try:
        provider = provider_for(settings)
        name, credential, url = _describe(provider), provider.describe_credential()[1], provider.recipient.url
    except RemoteError as error:
        name, credential, url = error.notice().message, "", ""
    rows = {
        "Folder": folder,
        "Consent": "allowed" if allowed else "not given. Run `fc-lsp remote allow` to give it.",
        "Except in": ", ".join(path for path, choice in below.items() if choice != allowed),
        "Forbidden": _FORBIDDEN * settings.no_external,
        "Denied": ", ".join(settings.deny),
        "Provider": name,
        "Credential": credential,
        "Endpoint": url,
        "State": str(storage.state_dir()),
    }
    return [f"{label + ':':<12}{value}" for label, value in rows.items() if value]
