"""Settings: the user's `config.toml`, then the editor's options."""

import difflib
import re
import tomllib
from collections.abc import Mapping
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from fc_lsp import storage, text
from fc_lsp.errors import UserError

_Positive = Annotated[int, Meta(gt=0)]
_BAD_RESTRICTION = re.compile(r"bad value for `(?:exclude|remote|deny|noexternal)`")


class RemoteSettings(Struct, frozen=True, kw_only=True):
    no_external: bool = False
    deny: tuple[str, ...] = ()
    provider: Literal["windsurf", "openai"] | None = None
    url: str = ""
    model: str = ""
    key_variable: Annotated[str, Meta(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")] = "FC_LSP_REMOTE_KEY"
    context_tokens: Annotated[int, Meta(ge=512)] | None = None
    deadline_seconds: Annotated[float, Meta(gt=0, le=3600)] = 55


class Settings(Struct, frozen=True, kw_only=True):
    exclude: tuple[str, ...] = ()
    also_index: tuple[str, ...] = ()
    file_types: dict[str, str] = {}
    max_file_bytes: Annotated[int, Meta(gt=0, le=16_000_000)] = 8_000_000
    max_line_length: _Positive = 1_000
    max_files: _Positive = 200_000
    max_cache_bytes: Annotated[int, Meta(ge=0)] = 2_000_000_000
    allow_home_folder: bool = False
    max_query_length: _Positive = 200_000
    max_results: _Positive = 1_000
    max_message_bytes: _Positive = 64_000_000
    workspace_symbols: bool = True
    remote: RemoteSettings = RemoteSettings()


def load_settings() -> tuple[Settings, list[str]]:
    """The user's settings, and a message for each part of the file that could not be used."""
    path = storage.config_file()
    try:
        table = tomllib.loads(text.decode(path.read_bytes()))
    except (FileNotFoundError, NotADirectoryError):
        return Settings(), []
    except (OSError, ValueError, RecursionError) as error:
        settings, problems = Settings(), [str(error)]
    else:
        settings, problems = _overlay(Settings(), table)
    if problems:
        # The unusable part may be the very line that forbids or narrows remote search.
        settings = narrow_remote(settings, no_external=True)
    return settings, [f"{path}: {problem}. Deep search is off until this is fixed." for problem in problems]


def with_editor_options(user: Settings, options: object) -> tuple[Settings, list[str]]:
    """Apply an editor's options. They may come from a cloned repository, so they can only narrow remote search."""
    if not options:
        return user, []
    if not isinstance(options, Mapping):
        return user, ["Editor settings must be an object of setting names and values."]
    wanted, problems = _overlay(user, options)
    problems += (
        f"`remote.{name}` is read from {storage.config_file()} only"
        for name in RemoteSettings.__struct_fields__
        if name not in ("no_external", "deny") and getattr(wanted.remote, name) != getattr(user.remote, name)
    )
    users_own = {name: getattr(user, name) for name in ("also_index", "max_cache_bytes")}
    problems += (
        f"`{name}` is read from {storage.config_file()} only"
        for name, value in users_own.items()
        if getattr(wanted, name) != value
    )
    merged = msgspec.structs.replace(
        wanted,
        exclude=tuple(dict.fromkeys(user.exclude + wanted.exclude)),
        file_types=user.file_types | wanted.file_types,
        remote=user.remote,
        **users_own,
    )
    # What a malformed restriction was meant to hide must not be sent.
    unclear = any(_BAD_RESTRICTION.match(fold(problem)) for problem in problems)
    if unclear:
        problems.append("deep search is off until that is fixed")
    narrowed = narrow_remote(merged, no_external=wanted.remote.no_external or unclear, deny=wanted.remote.deny)
    return narrowed, [f"Editor settings: {problem}." for problem in problems]


def narrow_remote(settings: Settings, *, no_external: bool = False, deny: tuple[str, ...] = ()) -> Settings:
    remote = msgspec.structs.replace(
        settings.remote,
        no_external=settings.remote.no_external or no_external,
        deny=tuple(dict.fromkeys(settings.remote.deny + deny)),
    )
    return msgspec.structs.replace(settings, remote=remote)


def require_valid(loaded: tuple[Settings, list[str]]) -> Settings:
    settings, problems = loaded
    if problems:
        raise UserError(" ".join(problems))
    return settings


def _overlay(base: Any, table: Mapping[str, object]) -> tuple[Any, list[str]]:
    """Set each field that the table names, in snake, kebab or camel case. One bad value spoils only itself."""
    fields = {fold(field.name): field for field in msgspec.structs.fields(base)}
    problems: list[str] = []
    for key, value in table.items():
        field = fields.get(fold(key))
        if field is None:
            close = difflib.get_close_matches(fold(key), fields, n=1)
            problems.append(f"unknown setting `{key}`" + (f" (is it `{fields[close[0]].name}`?)" if close else ""))
            continue
        present = getattr(base, field.name)
        # Lua and Emacs Lisp cannot tell an empty list from an empty table.
        if value is None or value in ([], {}):
            continue
        try:
            if isinstance(present, Struct) and isinstance(value, Mapping):
                value, nested = _overlay(present, value)
                problems += nested
            else:
                value = msgspec.convert(value, field.type)
                msgspec.json.encode(value)  # Refuses half of a surrogate pair.
            base = msgspec.structs.replace(base, **{field.name: value})
        except (msgspec.ValidationError, UnicodeError) as error:
            problems.append(f"bad value for `{key}`: {error}")
    return base, problems


def fold(key: str) -> str:
    return key.replace("_", "").replace("-", "").lower()
