"""The first decision: whether an entry of a workspace's folder is indexed, by its name and the rules in force."""

import copy
import os
from collections.abc import Callable, Collection, Iterable
from pathlib import Path

from fc_lsp.files import git
from fc_lsp.files.globs import PathGlobs
from fc_lsp.files.languages import Languages, is_lock_file
from fc_lsp.files.policy.rules import RULE_NAMES, Rules, Scope
from fc_lsp.files.policy.secrets import is_key_file, is_key_folder
from fc_lsp.files.reading import digest_of
from fc_lsp.files.reasons import Reason
from fc_lsp.settings import Settings
from fc_lsp.text import well_formed


class Indexing:
    """Folders are relative to the root, and end with `/` unless empty. Whoever opens a folder has it searched."""

    def __init__(
        self,
        root: str,
        languages: Languages,
        settings: Settings,
        depend: Callable[[str], None],
        known: Iterable[git.Config],
    ) -> None:
        """`depend` hears of each file outside the walk that the rules rest on."""
        self._root = root
        self._languages = languages
        self._exclude = PathGlobs(settings.exclude) if settings.exclude else None
        top = git.repository_root(root) or root
        self._rules = Rules(top, depend, known)
        self._prefix = ""
        scope = self._rules.outer_scope
        for name in Path(root).relative_to(top).parts:
            for ignore_file in (".gitignore", ".sembleignore"):
                depend(os.path.join(top, self._prefix, ignore_file))
            scope = self._rules.enter(scope, self._prefix, self._rules.controls_in(self._prefix, RULE_NAMES), False)
            self._prefix += name + "/"
        self.outer_scope = copy.copy(scope)
        self.outer_scope.key = hash((scope.key, digest_of(repr(settings.exclude).encode())))

    def enter(self, outer: Scope, folder: str, controls: Collection[str], ignored: bool) -> Scope:
        """The scope of a folder that holds those control entries."""
        scope = self._rules.enter(outer, self._prefix + folder, controls, ignored)
        if not folder:
            scope.refusal = None
        return scope

    def judge(self, scope: Scope, folder: str, name: str, is_folder: bool) -> tuple[str | Reason, bool]:
        """A file's language (empty for a folder) or the reason against it, and whether ignore rules match it."""
        if well_formed(name) != name:
            return Reason.BAD_NAME, False
        verdict = _judge_folder(name) if is_folder else self._judge_file(folder, name)
        if isinstance(verdict, Reason):
            return verdict, False
        if self._exclude and self._exclude.matches(folder + name + "/" * is_folder):
            return Reason.EXCLUDED, False
        reason, ignored = scope.judge(self._prefix + folder + name, is_folder)
        return reason or verdict, ignored

    def _judge_file(self, folder: str, name: str) -> str | Reason:
        if name == ".git":
            return Reason.TOOL_FOLDER
        if is_key_file(os.path.basename(folder[:-1] or self._root), name):
            return Reason.SECRET
        if is_lock_file(name):
            return Reason.LOCK_FILE
        if name.lower().endswith((".min.js", ".min.mjs", ".min.css")):
            return Reason.MINIFIED
        return self._languages.of_name(name) or Reason.UNKNOWN_TYPE


def _judge_folder(name: str) -> str | Reason:
    return Reason.SECRET if is_key_folder(name) else ""
