"""The one file policy: whether an entry of a folder counts, judged by its name and the rules in force there."""

import copy
import os
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from fc_lsp.files import git
from fc_lsp.files.globs import IgnoreRules, PathGlobs
from fc_lsp.files.languages import Languages, is_lock_file
from fc_lsp.files.reading import digest_of, stamp_of
from fc_lsp.files.reasons import Reason
from fc_lsp.files.secrets import SECRET_FOLDERS, is_secret_file
from fc_lsp.text import well_formed

_FOLDER_MARKS = {"pyvenv.cfg": Reason.ENVIRONMENT, "conda-meta": Reason.ENVIRONMENT, "CACHEDIR.TAG": Reason.TOOL_FOLDER}
_TOOL_FOLDERS = frozenset(
    ".git .hg .svn .jj node_modules bower_components __pycache__ .venv .tox .nox .terraform .gradle .direnv".split()  # noqa: SIM905
)
# Entries that change how their folder is judged.
CONTROL_NAMES = frozenset({".git", ".gitignore", ".sembleignore", *_FOLDER_MARKS})


class _IgnoreFile:
    def __init__(self, path: str, base: str, ignore_case: bool, follow_link: bool = True) -> None:
        self._lines = git.read_control_file(path, follow_link)
        self._base_length = len(base)
        self._ignore_case = ignore_case
        self.key = digest_of(self._lines + bytes([ignore_case]))

    @cached_property
    def _rules(self) -> IgnoreRules:
        return IgnoreRules(self._lines.decode().split("\n"), self._ignore_case)

    def verdict(self, path: str, is_folder: bool) -> bool | None:
        return self._rules.verdict(path[self._base_length :], is_folder) if self._lines else None


def _ignored_by(files: tuple[_IgnoreFile, ...], path: str, is_folder: bool) -> bool:
    for file in reversed(files):
        if (verdict := file.verdict(path, is_folder)) is not None:
            return verdict
    return False


class Scope:
    """The rules in force in one folder. Paths here run from the top of the enclosing repository."""

    def __init__(self) -> None:
        self.key = 0  # Equal keys mean equal rules.
        self.git_files: tuple[_IgnoreFile, ...] = ()
        self.semble_files: tuple[_IgnoreFile, ...] = ()
        self.repository: git.Repository | None = None
        self.repository_prefix = ""
        self.index_stamp = 0
        self.tracked_only = False  # Inside an ignored folder that holds tracked files.
        self.refusal: Reason | None = None

    def is_ignored(self, path: str, is_folder: bool) -> bool:
        return self.tracked_only or _ignored_by(self.git_files, path, is_folder)

    def is_tracked(self, path: str) -> bool:
        return self.repository is not None and self.repository.tracks(path[len(self.repository_prefix) :])


class Policy:
    """Rules as they stood when this was made. Folders are relative to the root, and end with `/` unless empty."""

    def __init__(self, root: str, languages: Languages, exclude: tuple[str, ...], depend: Callable[[str], None]):
        """`depend` hears of each file outside the walk that the rules rest on, before that file is read."""
        self._root = root
        self._languages = languages
        self._exclude = PathGlobs(exclude) if exclude else None
        self._depend = depend
        for path in git.user_config_files():
            depend(path)
        self._excludes = git.configured_excludes()
        self._top = git.repository_root(root) or root
        above = Path(root).relative_to(self._top).parts
        self._prefix = "".join(part + "/" for part in above)
        self.outer_scope = Scope()
        self.outer_scope.git_files = (self._outside_file(os.path.join(root, self._excludes.path), "", False),)
        self.outer_scope.key = hash((self.outer_scope.git_files[0].key, digest_of(repr(exclude).encode())))
        for depth in range(len(above)):
            folder = "".join(part + "/" for part in above[:depth])
            for name in (".gitignore", ".sembleignore"):
                depend(os.path.join(self._top, *above[:depth], name))
            controls = (".gitignore", ".sembleignore") if depth else (".git", ".gitignore", ".sembleignore")
            self.outer_scope = self._with_controls(self.outer_scope, folder, controls)

    def enter(self, outer: Scope, folder: str, controls: Collection[str], ignored: bool) -> Scope:
        """The scope of a folder that holds those control entries."""
        if not controls and ignored == outer.tracked_only:
            return outer
        scope = copy.copy(outer)
        scope.tracked_only = ignored
        scope.key = hash((outer.key, ignored))
        scope = self._with_controls(scope, self._prefix + folder, controls)
        if folder:
            scope.refusal = next((reason for mark, reason in _FOLDER_MARKS.items() if mark in controls), None)
            nested = scope.repository if scope.repository is not outer.repository else None
            if nested and nested.is_worktree and self._in_clone(outer):
                scope.refusal = Reason.WORKTREE
        return scope

    def judge(self, scope: Scope, folder: str, name: str, is_folder: bool) -> tuple[str | Reason, bool]:
        """A file's language (empty for a folder) or the reason against it, and whether ignore rules match it."""
        verdict = _judge_folder(name) if is_folder else self._judge_file(folder, name)
        if isinstance(verdict, Reason):
            return verdict, False
        path = self._prefix + folder + name
        if _ignored_by(scope.semble_files, path, is_folder) or (
            self._exclude and self._exclude.matches(folder + name + "/" * is_folder)
        ):
            return Reason.EXCLUDED, False
        if scope.is_ignored(path, is_folder):
            return verdict if scope.is_tracked(path) else Reason.IGNORED, True
        return verdict, False

    def _judge_file(self, folder: str, name: str) -> str | Reason:
        if well_formed(name) != name:
            return Reason.BAD_NAME
        if name == ".git":
            return Reason.TOOL_FOLDER
        if is_secret_file(os.path.basename(folder[:-1] or self._root), name):
            return Reason.SECRET
        if is_lock_file(name):
            return Reason.LOCK_FILE
        if name.lower().endswith((".min.js", ".min.mjs", ".min.css")):
            return Reason.MINIFIED
        return self._languages.of_name(name) or Reason.UNKNOWN_TYPE

    @staticmethod
    def _in_clone(outer: Scope) -> bool:
        """In a plain folder of clones, a worktree is one more clone."""
        return outer.repository is not None

    def _with_controls(self, outer: Scope, folder: str, controls: Collection[str]) -> Scope:
        scope = copy.copy(outer)
        location = os.path.normpath(os.path.join(self._top, folder))
        if ".git" in controls and (repository := self._repository(location, outer)):
            scope.repository = repository
            self._depend(repository.config_file)
            self._depend(repository.index_file)
            scope.repository_prefix = folder
            scope.index_stamp = 0
            with suppress(OSError):
                scope.index_stamp = stamp_of(os.stat(repository.index_file))
            scope.tracked_only = False
            scope.git_files = tuple(
                self._outside_file(path, folder, repository.ignores_case) for path in repository.exclude_files
            )
        ignore_case = scope.repository is not None and scope.repository.ignores_case
        if ".gitignore" in controls:
            scope.git_files += (
                _IgnoreFile(os.path.join(location, ".gitignore"), folder, ignore_case, follow_link=False),
            )
        if ".sembleignore" in controls:
            scope.semble_files += (_IgnoreFile(os.path.join(location, ".sembleignore"), folder, ignore_case),)
        file_keys = (file.key for file in scope.git_files + scope.semble_files)
        scope.key = hash((outer.key, digest_of(" ".join(sorted(controls)).encode()), *file_keys))
        return scope

    def _repository(self, location: str, outer: Scope) -> git.Repository | None:
        """As in git, a stray `.git` does not lift the rules of the repository around it."""
        repository = git.Repository(location, self._excludes)
        if self._in_clone(outer) and not os.path.lexists(repository.head_file):
            self._depend(repository.head_file)
            return None
        return repository

    def _outside_file(self, path: str, base: str, ignore_case: bool) -> _IgnoreFile:
        self._depend(path)
        return _IgnoreFile(path, base, ignore_case)


def _judge_folder(name: str) -> str | Reason:
    if well_formed(name) != name:
        return Reason.BAD_NAME
    if name.lower() in SECRET_FOLDERS:
        return Reason.SECRET
    return Reason.TOOL_FOLDER if name.lower() in _TOOL_FOLDERS else ""
