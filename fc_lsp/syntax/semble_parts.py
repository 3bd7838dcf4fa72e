"""Semble's chunker, grammars, language table and identifier splitting. No other module knows where they live."""

import importlib
import importlib.util
import re
import sys
import threading
from functools import cache
from types import ModuleType
from typing import TYPE_CHECKING

from fc_lsp.files.languages import LanguageTable

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

_CHUNK_BYTES = 750
_importing = threading.Lock()


@cache
def _module(name: str) -> ModuleType:
    """Import a module of Semble's without running its packages, which would load its whole batch indexer."""
    with _importing:
        if "semble" in sys.modules:
            return importlib.import_module(name)
        try:
            for package in dict.fromkeys(("semble", name.rpartition(".")[0])):
                spec = importlib.util.find_spec(package)
                if spec is None:
                    raise ModuleNotFoundError(package)
                sys.modules[package] = importlib.util.module_from_spec(spec)
            return importlib.import_module(name)
        finally:
            for loaded in [loaded for loaded in list(sys.modules) if loaded.partition(".")[0] == "semble"]:
                del sys.modules[loaded]


def version() -> str:
    return str(_module("semble.version").__version__)


def language_table() -> LanguageTable:
    files = _module("semble.index.files")
    return LanguageTable(
        files._EXTENSION_TO_LANGUAGE, frozenset(files._DOC_LANGUAGES), frozenset(files._CONFIG_LANGUAGES)
    )


def word_pattern() -> re.Pattern[str]:
    """Finds the words of an ASCII identifier: `getHTTPResponse` gives get, HTTP and Response."""
    pattern: re.Pattern[str] = _module("semble.tokens")._CAMEL_RE
    return pattern


@cache
def parser(language: str) -> "Parser | None":
    import semble_grammars

    try:
        found: Parser = semble_grammars.get_parser(language)
    except (
        semble_grammars.LanguageNotFoundError,
        semble_grammars.UnsupportedPlatformError,
        semble_grammars.GrammarLoadError,
    ):
        return None
    return found


def chunk_starts(root: "Node") -> list[int]:
    """The byte offset of each syntax-aware chunk."""
    return [chunk.start for chunk in _module("semble.chunking.core")._merge_node(root, _CHUNK_BYTES)]
