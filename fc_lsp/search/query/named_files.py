"""The files that a short query names, as in `README.md install`."""

import re
from functools import lru_cache

# A name with an extension or a folder, a dotfile, or a usual name of a document. Any other word in capitals counts
# only on its own: in a question, HTTP does not mean `docs/http.md`.
_NAME = re.compile(
    r"""(?<![^\s"'`(]) (?:\./)?
        ( [\w@+./\\-]*\.\w{1,15} | [\w@+.-]+(?:[/\\][\w@+.-]+)+ | ^[A-Z][A-Z_-]{3,}$ | (?i:readme|changelog)
        | LICEN[CS]E | COPYING | NOTICE | AUTHORS | CONTRIBUTING | CODE_OF_CONDUCT | SECURITY | INSTALL | UPGRADING )
        (?=[:,?]|\.?(?:[\s"'`)]|$))""",
    re.VERBOSE,
)
# A longer text mentions files without asking for them.
_MAX_LENGTH = 200
_EXTENSIONS = (".md", ".rst", ".txt", ".adoc")


@lru_cache(maxsize=1)
def named_files(text: str) -> tuple[str, ...]:
    """The ends of paths that it may mean, in lower case. A document's extension may be left out."""
    found = _NAME.findall(text) if len(text) <= _MAX_LENGTH else ()
    names = [name.lower().replace("\\", "/") for name in found]
    names = [name.rpartition("/")[2] if name.startswith("/") else name for name in names]
    return (*names, *(name + extension for name in names if "." not in name for extension in _EXTENSIONS))
