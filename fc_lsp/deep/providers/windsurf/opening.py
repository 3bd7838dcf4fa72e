"""The first turn's user message: the query, the local hints and the repository map."""

import heapq
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import re2

from fc_lsp.deep.tools.budget import BudgetSpentError
from fc_lsp.deep.tools.codebase import ROOT, Codebase, Entry
from fc_lsp.deep.tools.drawing import draw
from fc_lsp.deep.tools.matching import grep
from fc_lsp.index.terms import identifiers_of, lower_words, words_of
from fc_lsp.search.query.parsing import parse
from fc_lsp.search.terms.common_words import STOP_WORDS
from fc_lsp.types import Hit

_MAX_CHUNKS = 5
_MAX_CHUNK_LENGTH = 900
_MAX_ANCHORS = 6
_MAX_LITERALS = 3
_MAX_LITERAL_LENGTH = 60
_MAX_WORDS = 16
# Hints must not cost a pass over a monorepo.
_FILES_SEARCHED_FOR_LITERALS = 5_000
_MAP_BYTES = 12 << 10
_MAP_LEVELS = 3
_MAX_HITS_ON_MAP = 10


class Opening(NamedTuple):
    problem: str
    hints: str
    repository_map: str


def opening(codebase: Codebase, query: str, hits: Sequence[Hit] | None) -> Opening:
    """Without `hits`, nothing in it comes from a local search."""
    sections: dict[str, list[str]] = {}
    focus: list[Entry] = []
    if hits is not None:
        visible = [(entry, hit) for hit in hits if (entry := codebase.entry_of(hit)) and codebase.is_listed(entry)]
        named = _paths_with_query_words(codebase, query)
        focus = [entry for entry, _ in visible[:_MAX_HITS_ON_MAP]] + named
        sections = {
            "Local search suggests (unverified):": [_chunk(codebase, *pair) for pair in visible[:_MAX_CHUNKS]],
            "Paths that hold words of the query:": [entry.path for entry in named],
            "Lines that hold literals of the query:": _lines_with_literals(codebase, query, focus),
        }
    drawn = draw(codebase, codebase.root, levels=_MAP_LEVELS, max_lines=_MAP_BYTES, max_bytes=_MAP_BYTES, focus=focus)
    return Opening(
        f"Problem Statement: {query}",
        "\n\n".join("\n".join([heading, *rows]) for heading, rows in sections.items() if rows),
        "\n".join([f"Repo Map (tree -L {drawn.depth} {ROOT}):", "```text", *drawn.lines, "```"]),
    )


def _chunk(codebase: Codebase, entry: Entry, hit: Hit) -> str:
    lines = (codebase.lines(entry) or [])[hit.start_line - 1 : hit.end_line]
    return f"{entry.path}:L{hit.start_line}-{hit.end_line}\n" + "\n".join(lines)[:_MAX_CHUNK_LENGTH]


def _paths_with_query_words(codebase: Codebase, query: str) -> list[Entry]:
    words = [word for word in dict.fromkeys(lower_words(query)) if len(word) > 2 and word not in STOP_WORDS][
        :_MAX_WORDS
    ]
    scored = []
    for file in codebase.files(codebase.root):
        path = file.path[len(ROOT) :].lower()
        if found := [word for word in words if word in path]:
            name = file.name.lower()
            score = sum(1 + (word in name) + name.startswith(f"{word}.") for word in found)
            scored.append((-score, len(path), file))
    best = (file for _, _, file in heapq.nsmallest(4 * _MAX_ANCHORS, scored))
    return list(islice(filter(codebase.is_listed, best), _MAX_ANCHORS))


def _lines_with_literals(codebase: Codebase, query: str, likely: Sequence[Entry]) -> list[str]:
    compounds = [identifier for identifier in identifiers_of(query) if len(words_of(identifier)) > 1]
    literals = list(dict.fromkeys([*parse(query).literals, *compounds]))
    if not literals:
        return []
    files = list(dict.fromkeys([*likely, *codebase.files(codebase.root)[:_FILES_SEARCHED_FOR_LITERALS]]))
    rows: list[str] = []
    with suppress(BudgetSpentError):
        for literal in literals[:_MAX_LITERALS]:
            matches = islice(
                grep(codebase, re2.escape(literal[:_MAX_LITERAL_LENGTH]), files), _MAX_ANCHORS // _MAX_LITERALS
            )
            rows += (f"{match.path}:{match.line}:{match.text[:200]}" for match in matches)
    return list(dict.fromkeys(rows))
