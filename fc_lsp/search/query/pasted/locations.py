"""Finds the paths in a text, each with the line number that follows it."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

# A name with any other ending, such as `example.com:80` or `items.get(1)`, counts only after a folder.
_EXTENSIONS = frozenset(
    """astro bash c cc cjs clj cljs cmake coffee cpp cr cs cshtml css cts cu cxx dart eex elm erb erl ex exs f90 fs
    go gradle groovy h haml heex hh hpp hrl hs html hxx inl ipp ipynb java jl js json jsx kt kts lua m md mjs ml mm mts
    nim php phtml pl pm proto ps1 py pyi pyx rake razor rb rs rst scala scss sh slim sol sql svelte swift tf toml ts tsx
    twig vb vim vue xml yaml yml zig zsh""".split()  # noqa: SIM905
)
_ENDING = re.compile(
    r"""(?:\.(?P<extension>[A-Za-z][A-Za-z0-9]{0,9}+)|(?<=[A-Z][a-z]{3})file|(?<=Docker)file)(?![\w/\\-]|\.\w)
    (?P<query>\?[\w=&.%-]{0,80}+)?
    (?: ["'\]]?:(\d{1,7}+)(?::\d{1,7}+)?                 # Most tools
      | (?<=\.cs|\.vb|\.fs):[^\W\d]{3,12}\ (\d{1,7}+)      # .NET, in any language
      | ["'`]?[,:]?\ (?:on\ |at\ )?\(?line:?\ (\d{1,7}+)   # Python, PHP, Perl, shells
      | :line\ (\d{1,7}+)                                  # Razor, PowerShell
      | \ ?\((\d{1,7}+)(?:,\ ?\d{1,7}+){0,3}\)             # MSVC, tsc, PHP, pdb
      | :\ ?[\[(](\d{1,7}+),\ ?\d{1,7}+[\])]               # Maven, Kotlin
      | \#(?:L|lines-)(\d{1,7}+)                           # Links
      | "?,?\ ?"?line(?:no|_?[nN]umber)?"?[:=]\ ?"?(\d{1,7}+)  # Fields of a log or of a test report
    )?(?!\d)""",
    re.VERBOSE,
)
# Read backwards from the ending. Brackets count in pairs, as in `app/(shop)/[id]/page.tsx`.
_PATH_BACKWARDS = re.compile(
    r"(?:[\w@+~$%./\\-]++|\]{1,2}[\w.-]{1,40}\[{1,2}|(?<=[/\\])\)[\w.-]{1,40}\((?=[/\\]))++(?::[A-Za-z](?!\w))?"
)
_QUOTED_BACKWARDS = re.compile(r'[^"\n]++(?=" eliF)')
_LINK = re.compile(r".*?/(?:blob|blame|raw|src/(?:branch|commit|tag))/[^/]+/")
_LONGEST_PATH = 400


class Location(NamedTuple):
    start: int
    end: int
    path: str
    extension: str
    line: int | None  # From 0.
    is_link: bool = False


def locations_in(text: str) -> Iterator[Location]:
    floor = 0
    for ending in _ENDING.finditer(text):
        extension, number = (ending["extension"] or "").lower(), next(filter(None, ending.groups()[2:]), None)
        is_known = extension in _EXTENSIONS or not extension
        if not (is_known or number):
            continue
        backwards = text[max(floor, ending.start() - _LONGEST_PATH) : ending.start()][::-1]
        stem = _QUOTED_BACKWARDS.match(backwards) or _PATH_BACKWARDS.match(backwards)
        if stem is None:
            continue
        start = ending.start() - stem.end()
        path = text[start : ending.end("extension") if extension else ending.start() + len("file")].replace("\\", "/")
        is_url = path.startswith("//")
        # In `http://host:3000/app.js` the path starts after the port; in `draw@app.js`, after the function.
        if not is_url and (head := path.partition("/")[0]).count("@") == 1 and head == path:
            start, path = start + path.index("@") + 1, path.partition("@")[2]
        if is_known or "/" in path.lstrip("/"):
            floor = ending.end()
            link = _LINK.match(path) if is_url else None
            path = unquote(path[link.end() :] if link else path)
            yield Location(start, floor, path, extension, max(int(number) - 1, 0) if number else None, bool(link))
