"""Which folders the user lets deep search send, and to whom.

A choice covers what is below its folder, but no other repository. A yes holds for one recipient, and for the repository
that was there when it was given. A no holds for all.
"""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from fc_lsp import storage
from fc_lsp.deep.codes import RemoteError
from fc_lsp.deep.identity import repository_at
from fc_lsp.deep.recipient import WINDSURF_URL, Recipient, recipient_of
from fc_lsp.errors import UserError
from fc_lsp.settings import RemoteSettings

_VERSION = 2
_LOCK_WAIT_SECONDS = 10


class _Grant(Struct, frozen=True):
    provider: str
    url: str
    repository: str


class _Choice(Struct):
    allowed: list[_Grant] = []
    refused: bool = False


_Choices = dict[Path, _Choice]


def is_allowed(folder: str, settings: RemoteSettings) -> bool:
    return _decide(_load(settings), _real(folder), _recipient(settings))


def allow(folder: str, settings: RemoteSettings) -> None:
    try:
        recipient = recipient_of(settings)
    except RemoteError as error:
        raise UserError(error.notice().message) from None
    with _editing(settings) as choices:
        choice = choices.setdefault(_real(folder), _Choice())
        grant = _grant(_real(folder), recipient)
        others = (each for each in choice.allowed if each != grant and each.repository == grant.repository)
        choice.allowed = [*others, grant]


def revoke(folder: str, settings: RemoteSettings) -> None:
    """For every recipient."""
    revoked = _real(folder)
    with _editing(settings) as choices:
        for chosen in [chosen for chosen in choices if revoked in _covering(chosen)]:
            del choices[chosen]
        if any(choices[above].allowed for above in _covering(revoked) if above in choices):
            choices[revoked] = _Choice(refused=True)


def boundaries(folder: str, settings: RemoteSettings, repositories: Sequence[str] = ()) -> dict[str, bool]:
    """Consent for the folder (as "") and for each folder below it where that may differ, by relative path."""
    choices, root, recipient = _load(settings), _real(folder), _recipient(settings)
    chosen_below = [chosen.relative_to(root).as_posix() for chosen in choices if root in chosen.parents]
    return {path: _decide(choices, root / path, recipient) for path in ("", *repositories, *chosen_below)}


def consent_file() -> Path:
    return storage.state_dir() / "consent.json"


def _real(folder: str) -> Path:
    return Path(os.path.realpath(folder))


def _recipient(settings: RemoteSettings) -> Recipient | None:
    try:
        return recipient_of(settings)
    except RemoteError:
        return None


def _covering(folder: Path) -> Iterator[Path]:
    """The folders whose choice reaches this one, nearest first."""
    for candidate in (folder, *folder.parents):
        yield candidate
        if os.path.lexists(candidate / ".git"):
            return


def _decide(choices: _Choices, folder: Path, recipient: Recipient | None) -> bool:
    for candidate in _covering(folder):
        if choice := choices.get(candidate):
            if recipient and choice.allowed and _grant(candidate, recipient) in choice.allowed:
                return True
            if choice.refused:
                break
    return False


def _grant(folder: Path, recipient: Recipient) -> _Grant:
    return _Grant(*recipient, repository_at(str(folder)))


def _load(settings: RemoteSettings) -> _Choices:
    try:
        choices, is_current = _read(settings)
    except (OSError, UserError):
        return {}
    if not is_current:
        # Writing it back ties the old choices to today's endpoint and repositories.
        with suppress(UserError), _editing(settings) as choices:
            pass
    return choices


def _read(settings: RemoteSettings) -> tuple[_Choices, bool]:
    """The choices, and whether they are stored in today's format. A missing or damaged file allows nothing."""
    try:
        # Unlike msgspec, json round-trips folder names that are not UTF-8.
        stored = json.loads(consent_file().read_bytes())
        if stored["version"] not in (1, _VERSION):
            raise UserError(f"{consent_file()} was written by another version of fc-lsp. Update, or delete that file.")
        folders = {Path(folder): choice for folder, choice in msgspec.convert(stored["folders"], dict).items()}
        if stored["version"] == 1:
            return _upgraded(folders, settings), False
        return {folder: msgspec.convert(choice, _Choice) for folder, choice in folders.items()}, True
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return {}, True


def _upgraded(folders: dict[Path, object], settings: RemoteSettings) -> _Choices:
    """Version 1 held a plain yes or no, and knew no provider but Windsurf."""
    in_force = _recipient(settings)
    recipient = in_force if in_force and in_force.provider == "windsurf" else Recipient("windsurf", WINDSURF_URL)
    return {
        folder: _Choice([_grant(folder, recipient)]) if allowed is True else _Choice(refused=True)
        for folder, allowed in folders.items()
    }


@contextmanager
def _editing(settings: RemoteSettings) -> Iterator[_Choices]:
    from filelock import FileLock  # Slow to import, and reading needs no lock.

    path = consent_file()
    try:
        storage.make_private_dir(path.parent)
        with FileLock(path.with_suffix(".lock"), timeout=_LOCK_WAIT_SECONDS, mode=0o600):
            choices, _ = _read(settings)
            yield choices
            folders = {str(folder): msgspec.to_builtins(choice) for folder, choice in choices.items()}
            with storage.replacing(path) as file:
                file.write(json.dumps({"version": _VERSION, "folders": folders}, indent=2).encode())
    except OSError as error:
        raise UserError(f"Cannot store consent in {path}: {error.strerror or error}") from error
