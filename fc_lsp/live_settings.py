"""The settings of a running server, which follow the user's `config.toml` and the editor's options as they change."""

from collections.abc import Mapping

import msgspec

from fc_lsp import storage
from fc_lsp.settings import Settings, fold, load_settings, narrow_remote, with_editor_options

SECTION = "fc-lsp"
_NAMES = frozenset(fold(field.name) for field in msgspec.structs.fields(Settings))


class LiveSettings:
    def __init__(self, *, no_external: bool, deny: tuple[str, ...]) -> None:
        """The server's own arguments, which no change of settings lifts."""
        self._no_external, self._deny = no_external, deny
        self._file = storage.config_file()
        self._file_state = self._read_file()
        self._initial: object = None
        self._changes: Mapping[str, object] = {}
        self._resolve()

    def refresh(self) -> bool:
        """Returns whether the file has changed. This is cheap enough to ask before every request."""
        before, self._file_state = self._file_state, self._read_file()
        if before != self._file_state:
            self._resolve()
        return before != self._file_state

    def start_with(self, initialization_options: object) -> None:
        """Their `fc-lsp` section, if they have one, counts as the editor's first change."""
        self._initial = initialization_options
        if isinstance(initialization_options, Mapping) and SECTION in initialization_options:
            self._initial = {name: value for name, value in initialization_options.items() if name != SECTION}
            self._changes = _own_part(initialization_options) or {}
        self._resolve()

    def change(self, sent: object) -> None:
        """What an editor sends replaces what it last sent, and lies on top of its initialization options."""
        if (changes := _own_part(sent)) is not None:
            self._changes = changes
            self._resolve()

    def _read_file(self) -> bytes | int | None:
        try:
            return self._file.read_bytes()
        except OSError as error:
            return error.errno

    def _resolve(self) -> None:
        user, file_problems = load_settings()
        self.user = narrow_remote(user, no_external=self._no_external, deny=self._deny)
        self.current, problems = with_editor_options(self.user, _overlaid(self._initial, self._changes))
        self.problems = file_problems + problems


def _own_part(sent: object) -> Mapping[str, object] | None:
    """Some editors send this server's settings alone, and others a section for each server."""
    if not isinstance(sent, Mapping):
        return None
    for name, section in sent.items():
        if fold(name) == fold(SECTION):
            return section if isinstance(section, Mapping) else {}
    is_own = any(fold(name) in _NAMES for name in sent)
    return sent if is_own else None


def _overlaid(under: object, over: Mapping[str, object]) -> object:
    if not over or not isinstance(under, Mapping):
        return over or under
    merged = {fold(name): (name, value) for name, value in under.items()}
    for name, value in over.items():
        if fold(name) == "remote" and "remote" in merged and isinstance(value, Mapping):
            value = _overlaid(merged["remote"][1], value)
        merged[fold(name)] = (name, value)
    return dict(merged.values())
