"""The source files that queries are made from. Deliberately independent of fc-lsp's own file policy."""

import re
from pathlib import Path

_SUFFIXES = re.compile(
    r"\.(pyi?|[cm]?js|jsx|[cm]?ts|tsx|go|java|php|rb|rs"
    r"|kt|scala|swift|c|cc|cpp|h|hpp|exs?|cs|hs|lua|sh|bash|zig)$"
)
_ASIDE = re.compile(
    r"(?i:(^|[/_.-])(test(s|ing|data)?|specs?|examples?|samples?|bench(es|marks?)?|docs?|fixtures?)[/_.-])"
    r"|(^|/)(vendor|deps|third_?party|node_modules|dist|build)/|[a-z](Tests?|Spec|Suite)[/.]|\.min\.js$"
)


def is_source(path: str) -> bool:
    return bool(_SUFFIXES.search(path))


def is_implementation(path: str) -> bool:
    return is_source(path) and not _ASIDE.search(path)


def source_paths(folder: Path) -> list[str]:
    files = (path for path in folder.rglob("*") if is_source(path.name) and path.is_file() and not path.is_symlink())
    return sorted(path.relative_to(folder).as_posix() for path in files)


def read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")


def words(identifier: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in re.findall(r"[A-Z]+\d*(?![a-z])|[A-Z]?[a-z]+\d*|\d+", identifier))
