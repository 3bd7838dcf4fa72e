"""A workspace's indexes: for each kind of content, its files on disk and its unsaved buffers on top of them."""

import os
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress

from fc_lsp.embedding.model import Model
from fc_lsp.files.languages import Languages
from fc_lsp.files.reading import UNTRUSTED, digest_of, settled_stamp
from fc_lsp.files.reasons import Reason
from fc_lsp.files.tree import Tree
from fc_lsp.index.cache.store import Store
from fc_lsp.index.live import without
from fc_lsp.index.snapshot import Part
from fc_lsp.types import CONTENTS, Content
from fc_lsp.workspace.indexer import Indexer


class Indexes:
    """Changed by the workspace's writer only. A kind of content is in `disk` from its first use."""

    def __init__(
        self,
        root: str,
        languages: Languages,
        buffers: dict[str, bytes],
        make_indexer: Callable[[Content, dict[str, bytes] | None], Indexer],
    ) -> None:
        self.disk: dict[Content, Indexer] = {}
        self.unsaved = {content: make_indexer(content, buffers) for content in CONTENTS}
        self._root, self._languages, self._buffers, self._make_indexer = root, languages, buffers, make_indexer
        self._unindexed_stamps: dict[str, int] = {}

    def activate(self, content: Content, tree: Tree, store: Store, model: Callable[[], Model | None]) -> bool:
        """Load a kind of content, and index what has changed since. Returns whether files have gone."""
        indexer = self._make_indexer(content, None)
        store.load(content, indexer.index)
        files = {path: language for path, language in tree.files() if self._languages.content(language) == content}
        gone = indexer.index.records.keys() - files.keys()
        indexer.remove(gone)
        indexer.use_model(model())
        self.unsaved[content].use_model(indexer.model)
        self.disk[content] = indexer
        indexer.check_files(files.items(), urgent=False)
        return bool(gone)

    def use_model(self, model: Model | None, tree: Tree) -> set[str]:
        """Returns the buffers that need its vectors too."""
        buffers: set[str] = set()
        for content, indexer in self.disk.items():
            if indexer.model is not model:
                self.check_files(indexer.use_model(model), tree, urgent=False)
                buffers |= self.unsaved[content].use_model(model)
        return buffers

    def check_files(self, paths: Collection[str], tree: Tree, urgent: bool) -> int:
        """Returns how many may have changed, counting content that is not indexed yet, since deep search reads it."""
        languages = {path: tree.language(path) for path in paths}
        changed = 0
        for content, indexer in self.disk.items():
            own = {path: each for path, each in languages.items() if each and self._languages.content(each) == content}
            indexer.remove(languages.keys() - own.keys())
            changed += indexer.check_files(own.items(), urgent)
        for path, language in languages.items():
            if language and self._languages.content(language) not in self.disk:
                with suppress(OSError):
                    stamp = settled_stamp(os.lstat(os.path.join(self._root, path)))
                    changed += stamp == UNTRUSTED or stamp != self._unindexed_stamps.get(path)
                    self._unindexed_stamps[path] = stamp
        return changed

    def check_buffers(self, paths: Iterable[str], tree: Tree) -> None:
        """A buffer that equals its file is served from the file's index."""
        texts = {path: self._buffers.get(path) for path in paths}
        for content, disk in self.disk.items():
            unsaved, changed, needless = self.unsaved[content], [], []
            for path, text in texts.items():
                language = Reason.EMPTY if text is None else tree.judge(path)
                if text is None or isinstance(language, Reason) or self._languages.content(language) != content:
                    needless.append(path)
                    continue
                digest = digest_of(text)
                on_disk, indexed = disk.index.records.get(path), unsaved.index.records.get(path)
                if on_disk and on_disk.digest == digest and path not in disk.pending:
                    needless.append(path)
                elif not indexed or indexed.digest != digest or not unsaved.is_current(path):
                    changed.append((path, language, text))
            unsaved.remove(needless)
            unsaved.index_buffers(changed)

    def parts(self, content: Content) -> tuple[Part, ...]:
        unsaved = self.unsaved[content]
        covered = [*unsaved.index.records, *unsaved.pending]
        return (*without(self.disk[content].index.parts, covered), *unsaved.index.parts)

    def refusal(self, content: Content, path: str) -> Reason | None:
        """Why a file's text was not indexed; its unsaved text, if it has any."""
        indexer = self.unsaved[content] if path in self.unsaved[content].index.records else self.disk.get(content)
        return indexer.index.refused.get(path) if indexer else None

    def buffer_jobs(self) -> set[int]:
        return {number for unsaved in self.unsaved.values() for number in unsaved.running}

    def jobs(self, wholly: Collection[Content]) -> set[int]:
        """The running jobs for edits, and all of those for the given kinds of content."""
        return self.buffer_jobs() | {
            number
            for content, indexer in self.disk.items()
            for number, job in indexer.running.items()
            if not job.is_bulk or content in wholly
        }
