"""`fc-lsp remote allow|revoke|status`."""

import os

from fc_lsp import storage, text
from fc_lsp.deep import consent
from fc_lsp.deep.codes import Code, RemoteError, notice
from fc_lsp.deep.endpoint import endpoint
from fc_lsp.deep.providers.windsurf import credentials
from fc_lsp.errors import UserError
from fc_lsp.settings import RemoteSettings, Settings


def run(action: str, folder: str, settings: Settings) -> int:
    if action == "allow":
        lines = _allow(folder, settings.remote)
    elif action == "revoke":
        consent.revoke(folder)
        lines = [f"Deep search is no longer allowed in {folder}."]
    else:
        lines = _status(folder, settings.remote)
    print("\n".join(map(text.printable, lines)))
    return 0


def describe_credential() -> tuple[bool, str]:
    """Whether there is a credential, and one line with where it was found or the remedy."""
    found = credentials.discover()
    parts = [f"found in {found.credential.source}." if found.credential else "not found."]
    parts += [f"{problem}." for problem in found.unreadable]
    if found.variable_is_cut:
        parts.append(notice(Code.FC_KEY_TRUNCATED).message)
    elif not found.credential:
        parts.append("Log in to Devin or Windsurf, or set WINDSURF_API_KEY.")
    return found.credential is not None, text.printable(" ".join(parts))


def _allow(folder: str, settings: RemoteSettings) -> list[str]:
    if not os.path.isdir(folder):
        raise UserError(f"{folder} is not a folder.")
    consent.allow(folder)
    lines = [f"Deep search is allowed in {folder}.", consent.disclosure(settings), "Undo with `fc-lsp remote revoke`."]
    if settings.no_external:
        lines.append(notice(Code.FC_EXTERNAL_DISABLED).message)
    return lines


def _status(folder: str, settings: RemoteSettings) -> list[str]:
    below = consent.boundaries(folder)
    allowed = below.pop("")
    try:
        url = endpoint(settings)
    except RemoteError as error:
        url = error.notice.message
    rows = {
        "Folder": folder,
        "Consent": "allowed" if allowed else "not given. Run `fc-lsp remote allow` to give it.",
        "Except in": ", ".join(place for place, choice in below.items() if choice != allowed),
        "Forbidden": notice(Code.FC_EXTERNAL_DISABLED).message if settings.no_external else "",
        "Denied": ", ".join(settings.deny),
        "Credential": describe_credential()[1],
        "Endpoint": url,
        "State": str(storage.state_dir()),
    }
    return [f"{name + ':':<12}{value}" for name, value in rows.items() if value]
