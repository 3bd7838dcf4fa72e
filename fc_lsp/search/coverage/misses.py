"""A search that found nothing good may have its answer in a file that it did not cover. This finds out, and says so."""

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import chain

import numpy as np
from msgspec import structs

from fc_lsp.files.locations import relative
from fc_lsp.files.reasons import EXPLANATIONS, Reason
from fc_lsp.index.live_segment import StaleError
from fc_lsp.index.roles import ON_REQUEST, FileRole, roles_by_path
from fc_lsp.index.segment import FileField
from fc_lsp.index.terms import stems_of
from fc_lsp.notices import Code, notice
from fc_lsp.search import flow
from fc_lsp.search.corpus import Corpus
from fc_lsp.search.coverage.reach import Reach
from fc_lsp.search.coverage.unindexed import Unindexed, first_holding, left_out, waiting
from fc_lsp.search.exact.screen_texts import MAX_SCREEN_TEXT
from fc_lsp.search.query.parsing import MAX_WORDS, parse
from fc_lsp.search.terms import lexicon
from fc_lsp.search.terms.common_words import STOP_WORDS
from fc_lsp.types import CONTENTS, TIERS, SearchRequest, SearchResult
from fc_lsp.workspace.snapshot import Snapshot

_POOR = frozenset({Code.FC_WEAK_MATCH, Code.FC_LITERAL_NOT_FOUND})
# With this share of its words in no searched file, a query is about something else than the program.
_FOREIGN_SHARE = 0.5
# A text in another language shares names and loanwords with the code.
_FOREIGN_TEXT_SHARE = 0.33
_LAST_NAME = re.compile(r"(?:\S{0,200}[.:#/])?([\w-]{1,200})")
_SENTENCE = re.compile(r'[A-Z][^\s"]*+(?: [^\s"]++){4,60}')
_NAMES_SHOWN = 3


def is_poor(result: SearchResult) -> bool:
    return not result.hits or any(each.code in _POOR for each in result.notices)


def may_be_miss(text: str, result: SearchResult) -> bool:
    """Quick enough to ask of every search. Good hits for a name or a quote may still lack the one that was meant."""
    if not result.complete:
        return False
    if is_poor(result):
        return True
    first = result.hits[0]
    if text[0] == '"':
        return bool(roles_by_path(first.path) & FileRole.TEST)
    if _is_written(text):
        return True
    name = _LAST_NAME.fullmatch(text)
    return name is not None and not first.title.endswith(name[1]) and not first.path.endswith(text)


def _is_written(text: str) -> bool:
    """Like a text on the screen."""
    return text[0].isupper() and " " in text and len(text) <= MAX_SCREEN_TEXT


class Miss:
    def __init__(
        self,
        request: SearchRequest,
        reach: Reach,
        result: SearchResult,
        snapshots: Sequence[Snapshot],
        corpus: Corpus | None,
    ) -> None:
        self._request, self._reach, self._result = request, reach, result
        self._snapshots, self._corpus = snapshots, corpus
        self._query = parse(request.query)
        self._words = [word for word in dict.fromkeys(self._query.words) if word not in STOP_WORDS][:MAX_WORDS]

    def second_try(self) -> tuple[SearchRequest, Reach] | None:
        """For a default search that turns out to ask for docs, a translation or data."""
        if self._reach.is_auto and self._is_sentence_of_docs():
            return structs.replace(self._request, query=f'"{self._query.text}"'), self._reach.including(
                ["docs"], self._snapshots
            )
        wider = self._wider_reach()
        return (self._request, wider) if wider else None

    def _is_sentence_of_docs(self) -> bool:
        """A whole sentence is a quotation even without its quotes."""
        text = self._query.text
        if not (is_poor(self._result) and _SENTENCE.fullmatch(text)) or self._query.is_question:
            return False
        docs = waiting(self._snapshots, ["docs"])
        return first_holding(docs, [text], is_thorough=self._request.wait) is not None

    def _wider_reach(self) -> Reach | None:
        reach, query = self._reach, self._query
        if not reach.is_auto or not query.words:
            return None
        if is_poor(self._result) and self._filters_for_deferred():
            return replace(reach.including(TIERS, self._snapshots), is_auto=False)
        if query.literals:
            wider = reach.including(TIERS if is_poor(self._result) else ["translations"], self._snapshots)
        elif self._may_be_translation():
            wider = reach.including(["translations"], self._snapshots)
        else:
            return None
        return wider if wider != reach else None

    def _may_be_translation(self) -> bool:
        query = self._query
        if not any("translations" in snapshot.inventory.deferred for snapshot in self._snapshots):
            return False
        if _is_written(query.text):
            return self._unknown_share >= _FOREIGN_TEXT_SHARE
        return (not query.symbol or query.text.istitle()) and is_poor(self._result) and self._is_foreign

    def prefers(self, second: SearchResult) -> bool:
        """Whether the second try found something in the files that it added, or still may."""
        deferred = [(each.root, files) for each in self._snapshots for files in each.inventory.deferred.values()]
        is_new = any(hit.root == root and hit.path in files for hit in second.hits for root, files in deferred)
        return not second.complete or (is_new and (not is_poor(second) or is_poor(self._result)))

    def explained(self) -> SearchResult:
        """The result with a notice of the likely cause, if there is one."""
        result = self._result
        if not self._query.words:
            return result
        certain = self._named_file() or (self._narrowed() if is_poor(result) else "") or self._unindexed()
        if not (message := certain or self._possible_cause()):
            return result
        kept = (each for each in result.notices if not certain or each.code != Code.FC_LITERAL_NOT_FOUND)
        return structs.replace(result, notices=(*kept, notice(Code.FC_NOT_SEARCHED, message)))

    @cached_property
    def _unknown_share(self) -> float:
        """Of the query's words, less the little ones that any large project holds by chance."""
        words = [word for word in self._words if len(word) > 2] or self._words
        if self._corpus is None or not words:
            return 1.0
        return float((lexicon.file_counts(self._corpus, stems_of(words)) == 0).mean())

    @property
    def _is_foreign(self) -> bool:
        return self._unknown_share >= _FOREIGN_SHARE

    @cached_property
    def _is_specific(self) -> bool:
        """A vague question that matches poorly is no sign of a missed file, nor is one that is still being typed."""
        query, result, is_final = self._query, self._result, self._request.wait or self._request.refines
        is_precise = bool(query.literals or query.symbol or not result.hits)
        return is_poor(result) and (is_precise or (is_final and self._is_foreign))

    def _passing(self, snapshot: Snapshot, files: dict[str, str]) -> int:
        return int(self._reach.wanted.allows(snapshot.root, list(files), list(files.values())).sum())

    def _filters_for_deferred(self) -> bool:
        """Whether a path filter names mostly docs, translations or data, as `path:docs` does."""
        if not self._reach.wanted.has_includes:
            return False
        deferred = sum(
            self._passing(each, files) for each in self._snapshots for files in each.inventory.deferred.values()
        )
        ranked = replace(self._reach, hears_requests=False).mask(self._corpus).sum() if self._corpus else 0
        return bool(deferred > ranked)

    def _named_file(self) -> str:
        name = self._query.file_name or (self._query.text if self._query.text.startswith(".") else "")
        if name and not any(hit.path.endswith(name) for hit in self._result.hits):
            for snapshot in self._snapshots:
                if found := snapshot.inventory.left_out_as(name):
                    return f"{found[0]} was not searched: {EXPLANATIONS[found[1]]}."
        return ""

    def _narrowed(self) -> str:
        """The filter or the content, if the search does well without them."""
        corpus, reach = self._corpus, self._reach
        if corpus is None or not (reach.wanted.narrows or reach.contents or self._is_specific):
            return ""
        passing = reach.wanted.mask(corpus)
        if reach.wanted.narrows and not passing.any() and not self._passes_deferred():
            return "No indexed file passes the filters. Paths start at the workspace folder; `**/NAME` is at any depth."
        outside = corpus.live & ~replace(reach, hears_requests=False).mask(corpus)
        if not outside.any():
            return ""
        with suppress(StaleError):
            found = flow.search(corpus, outside, self._request.query, self._request, is_auto=False, compare=None)
            if not is_poor(found):
                hit = found.hits[0]
                file = corpus.find(hit.root, hit.path) or 0
                if not passing[file]:
                    return f"{hit.path} matches, but the filters leave it out. Loosen or drop them."
                is_ranked = not corpus.roles.item(file) & ON_REQUEST
                content = CONTENTS[corpus.files.item(file, FileField.CONTENT)]
                return _wrong_content(hit.path, content if is_ranked or content == "docs" else "all")
        return ""

    def _passes_deferred(self) -> bool:
        return any(self._passing(each, files) for each in self._snapshots for files in each.inventory.deferred.values())

    def _unindexed(self) -> str:
        """A file that holds what was asked for, but whose tier was not searched or that is not indexed at all."""
        query, snapshots = self._query, self._snapshots
        if self._is_specific:
            unsearched = [tier for tier in TIERS if tier != "program" and tier not in self._reach.tiers]
            files: Iterable[Unindexed] = chain(waiting(snapshots, unsearched), left_out(snapshots))
        elif query.symbol and not any(hit.title.endswith(query.symbol[-1]) for hit in self._result.hits):
            # The hits only use the name, which a source file over the limit may define.
            files = [each for each in left_out(snapshots, Reason.TOO_LARGE) if each.is_source]
        else:
            return ""
        needles = query.literals or query.symbol[-1:] or self._words
        found = first_holding(files, needles, is_thorough=self._request.wait) if needles else None
        return self._about(found) if found else ""

    def _about(self, found: Unindexed) -> str:
        if found.reason:
            return f"{found.path} holds that text, but was not searched: {EXPLANATIONS[found.reason]}."
        return _wrong_content(found.path, "docs" if found.tier == "docs" else "all")

    def _possible_cause(self) -> str:
        """Files that cannot be looked into."""
        if not self._is_specific:
            return ""
        corpus = self._corpus
        if corpus and not self._query.text.isascii():
            garbled = np.flatnonzero(corpus.live & corpus.having(FileRole.NOT_UTF8.value)).tolist()
            if garbled:
                names = _listed(sorted(map(corpus.path, garbled)))
                return f"Only the ASCII words of {names} were searched. Save them as UTF-8 for the rest."
        symlinks = left_out(self._snapshots, Reason.SYMLINK)
        if links := [each.path for each in symlinks if _leads_out(each)]:
            return f"Linked folders were not searched: {_listed(links)}. The `also_index` setting brings one in."
        return ""


def _leads_out(link: Unindexed) -> bool:
    """Whether it is a folder whose files are not in the workspace under another name."""
    target = os.path.realpath(os.path.join(link.root, link.path))
    return os.path.isdir(target) and relative(link.root, target) is None


def _wrong_content(path: str, content: str) -> str:
    return f"{path} matches, but this search leaves out its kind of content. Add `in:{content}`."


def _listed(paths: Sequence[str]) -> str:
    more = len(paths) - _NAMES_SHOWN
    return ", ".join(paths[:_NAMES_SHOWN]) + (f" and {more:,} more" if more > 0 else "")
