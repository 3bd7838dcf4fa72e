"""What a file is for, as far as its path and its first lines tell."""

import re
from enum import IntFlag, auto


class FileRole(IntFlag):
    TEST = auto()
    EXAMPLE = auto()
    BENCHMARK = auto()
    VENDORED = auto()
    GENERATED = auto()
    HEADER = auto()
    SOURCE = auto()
    ASSET = auto()


# Files that rank below the implementation unless a query asks for them.
ASIDE = int(FileRole.TEST | FileRole.EXAMPLE | FileRole.BENCHMARK | FileRole.VENDORED | FileRole.GENERATED)

_ENTRY_NAMES = frozenset({"__init__", "index", "mod", "init", "lib", "package", "package-info"})
# Matched against a path in lower case, with a `_` before each capital that starts a word.
_PATTERNS = {
    FileRole.TEST: r"""(?:^|[/_.-])(?:tests?|specs?|unittests?|e2e|testsuite|testdata|fixtures?|__tests__|mocks)/
        | ^tests?[_-]
        | (?:^|/)(?:test_[^/]*|conftest\.py|tests?\.\w+)$ | [_.-](?:tests?|spec|unittest|suite|test-d|tst)\.\w+$""",
    FileRole.EXAMPLE: r"""(?:^|[/_.-])(?<!com/)(?<!org/)
        (?:examples?|samples?|demos?|tutorials?|playgrounds?|docs_src|snippets)[/.]""",
    FileRole.BENCHMARK: r"(?:^|[/_.-])(?:bench|benches|benchmarks?|perf|fuzz|fuzzer|fuzzing|jmh)[/_.-]",
    FileRole.VENDORED: r"(?:^|/)_?(?:vendor|vendored|third[_-]?party|3rd[_-]?party|deps|external|extern|pods)/",
    FileRole.GENERATED: r"""(?:^|/)(?:dist|generated|single[_-](?:include|header)|amalgamation)/
        | [._](?:generated|gen|pb|pb2|designer|bundle)\.\w+$""",
    FileRole.HEADER: r"\.(?:h|hh|hpp|hxx)$",
    FileRole.SOURCE: r"(?:^|/)(?:src|lib|sources?|include|core|pkg|app)/",
    FileRole.ASSET: r"\.(?:css|scss|less|erb|eex|heex|j2|jinja2|cmake|mk|gradle|kts|bat|bazel|bzl|sbt|inc|am|in)$"
    r"|(?:^|/)(?:makefile|dockerfile|rakefile|gemfile|cmake_?lists\.txt)$|(?:^|/)(?:templates?|locales?|assets)/",
}
_ROLE_PATTERNS = [(role, re.compile(pattern, re.VERBOSE)) for role, pattern in _PATTERNS.items()]
_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])")
_GENERATED_MARK = re.compile(rb"do not edit|@generated|auto-?generated|automatically generated")


def roles_of(path: str, text: bytes) -> int:
    spelt = _WORD_START.sub("_", path).lower()
    roles = sum(role.value for role, pattern in _ROLE_PATTERNS if pattern.search(spelt))
    if _GENERATED_MARK.search(text[:600].lower()):
        roles |= FileRole.GENERATED.value
    return roles


def known_name(path: str) -> str:
    """What a file is called: its name less the extension, or its folder's for an entry point such as `index.js`."""
    stem, folder = _stem(path), path.rpartition("/")[0].rpartition("/")[2]
    return folder if stem in _ENTRY_NAMES and folder else stem


def _stem(path: str) -> str:
    name = path.rpartition("/")[2]
    return name.rpartition(".")[0] or name
