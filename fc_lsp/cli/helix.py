"""`fc-lsp setup helix`. Helix has no wildcard language, so fc-lsp must join each language's list of servers."""

import itertools
import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
import tomlkit

from fc_lsp import storage, text
from fc_lsp.errors import UserError

_NAME = "fc-lsp"
_SERVERS, _DEFINITIONS = "language-servers", "language-server"
# Helix's default of 20 s is shorter than a deep search.
_TIMEOUT_SECONDS = 60
_CONFIG_VARIABLE, _CONFIG_DEFAULT = (
    ("APPDATA", "AppData/Roaming") if sys.platform == "win32" else ("XDG_CONFIG_HOME", ".config")
)
_LEFT_ALONE = frozenset(
    # Writing a commit message should not start an indexer.
    {"git-commit", "git-notes", "git-rebase", "jjdescription"}
    # Their default servers have feature filters, which `hx --health` does not show and a new list would drop.
    | {"gjs", "gts", "pkgbuild"}
)
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_TRAILING_COMMENTS = re.compile(r"(?m)(?:^[ \t]*(?:#.*)?\n)*\Z")

_Defaults = dict[str, list[str]]


class _Language(msgspec.Struct, rename="kebab"):
    name: str
    language_servers: list[str | dict[str, Any]] | None = None

    @property
    def has_ours(self) -> bool:
        return any(
            (each.get("name") if isinstance(each, dict) else each) == _NAME for each in self.language_servers or ()
        )


class _Config(msgspec.Struct, rename="kebab"):
    language: list[_Language] = []
    language_server: dict[str, Any] = {}


def run(write: bool) -> int:
    folder = os.environ.get(_CONFIG_VARIABLE, "")
    path = (Path(folder) if os.path.isabs(folder) else Path.home() / _CONFIG_DEFAULT) / "helix/languages.toml"
    raw = path.read_bytes() if path.exists() else b""
    before = text.decode(raw)
    if before.count("\ufffd") > raw.count("\ufffd".encode()):
        raise UserError(f"{path} is not UTF-8. Save it as UTF-8, then run this again.")
    try:
        after = _with_fc_lsp(before, _default_servers())
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise UserError(f"{path}: {error}. Fix that, then run this again.") from error
    if not write:
        print(after, end="")
    elif after == before:
        print(f"{text.printable(str(path))} already has fc-lsp.")
    else:
        backup = _replace(path, after.replace("\n", "\r\n") if b"\r\n" in raw else after)
        print(text.printable(f"Added fc-lsp to {path}." + (f" The old file is {backup}." if backup else "")))
        print("Restart Helix, open a file, and search with Space S.")
    return 0


def _replace(path: Path, content: str) -> Path | None:
    """Returns the backup. A link, as into a dotfiles repository, stays a link."""
    target, backup = path.resolve(), None
    try:
        with storage.replacing(target) as file:
            file.write(content.encode())
            if target.exists():
                names = (path.with_name(f"{path.name}.bak{number or ''}") for number in itertools.count())
                backup = next(itertools.filterfalse(os.path.lexists, names))
                shutil.copy2(target, backup)
        if backup:
            shutil.copymode(backup, target)
    except OSError as error:
        raise UserError(
            f"Cannot write {target}: {error.strerror}. Without --write, this command prints the new file."
        ) from error
    return backup


def _default_servers() -> _Defaults:
    """Each language's built-in servers, which a list in the user's file replaces."""
    rows = [line.split() for line in _health_table().splitlines() if line.strip()]
    if len(rows) < 2 or rows[0][0] != "Language":
        raise UserError("Cannot read the output of `hx --health languages`. This command was made for Helix 25.07.")
    defaults: _Defaults = {}
    for cells in rows[1:]:
        # A language's further servers have a row each, which starts with a tick or a cross.
        if cells[0].isascii() or len(cells[0]) > 1:
            servers = defaults[cells.pop(0)] = []
        if cells[0] != "None":
            servers.append(cells[1])
    if any(name.endswith("…") for name in itertools.chain(defaults, *defaults.values())):
        raise UserError("Helix cut its list of languages to the terminal. Widen that to 250 columns and try again.")
    return defaults


def _health_table() -> str:
    helix = shutil.which("hx") or shutil.which("helix")
    if helix is None:
        raise UserError("Helix is not on PATH as `hx` or `helix`. It is needed to list its default language servers.")
    with tempfile.TemporaryDirectory() as empty:
        # Helix cuts names to the terminal's width. In a session with no terminal it asks tput, which reads COLUMNS.
        done = subprocess.run(
            [os.path.abspath(helix), "--health", "languages"],
            env=os.environ | {_CONFIG_VARIABLE: empty, "COLUMNS": "1000", "TERM": "dumb"},
            cwd=empty,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            start_new_session=True,
        )
    return _COLOUR.sub("", text.decode(done.stdout))


def _with_fc_lsp(source: str, defaults: _Defaults) -> str:
    config = _parse(source)
    listed = {language.name for language in config.language if language.language_servers is not None}
    entries = iter(config.language)
    sections = []
    for section in _sections(source.removesuffix("\n") + "\n" if source else ""):
        # Comments at the end of a section are about the next, so a new key goes above them.
        body = _TRAILING_COMMENTS.sub("", section)
        body = body if _is_toml(body) else section
        document = tomlkit.parse(body)
        tables = document.get("language")
        for table, language in zip(tables if isinstance(tables, list) else (), entries, strict=False):
            if _SERVERS in table and not language.has_ours:
                table[_SERVERS].append(_NAME)
            elif language.name not in listed | _LEFT_ALONE:
                table[_SERVERS] = [*defaults.get(language.name, ()), _NAME]
        sections.append(document.as_string() + section[len(body) :])
    return _with_additions("".join(sections), defaults)


def _with_additions(source: str, defaults: _Defaults) -> str:
    """Define the server, and add an entry for each language that still lacks it. Helix uses a language's last list."""
    config = _parse(source)
    languages = {name: _Language(name, [*servers]) for name, servers in defaults.items() if name not in _LEFT_ALONE}
    languages |= {language.name: language for language in config.language if language.language_servers is not None}
    entries = [
        {"name": language.name, _SERVERS: [*map(_inline, language.language_servers or ()), _NAME]}
        for language in languages.values()
        if not language.has_ours
    ]
    if _NAME not in config.language_server:
        source = _extended(source, _DEFINITIONS, {_NAME: _definition()})
    return _extended(source, "language", entries) if entries else source


def _extended(source: str, key: str, more: dict[str, Any] | list[dict[str, Any]]) -> str:
    """Add to a top-level table or array of tables: at the end of the file, or in place if that is written inline."""
    appended = (f"{source}\n" if source else "") + tomlkit.dumps({key: more})
    if _is_toml(appended):
        return appended
    first, *others = _sections(source)
    document: Any = tomlkit.parse(first)
    if isinstance(more, dict):
        document[key].update({name: _inline(value) for name, value in more.items()})
    else:
        document[key].extend(map(_inline, more))
        document[key].multiline(True)
    return "".join([document.as_string(), *others])


def _definition() -> dict[str, Any]:
    found = shutil.which(_NAME)
    # A virtual environment is on PATH only while it is active.
    if found and not (sys.prefix != sys.base_prefix and Path(found).is_relative_to(sys.prefix)):
        return {"command": _NAME, "timeout": _TIMEOUT_SECONDS}
    return {"command": sys.executable, "args": ["-P", "-m", "fc_lsp"], "timeout": _TIMEOUT_SECONDS}


def _sections(source: str) -> Iterator[str]:
    """The text cut before each table header. Given a whole file, tomlkit would regroup its tables."""
    section = ""
    for line in source.splitlines(keepends=True):
        # Inside an array or a string, the text so far is not yet TOML.
        if line.lstrip().startswith("[") and section[-1:] in ("", "\n") and _is_toml(section):
            yield section
            section = ""
        section += line
    yield section


def _is_toml(source: str) -> bool:
    try:
        tomllib.loads(source)
    except tomllib.TOMLDecodeError:
        return False
    return True


def _parse(source: str) -> _Config:
    return msgspec.convert(tomllib.loads(source), _Config)


def _inline(value: str | dict[str, Any]) -> object:
    if isinstance(value, str):
        return value
    table = tomlkit.inline_table()
    table.update(value)
    return table
