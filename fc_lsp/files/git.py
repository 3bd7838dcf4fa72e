"""What git knows about a folder, asked in ways that run nothing the repository configures."""

import os
import re
import shutil
import subprocess
import sys
from functools import cached_property
from pathlib import Path

from fc_lsp.files.reading import read_source

_MAX_CONFIG_BYTES = 10_000_000
_IGNORES_CASE = re.compile(rb"^\s*ignorecase\s*=\s*true", re.IGNORECASE | re.MULTILINE)
_MAY_NAME_EXCLUDES = re.compile(rb"excludesfile|\[\s*include", re.IGNORECASE)


def read_control_file(path: str) -> bytes:
    """An ignore file or one of git's own; empty if it is missing."""
    return read_source(os.path.realpath(path), _MAX_CONFIG_BYTES).text


def _git(*arguments: str) -> bytes:
    """Empty if git is missing or refuses."""
    program = shutil.which("git")
    # A relative result is a program in the current folder, which may be the workspace.
    if program is None or not os.path.isabs(program):
        return b""
    environment = {key: value for key, value in os.environ.items() if key[:4] != "GIT_" or key[:10] == "GIT_CONFIG"}
    environment |= {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}
    command = [program, "-c", "core.fsmonitor=", "-c", f"core.hooksPath={os.devnull}", *arguments]
    try:
        return subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, cwd=sys.prefix, env=environment, timeout=20
        ).stdout
    except (OSError, subprocess.TimeoutExpired):
        return b""


def _excludes_file(git_dir: str) -> str:
    return os.fsdecode(_git("--git-dir", git_dir, "config", "--path", "--get", "core.excludesFile").rstrip(b"\r\n"))


def global_excludes_file() -> str:
    default = Path(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git", "ignore")
    return _excludes_file(os.devnull) or str(default)


def repository_root(folder: str) -> str | None:
    path = Path(folder)
    return next((str(above) for above in (path, *path.parents) if os.path.lexists(above / ".git")), None)


class Repository:
    def __init__(self, top: str, global_excludes: str) -> None:
        self.top = top
        self._git_dir = os.path.join(top, ".git")
        if pointer := read_control_file(self._git_dir).removeprefix(b"gitdir:").strip():
            self._git_dir = _follow(top, pointer)
        common = read_control_file(os.path.join(self._git_dir, "commondir")).strip()
        common_dir = _follow(self._git_dir, common) if common else self._git_dir
        self.is_worktree = bool(common)
        self.index_file = os.path.join(self._git_dir, "index")
        self.config_file = os.path.join(common_dir, "config")
        config = read_control_file(self.config_file)
        self.ignores_case = bool(_IGNORES_CASE.search(config))
        own_excludes = _MAY_NAME_EXCLUDES.search(config) and _excludes_file(self._git_dir)
        self.exclude_files = (
            os.path.join(top, own_excludes or global_excludes),
            os.path.join(common_dir, "info", "exclude"),
        )

    @cached_property
    def tracked(self) -> frozenset[str]:
        """Tracked files, and the folders that lead to them."""
        listed = _git("--git-dir", self._git_dir, "--work-tree", self.top, "-C", self.top, "ls-files", "-z")
        paths = set(os.fsdecode(listed).split("\0"))
        level = paths
        while level := {path.rpartition("/")[0] for path in level} - paths:
            paths |= level
        return frozenset(paths)


def _follow(folder: str, pointer: bytes) -> str:
    return os.path.normpath(os.path.join(folder, pointer.decode().replace("\0", "")))
