"""What git knows about a folder, asked in ways that run nothing the repository configures."""

import os
import re
import subprocess
import sys
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from fc_lsp.files.reading import read_source
from fc_lsp.text import decode_keeping_line_ends

_MAX_CONFIG_BYTES = 10_000_000
_IGNORES_CASE = re.compile(rb"^\s*ignorecase\s*=\s*true", re.IGNORECASE | re.MULTILINE)
_MAY_NAME_EXCLUDES = re.compile(rb"excludesfile|\[\s*include", re.IGNORECASE)


def read_control_file(path: str, follow_link: bool = True) -> bytes:
    """An ignore file or one of git's own; empty if it is missing."""
    return read_source(os.path.realpath(path) if follow_link else path, _MAX_CONFIG_BYTES, _decode).text


def _decode(raw: bytes) -> str:
    """To git, a lone CR among other line ends is part of a name."""
    text = decode_keeping_line_ends(raw)
    return (text + "\n").replace("\r\n", "\n") if "\n" in text else text.replace("\r", "\n")


def program() -> str | None:
    """Unlike `shutil.which`, this never looks in the current folder, which may be the workspace."""
    name = "git.exe" if sys.platform == "win32" else "git"
    paths = (os.path.join(folder, name) for folder in os.get_exec_path() if os.path.isabs(folder))
    return next((path for path in paths if os.path.isfile(path) and os.access(path, os.X_OK)), None)


def _git(*arguments: str) -> bytes:
    """Empty if git is missing or refuses."""
    if (git := program()) is None:
        return b""
    environment = {key: value for key, value in os.environ.items() if key[:4] != "GIT_" or key[:10] == "GIT_CONFIG"}
    environment |= {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}
    command = [git, "-c", "core.fsmonitor=", "-c", f"core.hooksPath={os.devnull}", *arguments]
    try:
        return subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            cwd=sys.prefix,
            env=environment,
            timeout=20,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        ).stdout
    except (OSError, ValueError, subprocess.TimeoutExpired):
        return b""


class Excludes(NamedTuple):
    """The user's own ignore file."""

    path: str
    varies: bool  # An `includeIf` may name another for some repositories.


def configured_excludes(git_dir: str = os.devnull) -> Excludes:
    listed = _git(
        "--git-dir", git_dir, "config", "-z", "--path", "--get-regexp", r"^(core\.excludesfile|includeif\..*)$"
    )
    values = dict(entry.partition("\n")[::2] for entry in os.fsdecode(listed).split("\0") if entry)
    return Excludes(values.pop("core.excludesfile", os.path.join(_user_folder(), "ignore")), bool(values))


def user_config_files() -> tuple[str, str]:
    return os.path.expanduser("~/.gitconfig"), os.path.join(_user_folder(), "config")


def _user_folder() -> str:
    return os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git")


def repository_root(folder: str) -> str | None:
    path = Path(folder)
    return next((str(above) for above in (path, *path.parents) if os.path.lexists(above / ".git")), None)


class Repository:
    def __init__(self, top: str, excludes: Excludes) -> None:
        self.top = top
        self._git_dir = os.path.join(top, ".git")
        if pointer := read_control_file(self._git_dir).removeprefix(b"gitdir:").strip():
            self._git_dir = _follow(top, pointer)
        common = read_control_file(os.path.join(self._git_dir, "commondir")).strip()
        common_dir = _follow(self._git_dir, common) if common else self._git_dir
        self.is_worktree = bool(common)
        self.head_file = os.path.join(self._git_dir, "HEAD")
        self.index_file = os.path.join(self._git_dir, "index")
        self.config_file = os.path.join(common_dir, "config")
        config = read_control_file(self.config_file)
        self.ignores_case = bool(_IGNORES_CASE.search(config))
        if excludes.varies or _MAY_NAME_EXCLUDES.search(config):
            excludes = configured_excludes(self._git_dir)
        own_exclude = os.path.join(common_dir, "info", "exclude")
        self.exclude_files = (os.path.join(top, excludes.path), own_exclude) if excludes.path else (own_exclude,)

    def tracks(self, path: str) -> bool:
        return (path.lower() if self.ignores_case else path) in self._tracked

    @cached_property
    def _tracked(self) -> frozenset[str]:
        """Tracked files, and the folders that lead to them."""
        listed = _git("--git-dir", self._git_dir, "--work-tree", self.top, "-C", self.top, "ls-files", "-z")
        names = os.fsdecode(listed)
        paths = set((names.lower() if self.ignores_case else names).split("\0"))
        level = paths
        while level := {path.rpartition("/")[0] for path in level} - paths:
            paths |= level
        return frozenset(paths)


def _follow(folder: str, pointer: bytes) -> str:
    return os.path.normpath(os.path.join(folder, pointer.decode().replace("\0", "")))
