"""Ties between kinds of file, which share too few words for ranking to find: view and template, code and config."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from fc_lsp.index import terms
from fc_lsp.index.roles import ASIDE, FileRole
from fc_lsp.navigate.uses.finding import uses
from fc_lsp.navigate.uses.names import Name
from fc_lsp.search.corpus import Corpus
from fc_lsp.search.hits import Spot
from fc_lsp.search.postings import Postings
from fc_lsp.syntax.imports import import_lines
from fc_lsp.types import Hit

_SCREENS = (FileRole.TEMPLATE | FileRole.STYLE).value
_SETTINGS = (FileRole.CONFIG | FileRole.DEPLOYMENT).value
_NOT_CODE = _SCREENS | _SETTINGS | FileRole.SCHEMA.value
_MAX_NAMES = 12
_MAX_LINES = 60
# A name that fits more files than this means none of them in particular.
_MAX_NAMESAKES = 3
_MAX_HOLDERS = 40
_FILE_NAME = re.compile(r"""["'`]@?([\w./:-]{3,120})["'`]|\bR\.(?:layout|menu|xml)\.(\w+)|\brender\(? ?:(\w+)""")
_RENDERS = re.compile(r"render|template|view|layout|menu|partial|include|extends", re.IGNORECASE)
_KEY = re.compile(r"""\b[A-Z][A-Z\d]*+(?:_[A-Z\d]++)++\b|(?<=["'{])[A-Za-z]\w*+(?:[.:-]\w++)*+(?=["'}:])""")
_KEY_SEPARATOR = re.compile(r"[.:]")
_READS_SETTING = re.compile(r"conf|cfg|env|setting|option|pref|propert|param|viper", re.IGNORECASE)
_CONTROLLER = re.compile(r"_?controller$")


class Links:
    """Those of some lines of one file. `file` is None if it is not in the corpus."""

    def __init__(self, corpus: Corpus, allowed: NDArray[np.bool_], file: int | None, path: str, text: str) -> None:
        self._corpus, self._file, self._path, self._text = corpus, file, path.lower(), text
        self._roles = 0 if file is None else corpus.roles.item(file)
        self._allowed = allowed & ~corpus.having(ASIDE & ~self._roles)
        if file is not None:
            self._allowed[file] = False

    def by_file_name(self, definition: str) -> Iterator[Spot]:
        """The files that these lines name, that name this file, or that a convention pairs with it."""
        for file in (*self._named(), *self._views(definition)):
            yield Spot(file, 0)
        if self._roles & FileRole.TEMPLATE.value:
            yield from self._naming_this_file()
            yield from self._actions()
        folder, name = posixpath.split(self._path)
        is_screen = bool(self._roles & _SCREENS)
        for file in self._called(posixpath.join(folder, name.partition(".")[0])):
            if bool(self._corpus.roles.item(file) & _SCREENS) != is_screen:
                yield Spot(file, 0)

    def by_key(self, key: str) -> Iterator[Spot]:
        """From code, the config that sets its keys. From config, the code that reads `key`, a dotted path."""
        if self._roles & _SETTINGS:
            code, ending = self._allowed & ~self._corpus.having(_SETTINGS), key.split(".")
            names = [".".join(ending[-2:]), ending[-1], *_KEY.findall(self._text)]
            for name in filter(_is_telling, dict.fromkeys(names[:_MAX_NAMES])):
                yield from self._spots(self._lines_with(name, code))
            return
        keys = list(dict.fromkeys(_keys_in(self._text)))[:_MAX_NAMES]
        if not keys:
            return
        words = [_KEY_SEPARATOR.split(key)[-1] for key in keys]
        postings = Postings(self._corpus, terms.term_keys(terms.stems_of(map(terms.whole_of, words))))
        settings = self._allowed & self._corpus.having(_SETTINGS)
        for file in self._corpus.files_containing("/config/"):
            settings[file] = self._allowed[file]
        is_setting = settings.take(postings.files)
        for term in postings.counts.argsort(kind="stable").tolist():
            holders = postings.files[is_setting & (postings.terms == term)]
            if 0 < len(holders) <= _MAX_HOLDERS:
                among = np.zeros_like(settings)
                among[holders] = True
                hits = [hit for hit in self._lines_with(words[term], among) if _sets(hit, keys[term])]
                hits.sort(key=lambda hit: hit.path.startswith(".") and "/" in hit.path)  # CI only repeats a setting.
                yield from self._spots(hits if len({hit.path for hit in hits}) <= _MAX_NAMESAKES else ())

    def _named(self) -> Iterator[int]:
        """`"shop/cart.html"`, `view("shop.cart")`, `render :cart` and `R.layout.cart`."""
        imports, folder = import_lines(self._text.encode()), posixpath.dirname(self._path)
        names = (
            (match[match.lastindex or 0].lower(), bool(_RENDERS.search(line)))
            for number, line in enumerate(self._text.split("\n"))
            if number not in imports
            for match in _FILE_NAME.finditer(line)
        )
        likely = dict.fromkeys((name, renders) for name, renders in names if renders or "." in name or "/" in name)
        for name, renders in islice(likely, _MAX_NAMES):
            path = posixpath.normpath(name.rpartition(":")[2]).lstrip("./")
            files = self._other_kinds(self._corpus.files_ending_with(path)) if "." in path else []
            if not files and (renders or "/" in path.strip("/")) and not name.startswith("/"):
                files = [file for file in self._called(path.replace(".", "/")) if self._is_template(file)]
            near = (f"{folder}/", f"/{self._controlled}/")
            nearest = [file for file in files if any(part in self._corpus.path(file).lower() for part in near)]
            files = nearest or files
            if len(files) <= _MAX_NAMESAKES:
                yield from files

    @property
    def _controlled(self) -> str:
        """`users` for `users_controller.rb` or `UsersController.cs`."""
        stem = posixpath.basename(self._path).partition(".")[0]
        return _CONTROLLER.sub("", stem) if _CONTROLLER.search(stem) else ""

    def _views(self, action: str) -> list[int]:
        """`users/show.html.erb` for `show` in the controller of users."""
        files = self._called(f"{self._controlled}/{action.lower()}") if self._controlled and action else []
        return list(filter(self._is_template, files))

    def _actions(self) -> Iterator[Spot]:
        """The other way round."""
        folder, name = posixpath.split(self._path)
        owner, action = posixpath.basename(folder), name.partition(".")[0]
        for file in (*self._called(f"{owner}_controller"), *self._called(f"{owner}controller")):
            indexed = self._corpus.file(file)
            for number in range(indexed.first, indexed.end):
                if (method := indexed.title(number)[1]).lower() == action:
                    yield Spot(file, indexed.definition(number).name_line, method)

    def _naming_this_file(self) -> Iterator[Spot]:
        """By its longest spelling that any file has, since a short one may mean a namesake."""
        assert self._file is not None
        folder, name = posixpath.split(self._corpus.path(self._file))
        parent, stem = posixpath.basename(folder), name.partition(".")[0].lstrip("_")
        spellings = [f"{parent}/{stem}", f"{parent}.{stem}"]
        if not self._called(stem.lower()):
            spellings += [name, stem]
        program = self._allowed & ~self._corpus.having(_SETTINGS | FileRole.UNKNOWN_TYPE.value)
        for spelling in filter(_is_telling, spellings):
            named = re.compile(rf"""(?:["'`/:]|\bR\.|\w\.(?=\w+\.)){re.escape(spelling)}(?:\.\w+)*(?![\w/-])""")
            hits = [
                hit
                for hit in self._lines_with(spelling, program)
                if named.search(hit.preview) and (name in hit.preview or _RENDERS.search(hit.preview))
            ]
            if hits:
                yield from self._spots(hits)
                return

    def _called(self, stem: str) -> list[int]:
        """The allowed files whose path ends so, but for their extensions and a partial's underscore."""
        folder, name = posixpath.split(f"/{stem}")
        starts = (posixpath.join(folder, f"{each}.") for each in (name, f"_{name}"))
        return self._by_path(
            file
            for start in starts
            for file in self._corpus.files_containing(start)
            if "/" not in f"/{self._corpus.path(file).lower()}".rpartition(start)[2]
        )

    def _other_kinds(self, files: Iterable[int]) -> list[int]:
        return self._by_path(file for file in files if self._corpus.roles.item(file) & _NOT_CODE)

    def _by_path(self, files: Iterable[int]) -> list[int]:
        """The allowed ones, in an order that does not depend on segments."""
        return sorted((file for file in files if self._allowed[file]), key=self._corpus.location)

    def _is_template(self, file: int) -> bool:
        return bool(self._corpus.roles.item(file) & FileRole.TEMPLATE.value)

    def _lines_with(self, text: str, among: NDArray[np.bool_]) -> tuple[Hit, ...]:
        return uses(self._corpus, among, Name(text), _MAX_LINES).hits

    def _spots(self, hits: Iterable[Hit]) -> Iterator[Spot]:
        for hit in hits:
            if (file := self._corpus.find(hit.root, hit.path)) is not None:
                yield Spot(file, hit.cursor_line - 1, hit.cursor_line_text[slice(*hit.selection)])


def _is_telling(name: str) -> bool:
    """One word could mean anything."""
    return len(terms.lower_words(name)) > 1


def _keys_in(text: str) -> Iterator[str]:
    """`MAX_SIZE` and `"server.port"` anywhere, but `"max_size"` only on a line that reads a setting."""
    for line in text.split("\n"):
        for key in filter(_is_telling, _KEY.findall(line)):
            if key.isupper() or _KEY_SEPARATOR.search(key) or _READS_SETTING.search(line):
                yield key


def _sets(hit: Hit, key: str) -> bool:
    """The line has the key as it stands, or defines it, with its path spelt by nesting and by the file's name."""
    file_name = posixpath.basename(hit.path).partition(".")[0]
    line, (start, end) = hit.cursor_line_text, hit.selection
    is_assigned = not any(map(str.isalpha, line[:start])) and "=" in line[end:]
    is_defined = terms.whole_of(f"{file_name}.{hit.title}").endswith(terms.whole_of(key))
    return key in line or is_defined or (is_assigned and key.startswith(f"{file_name}."))
