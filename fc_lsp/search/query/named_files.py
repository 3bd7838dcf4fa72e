"""The files that a short query names, as in `README.md install`."""

import re

# A name with an extension or a folder, a dotfile, a word in capitals such as LICENSE, or a usual name of a document.
_NAME = re.compile(
    r"""(?<![^\s"'`(]) (?:\./)?
        ( [\w@+./\\-]*\.\w{1,15} | [\w@+.-]+(?:[/\\][\w@+.-]+)+ | [A-Z][A-Z_-]{3,} | (?i:readme|changelog) )
        (?=[:,?]|\.?(?:[\s"'`)]|$))""",
    re.VERBOSE,
)
# A longer text mentions files without asking for them.
_MAX_LENGTH = 200
_EXTENSIONS = (".md", ".rst", ".txt", ".adoc")


def named_files(text: str) -> list[str]:
    """The ends of paths that it may mean, in lower case. A document's extension may be left out."""
    found = _NAME.findall(text) if len(text) <= _MAX_LENGTH else ()
    names = [name.lower().replace("\\", "/") for name in found]
    names = [name.rpartition("/")[2] if name.startswith("/") else name for name in names]
    return names + [name + extension for name in names if "." not in name for extension in _EXTENSIONS]
