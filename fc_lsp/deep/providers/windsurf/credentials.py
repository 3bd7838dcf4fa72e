"""Finding the user's Windsurf credential: the environment, the Devin CLI's file, then the desktop app's database."""

import json
import os
import re
import sqlite3
import sys
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path

from fc_lsp import text
from fc_lsp.deep.codes import RemoteCode, RemoteError

_VARIABLE = "WINDSURF_API_KEY"
_CURRENT_PREFIX = "devin-session-token"
_CUT_AT_DOLLAR = re.compile(rf"{_CURRENT_PREFIX}(?!\$\w)")
_ONE_WORD = re.compile(r"[!-~]+")
_PUBLIC_SERVER = re.compile(
    r"|(?:https://)?server\.(?:codeium|(?:self-serve\.)?windsurf)\.com(?::443)?/?", re.IGNORECASE
)
_MAX_FILE_BYTES = 64 * 1024
_BUSY_SECONDS = 0.2
# Best first, in lower case without separators.
_KEY_NAMES = ("windsurfauthstatus", "apikey", "devinapikey", "windsurfapikey", "accesstoken", "token")
_SERVER_NAME = "apiserverurl"
_ROWS = f"""
    SELECT CAST(value AS BLOB) FROM ItemTable
    WHERE key IN ('windsurfAuthStatus', 'windsurf.api_key')
       OR (instr(key, '{_CURRENT_PREFIX}') AND key NOT LIKE 'secret://%')
    ORDER BY key != 'windsurfAuthStatus', key != 'windsurf.api_key', key
"""


@dataclass(frozen=True)
class Credential:
    key: str = field(repr=False)
    source: str
    has_own_server: bool = False


@dataclass
class Discovery:
    credential: Credential | None = None
    variable_is_cut: bool = False
    unreadable: list[str] = field(default_factory=list)
    is_for_another_server: bool = False

    def require(self) -> Credential:
        if self.is_for_another_server:
            raise RemoteError(RemoteCode.FC_REMOTE_URL_REQUIRED)
        if self.credential:
            return self.credential
        if self.variable_is_cut:
            raise RemoteError(RemoteCode.FC_KEY_TRUNCATED)
        raise RemoteError(RemoteCode.FC_KEY_UNREADABLE if self.unreadable else RemoteCode.FC_KEY_MISSING)


class _UnreadableError(Exception):
    """The cause, without any of the file's content."""


def may_exist() -> bool:
    """Opens no file."""
    return bool(os.environ.get(_VARIABLE, "").strip()) or any(map(os.path.isfile, _cli_files() + _databases()))


def discover(*, is_url_chosen: bool = False) -> Discovery:
    """A login for a company's own server is of use only once the user has chosen the endpoint."""
    from_variable = os.environ.get(_VARIABLE, "").strip()
    found = Discovery(variable_is_cut=bool(_CUT_AT_DOLLAR.match(from_variable)))
    if from_variable and not found.variable_is_cut:
        found.credential = Credential(from_variable, _VARIABLE)
        return found
    for paths, read_keys in ((_cli_files(), _keys_in_cli_file), (_databases(), _keys_in_database)):
        candidates: list[Credential] = []
        for path in filter(os.path.isfile, dict.fromkeys(paths)):
            try:
                candidates += read_keys(path)
            except _UnreadableError as error:
                found.unreadable.append(f"{path} {error}")
        if candidates:
            # A key in the older format is more likely left over from an earlier login.
            found.credential = max(candidates, key=lambda candidate: candidate.key.startswith(_CURRENT_PREFIX))
            found.is_for_another_server = found.credential.has_own_server and not is_url_chosen
            break
    return found


def _folder(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / default)


def _cli_files() -> list[Path]:
    bases = [_folder("XDG_DATA_HOME", ".local/share"), Path.home() / ".local/share"]
    if sys.platform == "win32":
        bases.insert(0, _folder("APPDATA", "AppData/Roaming"))
    return [base / "devin/credentials.toml" for base in bases]


def _databases() -> list[Path]:
    base = {
        "win32": _folder("APPDATA", "AppData/Roaming"),
        "darwin": Path.home() / "Library/Application Support",
    }.get(sys.platform, _folder("XDG_CONFIG_HOME", ".config"))
    return [base / app / "User/globalStorage/state.vscdb" for app in ("Devin", "devin", "Windsurf")]


def _keys_in_cli_file(path: Path) -> list[Credential]:
    try:
        if path.stat().st_size > _MAX_FILE_BYTES:
            raise _UnreadableError(f"is over {_MAX_FILE_BYTES} bytes")
        table = tomllib.loads(text.decode(path.read_bytes()))
    except OSError as error:
        raise _UnreadableError(f"cannot be read: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        position = re.search(r" \(at line \d+, column \d+\)$", str(error))
        raise _UnreadableError(f"is not valid TOML in UTF-8{position[0] if position else ''}") from None
    if key := _key_in_table(table, path):
        return [key]
    raise _UnreadableError("holds no usable `api_key`")


def _keys_in_database(path: Path) -> list[Credential]:
    # `immutable` gets past the running app's lock but misses its latest writes, so it comes second.
    for options in ("mode=ro", "mode=ro&immutable=1"):
        try:
            uri = f"{path.absolute().as_uri()}?{options}"
            with closing(sqlite3.connect(uri, uri=True, timeout=_BUSY_SECONDS)) as database:
                values = [value for (value,) in database.execute(_ROWS) if value]
        except sqlite3.Error:
            continue
        return [key for value in values if (key := _key_in_value(text.decode(value), path))]
    raise _UnreadableError("is not a readable settings database")


def _key_in_table(table: Mapping[str, object], path: Path) -> Credential | None:
    strings = list(_named_strings(table))
    keys = (_key_in_value(value, path) for wanted in _KEY_NAMES for name, value in strings if name == wanted)
    key = next(filter(None, keys), None)
    servers = (value.strip() for name, value in strings if name.endswith(_SERVER_NAME))
    are_public = all(map(_PUBLIC_SERVER.fullmatch, servers))
    return replace(key, has_own_server=key.has_own_server or not are_public) if key else None


def _named_strings(table: Mapping[str, object]) -> Iterator[tuple[str, str]]:
    for name, value in table.items():
        for item in value if isinstance(value, list) else [value]:
            if isinstance(item, str):
                yield re.sub(r"[\W_]", "", name).lower(), item
            elif isinstance(item, dict):
                yield from _named_strings(item)


def _key_in_value(stored: str, path: Path) -> Credential | None:
    """The key itself, a JSON string, or a JSON object that holds it."""
    try:
        value = json.loads(stored)
    except (ValueError, RecursionError):
        value = None if stored.lstrip().startswith(("{", "[")) else stored
    if isinstance(value, dict):
        return _key_in_table(value, path)
    is_key = isinstance(value, str) and _ONE_WORD.fullmatch(value.strip())
    return Credential(value.strip(), str(path)) if is_key else None
