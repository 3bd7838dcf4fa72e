"""Finding the code under test, for an answer that names nothing but tests."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from posixpath import commonpath

from msgspec import structs

from fc_lsp.deep.tools.budget import BudgetSpentError
from fc_lsp.deep.tools.codebase import ROOT, Codebase, Entry, Span
from fc_lsp.index.roles import FileRole, known_name, roles_by_path
from fc_lsp.index.terms import identifiers_of
from fc_lsp.syntax.imports import import_lines
from fc_lsp.syntax.keywords import by_keywords
from fc_lsp.types import Hit

_MAX_ADDED = 3
_LINES_ADDED = 40


def implementations(codebase: Codebase, answer: Sequence[Hit], spans_read: Sequence[Span]) -> list[Hit]:
    """What the model read besides tests, or else what the tests import. The service named neither."""
    if not all(_is_test(hit.path) for hit in answer):
        return []
    spans = [span for span in spans_read if _is_implementation(span.path)]
    if not spans:
        with suppress(BudgetSpentError):
            for test in answer[:_MAX_ADDED]:
                spans += _imported_by(codebase, test)
    hits = filter(None, map(codebase.hit, dict.fromkeys(spans)))
    return [structs.replace(hit, source="local") for hit in islice(hits, _MAX_ADDED)]


def _is_test(path: str) -> bool:
    return bool(roles_by_path(path) & FileRole.TEST)


def _is_implementation(virtual_path: str) -> bool:
    path = virtual_path.removeprefix(f"{ROOT}/")
    return not _is_test(path) and not path.endswith((".md", ".rst", ".txt", ".json", ".toml", ".yaml", ".yml"))


def _imported_by(codebase: Codebase, test: Hit) -> list[Span]:
    entry = codebase.entry_of(test)
    lines = codebase.lines(entry) if entry else None
    if not entry or not lines:
        return []
    imports = "\n".join(lines[line] for line in import_lines(codebase.read(entry) or b""))
    # A file called `shopping-cart` is imported by that name, which is two identifiers.
    imported = {*identifiers_of(imports), *identifiers_of(imports.replace("-", "_"))}
    used = set(identifiers_of("\n".join(lines[test.start_line - 1 : test.end_line])))

    def likelihood(file: Entry) -> tuple[bool, int, int]:
        folders_named = len(imported.intersection(file.path.split("/")[2:-1]))
        return known_name(file.path) in entry.name, folders_named, len(commonpath([file.path, entry.path]))

    files = (file for file in codebase.files(codebase.root) if known_name(file.path).replace("-", "_") in imported)
    ranked = sorted((file for file in files if _is_implementation(file.path)), key=likelihood, reverse=True)
    best_by_name = {known_name(file.path): file for file in reversed(ranked)}
    chosen = [file for file in ranked if best_by_name[known_name(file.path)] == file]
    return [_best_part(codebase, file, used) for file in chosen[:_MAX_ADDED]]


def _best_part(codebase: Codebase, file: Entry, used: set[str]) -> Span:
    """From the first definition that the test uses, or else from the top."""
    lines = codebase.lines(file) or []
    definitions = by_keywords([line.encode() for line in lines], 0, len(lines) - 1)
    start = next((definition.first + 1 for definition in definitions if definition.name in used), 1)
    return Span(file.path, start, min(len(lines), start + _LINES_ADDED - 1))
