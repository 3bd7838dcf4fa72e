"""Which folders the user lets deep search see. A choice covers what is below its folder, but no other repository."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import msgspec

from fc_lsp import storage, text
from fc_lsp.deep.codes import RemoteError
from fc_lsp.deep.endpoint import WINDSURF_URL, endpoint
from fc_lsp.errors import UserError
from fc_lsp.settings import RemoteSettings

_VERSION = 1
_LOCK_WAIT_SECONDS = 10

_Choices = dict[Path, bool]


def is_allowed(folder: str) -> bool:
    return _decide(_load(), _real(folder))


def allow(folder: str) -> None:
    with _editing() as choices:
        choices[_real(folder)] = True


def revoke(folder: str) -> None:
    revoked = _real(folder)
    with _editing() as choices:
        for chosen in [chosen for chosen in choices if revoked in _covering(chosen)]:
            del choices[chosen]
        if _decide(choices, revoked):
            choices[revoked] = False


def boundaries(folder: str, repositories: Sequence[str] = ()) -> dict[str, bool]:
    """Consent for the folder (as "") and for each place below it where that may differ, by relative path."""
    choices, root = _load(), _real(folder)
    chosen_below = [chosen.relative_to(root).as_posix() for chosen in choices if root in chosen.parents]
    return {place: _decide(choices, root / place) for place in ("", *repositories, *chosen_below)}


def question(folders: Sequence[str], settings: RemoteSettings) -> str:
    return f"Allow deep search in {text.printable(', '.join(folders))}? {disclosure(settings)}"


def disclosure(settings: RemoteSettings) -> str:
    """What is sent, and to whom."""
    try:
        url = endpoint(settings)
    except RemoteError:
        url = "an invalid address"
    recipient = f"Windsurf ({url})" if url == WINDSURF_URL else f"the Windsurf endpoint that you set ({url})"
    return (
        f"Each deep search sends {recipient} your query, your Windsurf credential, file names, and any code, docs "
        "or config there that its model asks to read, unsaved edits included. Ignored files and known secret files "
        "are not sent. The protocol is unofficial: check that Windsurf's terms allow this use."
    )


def consent_file() -> Path:
    return storage.state_dir() / "consent.json"


def _real(folder: str) -> Path:
    return Path(os.path.realpath(folder))


def _covering(folder: Path) -> Iterator[Path]:
    """The folders whose choice reaches this one, nearest first."""
    for candidate in (folder, *folder.parents):
        yield candidate
        if os.path.lexists(candidate / ".git"):
            return


def _decide(choices: _Choices, folder: Path) -> bool:
    return next((choices[candidate] for candidate in _covering(folder) if candidate in choices), False)


def _load() -> _Choices:
    try:
        return _read()
    except (OSError, UserError):
        return {}


def _read() -> _Choices:
    """A missing or damaged file allows nothing."""
    try:
        # Unlike msgspec, json round-trips folder names that are not UTF-8.
        stored = json.loads(consent_file().read_bytes())
        if stored["version"] != _VERSION:
            raise UserError(f"{consent_file()} was written by another version of fc-lsp. Update, or delete that file.")
        return {Path(folder): allowed is True for folder, allowed in msgspec.convert(stored["folders"], dict).items()}
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return {}


@contextmanager
def _editing() -> Iterator[_Choices]:
    from filelock import FileLock  # Slow to import, and reading needs no lock.

    path = consent_file()
    try:
        storage.make_private_dir(path.parent)
        with FileLock(path.with_suffix(".lock"), timeout=_LOCK_WAIT_SECONDS, mode=0o600):
            choices = _read()
            yield choices
            stored = {"version": _VERSION, "folders": {str(folder): allowed for folder, allowed in choices.items()}}
            with storage.replacing(path) as file:
                file.write(json.dumps(stored, indent=2).encode())
    except OSError as error:
        raise UserError(f"Cannot store consent in {path}: {error.strerror or error}") from error
