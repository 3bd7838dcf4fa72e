"""The ignore rules in force in each folder below a top folder, which both decisions of the policy obey."""

import copy
import os
import re
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import cached_property, partial

from fc_lsp.files import git
from fc_lsp.files.globs import IgnoreRules
from fc_lsp.files.reading import digest_of, stamp_of
from fc_lsp.files.reasons import Reason

_FOLDER_MARKS = {"pyvenv.cfg": Reason.ENVIRONMENT, "conda-meta": Reason.ENVIRONMENT, "CACHEDIR.TAG": Reason.TOOL_FOLDER}
TOOL_FOLDERS = frozenset(
    ".git .hg .svn .jj node_modules bower_components __pycache__ .venv .tox .nox .terraform .gradle .direnv".split()  # noqa: SIM905
)
# What git keeps in a bare clone, beside which worktrees may lie.
_GIT_ENTRIES = re.compile(
    r"\w*HEAD|objects|refs|packed-refs|config(?:\.worktree)?|description|hooks|info|logs|branches|worktrees|modules"
    r"|index|shallow|lfs|rr-cache|reftable|COMMIT_EDITMSG|gc\.(?:log|pid)"
)
RULE_NAMES = (".git", ".gitignore", ".sembleignore")
# Entries that change how their folder is judged.
CONTROL_NAMES = frozenset({*RULE_NAMES, *_FOLDER_MARKS, "HEAD"})


class _IgnoreFile:
    def __init__(self, identity: bytes, read: Callable[[], bytes], base: str, ignore_case: bool) -> None:
        """`identity` differs whenever what `read` gives does. A restart whose listings hold compiles no rule."""
        self._read = read
        self._base_length = len(base)
        self._ignore_case = ignore_case
        self.key = digest_of(identity + bytes([ignore_case]))

    @classmethod
    def at(cls, location: str, base: str, ignore_case: bool, follow_link: bool = True) -> "_IgnoreFile":
        lines = git.read_control_file(location, follow_link)
        return cls(lines, lambda: lines, base, ignore_case)

    @cached_property
    def _rules(self) -> IgnoreRules | None:
        lines = self._read()
        return IgnoreRules(lines.decode().split("\n"), self._ignore_case) if lines else None

    def verdict(self, path: str, is_folder: bool) -> bool | None:
        return self._rules.verdict(path[self._base_length :], is_folder) if self._rules else None


def _ignored_by(files: tuple[_IgnoreFile, ...], path: str, is_folder: bool) -> bool:
    for file in reversed(files):
        if (verdict := file.verdict(path, is_folder)) is not None:
            return verdict
    return False


class Scope:
    """The rules in force in one folder. Paths run from the top folder."""

    def __init__(self) -> None:
        self.key = 0  # Equal keys mean equal rules.
        self.git_files: tuple[_IgnoreFile, ...] = ()
        self.semble_files: tuple[_IgnoreFile, ...] = ()
        self.repository: git.Repository | None = None
        self.repository_prefix = ""
        self.index_stamp = 0
        self.bare_clone: str | None = None  # The nearest folder that is git's own.
        self.tracked_only = False  # Inside an ignored folder that holds tracked files.
        self.refusal: Reason | None = None  # What the folder's own entries say against all of it.

    def judge(self, path: str, is_folder: bool) -> tuple[Reason | None, bool]:
        """The reason against an entry of this folder, and whether git's ignore rules match it."""
        name = path.rpartition("/")[2]
        if name == ".git" or (is_folder and name.lower() in TOOL_FOLDERS):
            return Reason.TOOL_FOLDER, False
        if self.bare_clone is not None and path == self.bare_clone + name and _GIT_ENTRIES.fullmatch(name):
            return Reason.TOOL_FOLDER, False
        if _ignored_by(self.semble_files, path, is_folder):
            return Reason.EXCLUDED, False
        if self.tracked_only or _ignored_by(self.git_files, path, is_folder):
            is_tracked = self.repository is not None and self.repository.tracks(path[len(self.repository_prefix) :])
            return None if is_tracked else Reason.IGNORED, True
        return None, False

    def absent_ignore_file(self, folder: str) -> str | None:
        if self.repository is None:
            return None
        return self.repository.absent_ignore_files.get(folder[len(self.repository_prefix) :])


class Rules:
    """The rules as they stood when this was made. Folders are relative to the top, and end with `/` unless empty."""

    def __init__(self, top: str, depend: Callable[[str], None], known: Iterable[git.Config] = ()) -> None:
        """`depend` hears of each file outside the folders that the rules rest on."""
        self._top = top
        self._depend = depend
        self._git = git.Git(depend, known)
        self.outer_scope = Scope()
        self.outer_scope.git_files = self._excludes(self._git.user_config, top, "")
        self.outer_scope.key = hash(tuple(file.key for file in self.outer_scope.git_files))

    def enter(self, outer: Scope, folder: str, controls: Collection[str], ignored: bool) -> Scope:
        """The scope of a folder that holds those control entries, and that ignore rules match or not."""
        if not (controls or outer.refusal or outer.absent_ignore_file(folder)) and ignored == outer.tracked_only:
            return outer
        scope = copy.copy(outer)
        scope.tracked_only = ignored
        scope.refusal = next((reason for mark, reason in _FOLDER_MARKS.items() if mark in controls), None)
        location = os.path.normpath(os.path.join(self._top, folder))
        if "HEAD" in controls and len(self.controls_in(folder, ("objects", "refs"))) == 2:
            scope.bare_clone = folder
        if ".git" in controls and (repository := self._repository(location, outer)):
            self._enter_repository(scope, repository, folder)
            # In a plain folder of clones, a worktree is one more clone.
            if repository.layout.is_worktree and outer.repository:
                scope.refusal = Reason.WORKTREE
        ignore_case = (scope.repository.config if scope.repository else self._git.user_config).ignores_case
        if ".gitignore" in controls:
            scope.git_files += (_IgnoreFile.at(os.path.join(location, ".gitignore"), folder, ignore_case, False),)
        elif scope.repository and (object_id := scope.absent_ignore_file(folder)):
            read = partial(scope.repository.read_ignore_file, object_id)
            scope.git_files += (_IgnoreFile(object_id.encode(), read, folder, ignore_case),)
        if ".sembleignore" in controls:
            scope.semble_files += (_IgnoreFile.at(os.path.join(location, ".sembleignore"), folder, ignore_case),)
        file_keys = (file.key for file in scope.git_files + scope.semble_files)
        is_new_repository = scope.repository is not outer.repository
        names = digest_of(" ".join(sorted(controls)).encode())
        scope.key = hash((outer.key, ignored, is_new_repository, scope.bare_clone == folder, names, *file_keys))
        return scope

    def controls_in(self, folder: str, names: Iterable[str] = CONTROL_NAMES) -> list[str]:
        """For a folder that is passed on the way, and not listed."""
        return [name for name in names if os.path.lexists(os.path.join(self._top, folder, name))]

    def _repository(self, location: str, outer: Scope) -> git.Repository | None:
        layout = git.Layout(location)
        if os.path.lexists(layout.head_file):
            return self._git.repository(layout)
        # As in git, a stray `.git` does not lift the rules of the repository around it.
        self._depend(layout.head_file)
        return None if outer.repository else git.Repository(layout, self._git.user_config)

    def _enter_repository(self, scope: Scope, repository: git.Repository, folder: str) -> None:
        layout = repository.layout
        self._depend(layout.index_file)
        self._depend(layout.exclude_file)
        scope.repository, scope.repository_prefix = repository, folder
        scope.tracked_only, scope.index_stamp = False, 0
        with suppress(OSError):
            scope.index_stamp = stamp_of(os.stat(layout.index_file))
        own = _IgnoreFile.at(layout.exclude_file, folder, repository.config.ignores_case)
        scope.git_files = (*self._excludes(repository.config, layout.top, folder), own)

    def _excludes(self, config: git.Config, location: str, folder: str) -> tuple[_IgnoreFile, ...]:
        """The user's own ignore file, unless the configuration turns it off."""
        if not config.excludes_file:
            return ()
        self._depend(file := os.path.join(location, os.fsdecode(config.excludes_file)))
        return (_IgnoreFile.at(file, folder, config.ignores_case),)
