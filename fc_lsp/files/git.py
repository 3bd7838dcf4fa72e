"""What git knows about a folder, asked in ways that run nothing the repository configures."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from pathlib import Path

from msgspec import Struct, structs

from fc_lsp.files.reading import UNTRUSTED, digest_of, read_source, settled_stamp
from fc_lsp.text import decode_keeping_line_ends

_MAX_CONTROL_BYTES = 10_000_000
# Every repository's own file has a format version, which shows whether git read that file.
_KEYS = (
    r"^(core\.(excludesfile|ignorecase|bare|sparsecheckout(cone)?|repositoryformatversion)"
    r"|safe\..*|include(if\..*)?\.path)$"
)


def read_control_file(path: str, follow_link: bool = True) -> bytes:
    """An ignore file or one of git's own; empty if it is missing."""
    return read_source(os.path.realpath(path) if follow_link else path, _MAX_CONTROL_BYTES, _decode).text


def _decode(raw: bytes) -> str:
    """To git, a lone CR among other line ends is part of a name."""
    text = decode_keeping_line_ends(raw)
    return (text + "\n").replace("\r\n", "\n") if "\n" in text else text.replace("\r", "\n")


def program() -> str | None:
    """Unlike `shutil.which`, this never looks in the current folder, which may be the workspace."""
    name = "git.exe" if sys.platform == "win32" else "git"
    paths = (os.path.join(folder, name) for folder in os.get_exec_path() if os.path.isabs(folder))
    return next((path for path in paths if os.path.isfile(path) and os.access(path, os.X_OK)), None)


def _run(*arguments: str) -> bytes | None:
    """None if git is missing or fails. Finding nothing, for which git exits with 1, is no failure."""
    if (git := program()) is None:
        return None
    environment = {key: value for key, value in os.environ.items() if key[:4] != "GIT_" or key[:10] == "GIT_CONFIG"}
    environment |= {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}
    command = [git, "-c", "core.fsmonitor=", "-c", f"core.hooksPath={os.devnull}", *arguments]
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            cwd=sys.prefix,
            env=environment,
            timeout=20,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except (OSError, ValueError, subprocess.TimeoutExpired):
        return None
    return done.stdout if done.returncode in (0, 1) else None


def _ask(top: str, *arguments: str) -> bytes:
    """Git finds the repository itself, and so applies `safe.directory`, which it skips for one that it is told of."""
    return _run("-C", top, "--work-tree", top, *arguments) or b""


def repository_root(folder: str) -> str | None:
    return next(repository_tops(folder), None)


def repository_tops(folder: str) -> Iterator[str]:
    """The repositories around a folder, nearest first.

    One in the home folder holds dotfiles, so it counts only for the folders in which it tracks something.
    """
    path = Path(folder)
    for above in (path, *path.parents):
        if os.path.lexists(above / ".git") and (above == path or above != home() or _tracks_below(above, path)):
            yield str(above)


def ignores(top: str, folder: str) -> bool:
    return top != folder and bool(_ask(top, "check-ignore", "--", os.path.join(folder, "")))


def home() -> Path:
    return Path(os.path.realpath(Path.home()))


def _tracks_below(top: Path, folder: Path) -> bool:
    return bool(_ask(str(top), "--literal-pathspecs", "ls-files", "--", folder.relative_to(top).as_posix()))


class Config(Struct, frozen=True, array_like=True, gc=False):
    """What git's configuration says about the files of one folder. It holds while `key` stays the same."""

    excludes_file: bytes
    ignores_case: bool
    is_bare: bool
    may_lack_ignore_files: bool  # A sparse checkout by patterns can leave out a folder's `.gitignore`.
    sources: tuple[bytes, ...]  # The files that git read or would read. The first is one that no other folder has.
    key: int = UNTRUSTED


def _parse_config(listed: bytes, folder: str) -> Config:
    """`listed` is what `git config --show-origin` printed in that folder."""
    values, sources = {}, []
    fields = os.fsdecode(listed).split("\0")
    for origin, entry in zip(fields[::2], fields[1::2], strict=False):
        key, has_value, value = entry.partition("\n")
        values[key] = value if has_value else "true"
        if origin.startswith("file:"):
            sources.append(source := os.path.join(folder, origin.removeprefix("file:")))
            if key.endswith(".path"):
                sources.append(os.path.join(os.path.dirname(source), os.path.expanduser(value)))

    def is_on(key: str) -> bool:
        return values.get(key, "").lower() not in ("", "0", "false", "no", "off")

    excludes_file = values.get("core.excludesfile", os.path.join(_user_folder(), "ignore"))
    return Config(
        os.fsencode(os.path.expanduser(excludes_file)),
        is_on("core.ignorecase"),
        is_on("core.bare"),
        is_on("core.sparsecheckout") and not is_on("core.sparsecheckoutcone"),
        tuple(dict.fromkeys(map(os.fsencode, sources))),
    )


def _list_config(*place: str) -> bytes | None:
    return _run(*place, "config", "-z", "--show-origin", "--get-regexp", _KEYS)


def _user_folder() -> str:
    return os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git")


class Layout:
    """Where a repository keeps its own files. Read without git, so that its rules hold where git is missing."""

    def __init__(self, top: str) -> None:
        self.top = top
        self.git_dir = os.path.join(top, ".git")
        if pointer := read_control_file(self.git_dir).removeprefix(b"gitdir:").strip():
            self.git_dir = _follow(top, pointer)
        common = read_control_file(os.path.join(self.git_dir, "commondir")).strip()
        common_dir = _follow(self.git_dir, common) if common else self.git_dir
        self.is_worktree = bool(common)
        self.head_file = os.path.join(self.git_dir, "HEAD")
        self.index_file = os.path.join(self.git_dir, "index")
        self.exclude_file = os.path.join(common_dir, "info", "exclude")
        self.config_file = os.path.join(common_dir, "config")
        self.worktree_config_file = os.path.join(self.git_dir, "config.worktree")


def _follow(folder: str, pointer: bytes) -> str:
    return os.path.normpath(os.path.join(folder, pointer.decode().replace("\0", "")))


class Repository:
    """A work tree that git accepts. Paths run from its top."""

    def __init__(self, layout: Layout, config: Config) -> None:
        self.layout = layout
        self.config = config

    def tracks(self, path: str) -> bool:
        return (path.lower() if self.config.ignores_case else path) in self._tracked

    @cached_property
    def _tracked(self) -> frozenset[str]:
        """Tracked files, and the folders that lead to them."""
        names = os.fsdecode(_ask(self.layout.top, "ls-files", "-z"))
        paths = set((names.lower() if self.config.ignores_case else names).split("\0"))
        level = paths
        while level := {path.rpartition("/")[0] for path in level} - paths:
            paths |= level
        return frozenset(paths)

    @cached_property
    def absent_ignore_files(self) -> dict[str, str]:
        """For each folder whose `.gitignore` is left out of the checkout, the id of that file. Git still obeys it."""
        if not self.config.may_lack_ignore_files:
            return {}
        listed = os.fsdecode(_ask(self.layout.top, "ls-files", "-z", "-t", "--stage", "--", ":(glob)**/.gitignore"))
        entries = (entry.partition("\t") for entry in listed.split("\0") if entry.startswith("S 100"))
        return {path.removesuffix(".gitignore"): details.split()[2] for details, _, path in entries}

    def read_ignore_file(self, object_id: str) -> bytes:
        return _decode(_ask(self.layout.top, "cat-file", "blob", object_id)).encode()


class Git:
    """Asks for the user's configuration once, and for a repository's only when a file that it rests on has changed."""

    def __init__(self, depend: Callable[[str], None], known: Iterable[Config] = ()) -> None:
        """`depend` hears of each of those files. `known` holds earlier answers, which spare a restart a run of git."""
        self._depend = depend
        self._known = {config.sources[0]: config for config in known if config.sources}
        depend(os.path.expanduser("~/.gitconfig"))
        depend(os.path.join(_user_folder(), "config"))
        listed = _list_config("--git-dir", os.devnull) or b""
        self.user_config = _parse_config(listed, sys.prefix)
        self._user_digest = digest_of(listed)
        self._depend_on(self.user_config.sources)

    def repository(self, layout: Layout) -> Repository | None:
        """None for one that is bare, or that git refuses because someone else owns it."""
        own = tuple(map(os.fsencode, (layout.worktree_config_file, layout.config_file)))
        self._depend_on(own)
        config = self._known.get(own[0])
        if config is None or config.key == UNTRUSTED or config.key != self._key(layout, config.sources):
            config = self._ask_config(layout, own)
        if config is None or (config.is_bare and not layout.is_worktree):
            return None
        self._depend_on(config.sources)
        return Repository(layout, config)

    def _ask_config(self, layout: Layout, own: tuple[bytes, ...]) -> Config | None:
        if (listed := _list_config("-C", layout.top)) is None:
            return structs.replace(self.user_config, sources=())
        config = _parse_config(listed, layout.top)
        was_read = os.path.realpath(os.fsencode(layout.config_file)) in map(os.path.realpath, config.sources)
        if not was_read and not _is_accepted(layout):
            return None
        branch = [os.fsencode(layout.head_file)] * (b"\0includeif.onbranch:" in listed)
        sources = tuple(dict.fromkeys((*own, *config.sources, *branch)))
        return structs.replace(config, sources=sources, key=self._key(layout, sources))

    def _key(self, layout: Layout, sources: Iterable[bytes]) -> int:
        stamps = [settled_stamp(status) if (status := _status(source)) else -1 for source in sources]
        owners = [status.st_uid for place in (layout.top, layout.git_dir) if (status := _status(place))]
        return UNTRUSTED if UNTRUSTED in stamps else hash((self._user_digest, *stamps, *owners))

    def _depend_on(self, sources: Iterable[bytes]) -> None:
        for source in sources:
            self._depend(os.fsdecode(source))


def _is_accepted(layout: Layout) -> bool:
    found = os.fsdecode(_ask(layout.top, "rev-parse", "--absolute-git-dir")).removesuffix("\n")
    return bool(found) and os.path.realpath(found) == os.path.realpath(layout.git_dir)


def _status(path: str | bytes) -> os.stat_result | None:
    try:
        return os.stat(path)
    except OSError:
        return None
