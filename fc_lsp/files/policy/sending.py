"""The second decision: whether a file may leave the computer. The answer does not depend on which folder is open."""

import os
from pathlib import Path
from typing import NamedTuple

from fc_lsp.files import git
from fc_lsp.files.globs import PathGlobs
from fc_lsp.files.languages import UNKNOWN, Languages, language_of_text
from fc_lsp.files.policy.records import holds_records
from fc_lsp.files.policy.rules import Rules, Scope
from fc_lsp.files.policy.secrets import is_secret_store, is_secrets_folder, is_secrets_path
from fc_lsp.files.policy.text import has_nul, refusal_of
from fc_lsp.files.reading import Limits
from fc_lsp.files.reasons import Reason
from fc_lsp.files.tiers import place, tiers_by_name
from fc_lsp.settings import Settings

# These bar a folder with the repositories in it. The other reasons end at the top of one, as git's own rules do.
_LASTING = (Reason.SECRET, Reason.EXCLUDED, Reason.SYMLINK)
# Above this a file is seldom written by hand. A `max_file_bytes` that the user chose replaces it.
_MAX_BYTES = 1_000_000


class _Folder(NamedTuple):
    scope: Scope
    refusal: Reason | None
    anchors: tuple[int, ...]  # Where, in a path through this folder, a deny glob may start to match.


class Sending:
    """Reads the rules anew, from above the workspace folder, so nothing that widens local search widens this."""

    def __init__(self, root: str, languages: Languages, user: Settings, deny: tuple[str, ...], home_allowed: bool):
        """`languages` and `user` are the user's own, since a cloned repository may have widened the workspace's.

        The rules of the home folder count for what is below it only if the consent was given there.
        """
        is_chosen = user.max_file_bytes != Settings().max_file_bytes
        self.limits = Limits(user.max_file_bytes if is_chosen else _MAX_BYTES, user.max_line_length)
        self._languages = languages
        self._denied = PathGlobs(deny, ignore_case=True) if deny else None
        top, self._lead = _top(Path(root), home_allowed)
        self._top = top
        self._prefix = "".join(name + "/" for name in Path(root).relative_to(top).parts)
        self._rules = Rules(str(top), depend=lambda file: None)
        scope = self._rules.enter(self._rules.outer_scope, "", self._rules.controls_in(""), False)
        refusal = Reason.SECRET if is_secrets_path(top.parts) or is_secrets_folder(self._lead[:-1]) else None
        self._folders = {"": _Folder(scope, refusal, (0, len(self._lead)))}

    def language(self, path: str) -> str | None:
        """The language of a file that may be sent, unless its text forbids that. The path is relative to the root."""
        path = self._prefix + path
        parent, slash, name = path.rpartition("/")
        folder = self._folder(parent + slash)
        if folder.refusal or is_secret_store(os.path.basename(parent) or self._top.name, name):
            return None
        if folder.scope.judge(path, is_folder=False)[0] or self._is_denied(path, folder):
            return None
        language = self._languages.sendable(name)
        # Read as any other type, a notebook would take its outputs along.
        if name.lower().endswith(".ipynb") and language != "notebook":
            return None
        if language is None or tiers_by_name(path, language, self._languages.content(language)) == ("data",):
            return None
        return language

    def allows_text(self, path: str, text: bytes, language: str) -> bool:
        """Code may hold a private key, which is masked as it leaves. Any other file that holds one is a key file."""
        path, content = self._prefix + path, self._languages.content(language)
        actual = language_of_text(language, text)
        if actual == UNKNOWN or has_nul(text) or refusal_of(path, text, actual, content, self.limits):
            return False
        return place(path, language, content, text)[0] != "data" and not holds_records(path, language, text)

    def _is_denied(self, path: str, folder: _Folder) -> bool:
        spelt = self._lead + path
        return self._denied is not None and any(self._denied.matches(spelt[start:]) for start in folder.anchors)

    def _folder(self, path: str) -> _Folder:
        unknown = []
        while path not in self._folders:
            unknown.append(path)
            path = path[: path.rfind("/", 0, -1) + 1]
        folder = self._folders[path]
        for path in reversed(unknown):
            folder = self._folders[path] = self._enter(folder, path)
        return folder

    def _enter(self, outer: _Folder, path: str) -> _Folder:
        if outer.refusal in _LASTING:
            return outer
        if is_secrets_folder(os.path.basename(path[:-1])):
            return outer._replace(refusal=Reason.SECRET)
        if os.path.realpath(location := self._top / path) != str(location):
            return outer._replace(refusal=Reason.SYMLINK)
        refusal, ignored = outer.scope.judge(path[:-1], is_folder=True)
        scope = self._rules.enter(outer.scope, path, self._rules.controls_in(path), ignored)
        is_repository = scope.repository is not outer.scope.repository
        if refusal not in _LASTING:
            # A plain project may be a virtual environment too, as after `python -m venv .`.
            mark = None if path == self._prefix and not scope.repository else scope.refusal
            refusal = None if is_repository else outer.refusal or refusal or mark
        is_anchor = is_repository or self._prefix.startswith(path)
        return _Folder(scope, refusal, outer.anchors + (len(self._lead + path),) * is_anchor)


def _top(root: Path, home_allowed: bool) -> tuple[Path, str]:
    """The outermost folder whose rules count, and its name with a `/` if deny globs are to see that too."""
    home = git.home()
    if home_allowed and root.is_relative_to(home):
        return home, ""
    if tops := list(git.repository_tops(str(root))):
        return Path(tops[-1]), ""
    # Nothing marks the top of a plain project, so it may be any folder short of the home folder or the drive's root.
    top = root
    while top != home and top.parent not in (home, Path(top.anchor)):
        top = top.parent
    return top, top.name + "/" if top.parent == home or top == root else ""
