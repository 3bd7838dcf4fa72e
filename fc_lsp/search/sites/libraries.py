"""Tells from a frame's path whether it lies in a runtime or in an installed package."""

import re
from typing import NamedTuple

from fc_lsp.patterns import lazy
from fc_lsp.search.query.pasted.paste import Mention

# Each is matched against a path in lower case that starts with `/`. The last match counts.
_PACKAGE = lazy(
    r"""/(?:site|dist)-packages/(?:[^/]+\.egg/)? | /usr/(?:local/)?include/(?!c\+\+/) | /share/lua/[\d.]+/
    | /node_modules/(?:@[^/]+/)?(?P<npm>[^/]+)(?=/)
    | /(?:gems|registry/src/[^/]+)/(?P<gem_or_crate>[^/]+?)-\d[^/]*(?=/)
    | /(?P<versioned>[^/@]+)(?:/v\d+)?@v?\d+\.[^/]*(?=/)
    | /vendor/(?:[^/]+\.[^/]+/(?:(?<=\.com/)[^/]+/)?|[^/]+/)(?P<vendored>[^/]+)(?=/)
    | /(?:deps|_deps|checkouts)/(?P<dependency>[^/]+)(?=/)""",
    re.VERBOSE,
)
_RUNTIME = lazy(
    r"""/lib(?:64)?/(?:python|pypy)[\d.]*t?/ | /(?:python-?\d[\d.-]*|\w*conda\d?|envs/[^/]+|x64)/lib/    # Python
    | /(?:(?:local|lib|opt|sdk|files)/go(?:lang)?[\d.-]*|go/[\d.]+/\w+|libexec)/src/(?![^/]*\.[^/]*/)  # Go
    | /toolchain@
    | /rustc/\w+/ | /rustlib/ | ^/library/(?:core|std|alloc)/src/                                      # Rust
    | /include/c\+\+/ | /sysdeps/ | /(?:libsanitizer|compiler-rt|glibc[^/]*|msvc)/ | ^/(?:csu|nptl)/   # C and C++
    | ^/internal/(?:modules|process|streams|timers|main|bootstrap)\b.*\.js$                            # Node
    | ^/swift/\w+\.swift$ | \.sdk/ | /lib/ruby/\d | /share/n?vim/""",
    re.VERBOSE,
)
_GO_RUNTIME = lazy(
    r"(?:bufio|bytes|context|crypto|database|encoding|fmt|html|io|log|net|os|reflect|runtime|sort|strconv|strings|sync"
    r"|syscall|testing|text|time)(?:/|$)"
)


class Library(NamedTuple):
    """`inner` is the path inside it. The workspace may be that very package, which `name` can show."""

    inner: list[str]
    name: str = ""  # Empty where the path inside starts with the name, as in Python.
    is_runtime: bool = False


def library_of(mention: Mention, parts: list[str]) -> Library | None:
    path = "/" + "/".join(parts)
    packages = [] if mention.is_link else list(_PACKAGE.finditer(path))
    runtime = None if mention.is_link else _RUNTIME.search(path)
    if packages and "/toolchain@" not in path:
        last = packages[-1]
        return Library(path[last.end() :].strip("/").split("/"), last[last.lastgroup] if last.lastgroup else "")
    if runtime:
        return Library(path[runtime.end() :].strip("/").split("/"), is_runtime=True)
    if path.endswith(".go") and _GO_RUNTIME.match(mention.function.package):
        return Library(parts, is_runtime=True)
    return None
