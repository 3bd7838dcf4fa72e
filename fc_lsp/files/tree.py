"""The files of a workspace that the policy allows, listed once and then kept up to date folder by folder."""

import os
import stat
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Any, Literal, NamedTuple, Protocol, TypeAlias

from msgspec import Struct, structs

from fc_lsp.files import git
from fc_lsp.files.languages import Languages
from fc_lsp.files.policy.indexing import Indexing
from fc_lsp.files.policy.rules import CONTROL_NAMES, Scope
from fc_lsp.files.reading import UNTRUSTED, settled_stamp, stamp_of
from fc_lsp.files.reasons import Reason
from fc_lsp.files.tiers import PROGRAM_ONLY, FileType
from fc_lsp.settings import Settings
from fc_lsp.text import well_formed
from fc_lsp.types import Tier


class Listing(Struct, array_like=True, gc=False):
    """One folder's entries as judged. It holds while the folder's stamp and its rules stay the same."""

    stamp: int = UNTRUSTED
    rules_key: int = 0
    index_stamp: int | None = None  # Set where a verdict rested on which files git tracks.
    controls: list[str] = []
    folders: dict[str, bool] = {}  # Name, and whether ignore rules match it.
    files: dict[str, str] = {}  # Name and language.
    tiers: dict[str, tuple[Tier, ...]] = {}  # For the files that are not simply part of the program.
    skipped: dict[str, Reason] = {}
    refusal: Reason | None = None
    git_config: git.Config | None = None  # Kept at the root and at the top of each repository.

    def reasons(self) -> Iterable[Reason]:
        return [self.refusal] if self.refusal else self.skipped.values()


_TABLES = ("folders", "files", "tiers", "skipped")


class _NamedEntry(NamedTuple):
    """As much of an `os.DirEntry` as judging needs, for an entry that was not found by listing its folder."""

    name: str
    status: os.stat_result

    def stat(self, *, follow_symlinks: Literal[False]) -> os.stat_result:
        return self.status

    def is_dir(self, *, follow_symlinks: Literal[False]) -> bool:
        return stat.S_ISDIR(self.status.st_mode)

    def is_file(self, *, follow_symlinks: Literal[False]) -> bool:
        return stat.S_ISREG(self.status.st_mode)

    def is_symlink(self) -> bool:
        return stat.S_ISLNK(self.status.st_mode)


_Entry: TypeAlias = "os.DirEntry[str] | _NamedEntry"


class FolderWatcher(Protocol):
    matters: Callable[[str, bool], bool]

    def add(self, folder: str) -> None: ...

    def remove(self, folder: str) -> None: ...

    def add_file(self, location: str) -> None: ...


class Tree:
    """Folders are keyed by relative path with a final `/`; the root is the empty string."""

    def __init__(
        self, root: str, languages: Languages, settings: Settings, watcher: FolderWatcher, listings: dict[str, Listing]
    ) -> None:
        self.listings = listings
        self.revision = 0  # Grows whenever a listing changes.
        # A skipped folder counts once, whatever it holds.
        self.skipped = Counter(reason for listing in listings.values() for reason in listing.reasons())
        self._root = root
        self._base = os.path.join(root, "")
        self._watcher = watcher
        self._max_files = settings.max_files
        self._file_count = sum(len(listing.files) for listing in listings.values())
        self._rule_files: set[str] = set()
        self._languages, self._settings = languages, settings
        self._scopes: dict[str, Scope] = {}
        watcher.matters = self._matters
        self._policy = self._make_policy()

    def file_type(self, path: str) -> FileType | None:
        folder, name = _split(path)
        listing = self.listings.get(folder)
        if listing is None or name not in listing.files:
            return None
        return FileType(listing.files[name], listing.tiers.get(name, PROGRAM_ONLY))

    def files(self, tier: Tier) -> Iterator[tuple[str, str]]:
        """The path and the language of each file that the tier may hold."""
        for folder, listing in self.listings.items():
            for name in listing.files if tier == "program" else listing.tiers:
                if tier in listing.tiers.get(name, PROGRAM_ONLY):
                    yield folder + name, listing.files[name]

    @property
    def root_problem(self) -> str:
        listing = self.listings.get("")
        return "is missing, or is not a folder" if listing is None else "cannot be read" if listing.refusal else ""

    def judge(self, path: str) -> FileType | Reason:
        """A file's type or the reason against it. The file need not exist: it may be a new buffer."""
        *parents, name = path.split("/")
        folder, scope = "", self._scopes.get("", self._policy.outer_scope)
        for entry in parents:
            reason, ignored = self._policy.judge_folder(scope, folder, entry)
            if reason := self._listed_reason(folder, entry) or reason:
                return reason
            folder += entry + "/"
            scope = self._scopes.get(folder) or self._policy.enter(scope, folder, (), ignored)
        return self._listed_reason(folder, name) or self._policy.judge_file(scope, folder, name)[0]

    def _listed_reason(self, folder: str, name: str) -> Reason | None:
        listing = self.listings.get(folder)
        return listing.refusal or listing.skipped.get(name) if listing else None

    def scan(self) -> set[str]:
        """Visit every folder. Returns the files that came, went or changed language."""
        if self._scopes:
            self._policy = self._make_policy()
        changed: set[str] = set()
        self._visit("", changed, deep=True)
        return changed

    def update(self, locations: Iterable[str]) -> set[str]:
        """Take in changes at those absolute paths. Returns the files that need a look."""
        changed: set[str] = set()
        named: dict[str, set[str]] = defaultdict(set)  # For each folder, the entries to look at.
        wholly: set[str] = set()  # Folders to visit, with all below them.
        rules_changed, file_count = False, self._file_count
        for location in locations:
            if location in self._rule_files or location == self._root:
                rules_changed = True
            if location == self._root:
                changed.update(self._files_below(""))
            elif location.startswith(self._base):
                path = location[len(self._base) :].replace(os.sep, "/")
                folder, name = _split(path)
                changed.add(path)
                if path + "/" in self.listings:
                    # It may be another folder under the same name, so nothing below can be assumed.
                    wholly.add(path + "/")
                    changed.update(self._files_below(path + "/"))
                while folder and folder not in self._scopes:
                    folder, name = _split(folder[:-1])
                named[folder].add(name)
                if name in CONTROL_NAMES:
                    wholly.add(folder)
        if rules_changed or "" not in self._scopes:
            return changed | self.scan()
        for folder in sorted(named.keys() | wholly):
            if folder in self._scopes and (folder in wholly or not self._patch(folder, named[folder], changed)):
                self._visit(folder, changed, deep=folder in wholly)
        if self.skipped[Reason.TOO_MANY] and self._file_count < file_count:
            self._visit("", changed, deep=True)
        return changed

    def _make_policy(self) -> Indexing:
        known = [listing.git_config for listing in self.listings.values() if listing.git_config]
        return Indexing(self._root, self._languages, self._settings, self._depend, known)

    def _matters(self, location: str, came_or_went: bool) -> bool:
        """Asked on the watcher's thread, so that a busy log or build folder never wakes the indexer."""
        if location in self._rule_files or location == self._root:
            return True
        if not location.startswith(self._base):
            return False
        folder, name = _split(location[len(self._base) :].replace(os.sep, "/"))
        if (came_or_went or name in CONTROL_NAMES) and folder in self.listings:
            return True
        while (listing := self.listings.get(folder)) is None and folder:
            folder, name = _split(folder[:-1])
        return listing is None or name not in listing.skipped

    def _visit(self, start: str, changed: set[str], deep: bool) -> None:
        pending = [start]
        while pending:
            folder = pending.pop()
            before = self.listings.get(folder)
            listing = self._current_listing(folder, before, reuse_scope=not deep and folder == start)
            if listing is None:
                self._forget(folder, changed)
                continue
            if listing is not before and listing != before:
                self.listings[folder] = listing
                self._account(folder, before or Listing(), listing, changed)
            rules_changed = before is None or before.rules_key != listing.rules_key
            children = (folder + name + "/" for name in reversed(listing.folders))
            deep = deep or rules_changed
            pending += (child for child in children if deep or child not in self._scopes)

    def _current_listing(self, folder: str, before: Listing | None, reuse_scope: bool) -> Listing | None:
        """`before` if that still holds; None if the folder is gone."""
        location = self._location(folder)
        self._watcher.add(location)  # Before looking, so that no change falls between the two.
        try:
            status = os.lstat(location)
            if stat.S_ISLNK(status.st_mode) and self._policy.follows(folder):
                status = os.stat(location)
            if not stat.S_ISDIR(status.st_mode):
                return None
            if before and before.stamp == stamp_of(status):
                scope = self._enter(folder, before.controls, reuse_scope)
                if before.rules_key == scope.key and before.index_stamp in (None, scope.index_stamp):
                    config = _git_config(scope, folder, before.controls)
                    return before if config == before.git_config else structs.replace(before, git_config=config)
            with os.scandir(location) as found:
                entries = sorted(found, key=lambda entry: entry.name)
            controls = [entry.name for entry in entries if entry.name in CONTROL_NAMES]
            scope = self._enter(folder, controls, reuse_scope and before is not None and controls == before.controls)
            listing = Listing(settled_stamp(status), scope.key, controls=controls, refusal=scope.refusal)
            listing.git_config = _git_config(scope, folder, controls)
            if not scope.refusal:
                room = self._max_files - self._file_count + (len(before.files) if before else 0)
                self._fill(listing, scope, folder, entries, room)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError:
            self._enter(folder, [], reuse=False)
            return Listing(refusal=Reason.UNREADABLE)
        return listing

    def _enter(self, folder: str, controls: list[str], reuse: bool) -> Scope:
        if not reuse:
            parent, name = _split(folder[:-1])
            outer = self._scopes[parent] if folder else self._policy.outer_scope
            ignored = bool(folder) and self.listings[parent].folders[name]
            self._scopes[folder] = self._policy.enter(outer, folder, controls, ignored)
        return self._scopes[folder]

    def _fill(self, listing: Listing, scope: Scope, folder: str, entries: Iterable[_Entry], room: int) -> None:
        for entry in entries:
            is_folder = entry.is_dir(follow_symlinks=False) and not _is_junction(entry)
            is_link = not is_folder and (entry.is_symlink() or _is_junction(entry))
            is_folder = is_folder or (is_link and self._policy.follows(folder + entry.name + "/"))
            judge = self._policy.judge_folder if is_folder else self._policy.judge_file
            verdict, ignored = judge(scope, folder, entry.name)
            if ignored:
                listing.index_stamp = scope.index_stamp
            if not is_folder and not entry.is_file(follow_symlinks=False):
                verdict = Reason.SYMLINK if is_link else Reason.SPECIAL
            elif not isinstance(verdict, Reason) and (
                len(listing.files) >= room or (is_folder and len(self.listings) > self._max_files)
            ):
                verdict, listing.stamp = Reason.TOO_MANY, UNTRUSTED
            if isinstance(verdict, Reason):
                listing.skipped[well_formed(entry.name)] = verdict
            elif verdict is None:
                listing.folders[entry.name] = ignored
            else:
                listing.files[entry.name] = verdict.language
                if verdict.tiers != PROGRAM_ONLY:
                    listing.tiers[entry.name] = verdict.tiers

    def _patch(self, folder: str, names: Collection[str], changed: set[str]) -> bool:
        """Judge those entries again, at a cost that their folder's size hardly adds to. False if it must be listed."""
        whole = self.listings[folder]
        # Where case is ignored, the old name of a file whose case was changed still seems to exist.
        if whole.refusal or len({name.casefold() for name in names}) < len(names):
            return False
        entries = []
        for name in sorted(names):
            try:
                entries.append(_NamedEntry(name, os.lstat(self._base + folder + name)))
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError:
                return False
        keys = set(map(well_formed, names))
        before, after = Listing(), Listing(index_stamp=whole.index_stamp)
        for table in _TABLES:
            entered = getattr(whole, table)
            setattr(before, table, {name: entered[name] for name in keys if name in entered})
        self._fill(after, self._scopes[folder], folder, entries, self._max_files - self._file_count + len(before.files))
        tables = {
            table: _patched(getattr(whole, table), getattr(before, table), getattr(after, table))
            for table in _TABLES
            if getattr(before, table) != getattr(after, table)
        }
        if tables:
            self.listings[folder] = structs.replace(whole, stamp=UNTRUSTED, index_stamp=after.index_stamp, **tables)
            self._account(folder, before, after, changed)
        for name in after.folders:
            if folder + name + "/" not in self._scopes:
                self._visit(folder + name + "/", changed, deep=True)
        return True

    def _account(self, folder: str, before: Listing, listing: Listing, changed: set[str]) -> None:
        """Some or all of a folder's entries have been replaced."""
        self.revision += 1
        self._file_count += len(listing.files) - len(before.files)
        self.skipped.update(listing.reasons())
        self.skipped.subtract(before.reasons())
        changed.update(folder + name for name, _ in before.files.items() ^ listing.files.items())
        for name in before.folders.keys() - listing.folders.keys():
            self._forget(folder + name + "/", changed)

    def _forget(self, start: str, changed: set[str]) -> None:
        for folder in list(self._folders_from(start)):
            listing = self.listings.pop(folder)
            self._scopes.pop(folder, None)
            self._watcher.remove(self._location(folder))
            self.revision += 1
            self._file_count -= len(listing.files)
            self.skipped.subtract(listing.reasons())
            changed.update(folder + name for name in listing.files)

    def _folders_from(self, start: str) -> Iterator[str]:
        pending = [start]
        while pending:
            if listing := self.listings.get(folder := pending.pop()):
                yield folder
                pending += (folder + name + "/" for name in listing.folders)

    def _files_below(self, start: str) -> Iterator[str]:
        return (folder + name for folder in self._folders_from(start) for name in self.listings[folder].files)

    def _location(self, folder: str) -> str:
        return self._base + folder[:-1].replace("/", os.sep) if folder else self._root

    def _depend(self, file: str) -> None:
        # A folder has one watch, so it must have one name. The file itself is often a link into someone's dotfiles.
        folder, name = os.path.split(file)
        for path in {os.path.join(os.path.realpath(folder), name), os.path.realpath(file)}:
            # A missing folder is watched through the nearest one that exists.
            while not os.path.isdir(parent := os.path.dirname(path)) and parent != path:
                path = parent
            self._rule_files.add(path)
            self._watcher.add_file(path)


def _patched(whole: dict[str, Any], before: dict[str, Any], after: dict[str, Any]) -> dict[str, Any]:
    """A copy, since snapshots hold the original."""
    result = whole | after
    for name in before.keys() - after.keys():
        del result[name]
    return result


def _git_config(scope: Scope, folder: str, controls: list[str]) -> git.Config | None:
    return scope.repository.config if scope.repository and (not folder or ".git" in controls) else None


def _is_junction(entry: _Entry) -> bool:
    """Windows's other kind of link, which passes for a plain folder."""
    if sys.platform == "win32":
        return entry.stat(follow_symlinks=False).st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT
    return False


def _split(path: str) -> tuple[str, str]:
    folder, slash, name = path.rpartition("/")
    return folder + slash, name
