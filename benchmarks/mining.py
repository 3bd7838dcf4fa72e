"""Queries in their authors' words: commit subjects, each with the lines that the commit still owns."""

import re
import subprocess
from functools import cache
from pathlib import Path
from typing import Any

from benchmarks import git, sources

RECENT_COMMITS = 1500
MOST_QUERIES = 25
_CHORE = re.compile(
    r"^(chore|docs?|tests?|ci|build|style)\b|\b(merge|bump|release|revert|version|typos?|spelling|lint\w*|format\w*"
    r"|whitespace|clean ?up|changelog|readme|copyright|comments?|warnings?)\b",
    re.IGNORECASE,
)
# A leading `fix(scope):` or `[tag]` often names the file, and a trailing `(#123)` says nothing.
_DECORATION = re.compile(r"^(\[[^\]]*\]|[\w./-]+(\([^)]*\))?!?:)\s+|\s*\(#\d+\)")


def is_chore(commit: git.Commit) -> bool:
    return bool(_CHORE.search(commit.subject))


def mine(git_dir: Path, revision: str, checkout: Path) -> list[dict[str, Any]]:
    @cache
    def owners(path: str) -> list[str]:
        try:
            return git.line_owners(git_dir, revision, path)
        except subprocess.CalledProcessError:  # A partial clone may lack a blob of this file's history.
            return []

    queries: list[dict[str, Any]] = []
    for commit in git.history(git_dir, revision, RECENT_COMMITS):
        subject = _DECORATION.sub("", commit.subject).strip()
        changed = list(filter(sources.is_implementation, commit.paths))
        if is_chore(commit) or not 5 <= len(subject.split()) <= 20 or len(changed) != 1 or len(commit.paths) > 6:
            continue
        if not (checkout / changed[0]).is_file():
            continue
        lines = [number for number, owner in enumerate(owners(changed[0]), 1) if owner == commit.id]
        spans = _spans(lines)
        if 3 <= len(lines) <= 60 and len(spans) <= 5:
            queries.append({"query": subject, "path": changed[0], "lines": spans, "commit": commit.id[:12]})
        if len(queries) == MOST_QUERIES:
            break
    return queries


def _spans(lines: list[int]) -> list[list[int]]:
    spans: list[list[int]] = []
    for line in lines:
        if spans and spans[-1][1] == line - 1:
            spans[-1][1] = line
        else:
            spans.append([line, line])
    return spans
