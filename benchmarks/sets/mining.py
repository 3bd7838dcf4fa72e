"""Queries and their answers, mined from a repository's history."""

import random
import re
import subprocess
from functools import cache, partial
from pathlib import Path
from typing import Any

from benchmarks.sets import git, sources

RECENT_COMMITS = 1500
_CHORE = re.compile(
    r"^(chore|docs?|tests?|ci|build|style)\b|\b(merge|bump|release|revert|version|typos?|spelling|lint\w*|format\w*"
    r"|whitespace|clean ?up|changelog|readme|copyright|comments?|warnings?)\b",
    re.IGNORECASE,
)
# A leading `fix(scope):` or `[tag]` often names the file, and a trailing `(#123)` says nothing.
_DECORATION = re.compile(r"^(\[[^\]]*\]|[\w./-]+(\([^)]*\))?!?:)\s+|\s*\(#\d+\)")


class History:
    """A repository's recent commits, less chores and those that change more than six files."""

    def __init__(self, git_dir: Path, revision: str, checkout: Path) -> None:
        recent = git.history(git_dir, revision, RECENT_COMMITS)
        self.commits = [commit for commit in recent if len(commit.paths) <= 6 and not _CHORE.search(commit.subject)]
        self.checkout = checkout
        self._line_owners = cache(partial(git.line_owners, git_dir, revision))

    def owned_spans(self, commit: git.Commit, path: str) -> list[list[int]]:
        """The first and last line of each run of lines that `git blame` still gives to the commit."""
        try:
            owners = self._line_owners(path)
        except subprocess.CalledProcessError:  # The file is gone, or a partial clone lacks one of its versions.
            return []
        spans: list[list[int]] = []
        for line in (number for number, owner in enumerate(owners, 1) if owner == commit.id):
            if spans and spans[-1][1] == line - 1:
                spans[-1][1] = line
            else:
                spans.append([line, line])
        return spans


def commit_queries(history: History, most: int = 25) -> list[dict[str, Any]]:
    """Subjects of commits to one implementation file, each with the lines that the commit still owns."""
    queries: list[dict[str, Any]] = []
    for commit in history.commits:
        subject = _DECORATION.sub("", commit.subject).strip()
        changed = list(filter(sources.is_implementation, commit.paths))
        if len(queries) < most and 5 <= len(subject.split()) <= 20 and len(changed) == 1:
            spans = history.owned_spans(commit, changed[0])
            if len(spans) <= 5 and 3 <= sum(end - start + 1 for start, end in spans) <= 60:
                queries.append({"query": subject, "path": changed[0], "lines": spans, "commit": commit.id[:12]})
    return queries


def co_changes(history: History, most: int = 15) -> list[dict[str, Any]]:
    """For commits to several implementation files: a line that the commit still owns, and its other source files."""
    found: dict[str, dict[str, Any]] = {}
    for commit in history.commits:
        changed = [path for path in commit.paths if sources.is_source(path) and (history.checkout / path).is_file()]
        implementation = list(filter(sources.is_implementation, changed))
        if len(found) < most and len(implementation) > 1:
            path = random.Random(commit.id).choice(implementation)
            spans = [] if path in found else history.owned_spans(commit, path)
            start, end = max(spans, key=lambda span: span[1] - span[0], default=(0, 0))
            if end - start >= 2:
                changed.remove(path)
                found[path] = {"path": path, "line": (start + end) // 2, "others": changed, "commit": commit.id[:12]}
    return list(found.values())
