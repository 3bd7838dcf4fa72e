"""The first decision: whether an entry of a workspace's folder is indexed, by its name and the rules in force."""

import copy
import os
from collections.abc import Callable, Collection, Iterable
from pathlib import Path

from fc_lsp.files import git
from fc_lsp.files.globs import PathGlobs
from fc_lsp.files.languages import Languages, is_backup, is_lock_file
from fc_lsp.files.policy.extras import Extras
from fc_lsp.files.policy.rules import RULE_NAMES, Rules, Scope
from fc_lsp.files.policy.secrets import is_key_file, is_key_folder
from fc_lsp.files.reading import digest_of
from fc_lsp.files.reasons import Reason
from fc_lsp.files.tiers import FileType, tiers_by_name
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
        self._root_name = os.path.basename(root) + "/"
        self._languages = languages
        self._exclude = PathGlobs(settings.exclude) if settings.exclude else None
        self._extras = Extras(root, settings.also_index) if settings.also_index else None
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
        self.outer_scope.key = hash((scope.key, digest_of(repr((settings.exclude, settings.also_index)).encode())))

    def enter(self, outer: Scope, folder: str, controls: Collection[str], ignored: bool) -> Scope:
        """The scope of a folder that holds those control entries."""
        scope = self._rules.enter(outer, self._prefix + folder, controls, ignored)
        if not folder or (self._extras and self._extras.spells_out(folder)):
            scope.refusal = None
        return scope

    def follows(self, link: str) -> bool:
        """Whether a link, given as a folder, is to be entered."""
        return self._extras is not None and bool(link) and self._extras.follows(link)

    def judge_folder(self, scope: Scope, folder: str, name: str) -> tuple[Reason | None, bool]:
        """The reason against a folder, and whether ignore rules match it."""
        if well_formed(name) != name:
            return Reason.BAD_NAME, False
        if is_key_folder(name):
            return Reason.SECRET, False
        return self._apply_rules(scope, folder + name, is_folder=True)

    def judge_file(self, scope: Scope, folder: str, name: str) -> tuple[FileType | Reason, bool]:
        """A file's type or the reason against it, and whether ignore rules match it."""
        if well_formed(name) != name:
            return Reason.BAD_NAME, False
        if is_key_file((folder or self._root_name) + name):
            return Reason.SECRET, False
        if (language := self._languages.of_name(name)) is None:
            return Reason.BINARY, False
        if is_backup(name):
            return Reason.BACKUP, False
        if is_lock_file(name):
            return Reason.LOCK_FILE, False
        if name.lower().endswith((".min.js", ".min.mjs", ".min.css")):
            return Reason.MINIFIED, False
        path = folder + name
        reason, ignored = self._apply_rules(scope, path, is_folder=False)
        return reason or FileType(language, tiers_by_name(path, language, self._languages.content(language))), ignored

    def _apply_rules(self, scope: Scope, path: str, is_folder: bool) -> tuple[Reason | None, bool]:
        spelt = path + "/" * is_folder
        if self._exclude and self._exclude.matches(spelt):
            return Reason.EXCLUDED, False
        reason, ignored = scope.judge(self._prefix + path, is_folder)
        if self._extras is None or reason not in (Reason.IGNORED, Reason.TOOL_FOLDER) or path.endswith(".git"):
            return reason, ignored
        if self._extras.spells_out(spelt):
            return None, not self._extras.covers(spelt)
        # A clone that is brought in keeps its own rules.
        clone = scope.repository_prefix[len(self._prefix) :]
        is_wanted = reason is Reason.IGNORED and self._extras.covers(spelt) and not self._extras.covers(clone)
        return (None, False) if is_wanted else (reason, ignored)
