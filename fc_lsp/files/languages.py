"""A file's language and kind of content, from its name or its first line."""

import difflib
import re
from collections.abc import Mapping
from dataclasses import dataclass

from fc_lsp.errors import UserError
from fc_lsp.types import Content

# Stands for the language of a file without an extension until its first line has been read.
BY_SHEBANG = "shebang"

_NAMES = {
    **dict.fromkeys(("makefile", "gnumakefile", "makefile.am", "makefile.in", "kbuild"), "make"),
    **dict.fromkeys(("dockerfile", "containerfile"), "dockerfile"),
    **dict.fromkeys(("gemfile", "rakefile", "guardfile", "podfile", "vagrantfile", "brewfile", "fastfile"), "ruby"),
    **dict.fromkeys(("build.bazel", "workspace.bazel", "module.bazel", "tiltfile"), "starlark"),
    **dict.fromkeys((".bashrc", ".bash_profile", ".bash_aliases", ".profile", "pkgbuild"), "bash"),
    **dict.fromkeys((".zshrc", ".zprofile"), "zsh"),
    **dict.fromkeys(("readme", "changelog", "contributing", "news"), "text"),
    **dict.fromkeys(("sconstruct", "sconscript"), "python"),
    "cmakelists.txt": "cmake",
    "jenkinsfile": "groovy",
    "justfile": "just",
    "meson.build": "meson",
    "requirements.txt": "ini",
    ".editorconfig": "ini",
    ".vimrc": "vim",
}
_EXTENSIONS = {
    **dict.fromkeys((".hh", ".ipp", ".tpp", ".inl", ".c++", ".h++"), "cpp"),
    **dict.fromkeys((".rake", ".gemspec", ".ru"), "ruby"),
    **dict.fromkeys((".pyx", ".pxd"), "python"),
    **dict.fromkeys((".bats", ".ksh"), "bash"),
    **dict.fromkeys((".sbt", ".sc"), "scala"),
    ".jsonc": "json",
    ".mdx": "markdown",
    ".mm": "objc",
    ".txt": "text",
}
_INTERPRETERS = {
    **dict.fromkeys(("sh", "bash", "dash", "ksh", "bats"), "bash"),
    **dict.fromkeys(("python", "pypy", "uv"), "python"),
    **dict.fromkeys(("node", "nodejs", "bun", "deno"), "javascript"),
    **{name: name for name in ("zsh", "fish", "ruby", "perl", "php", "lua", "awk", "elixir", "make")},
    "pwsh": "powershell",
    "rscript": "r",
}
_ALIASES = {"c++": "cpp", "c#": "csharp", "golang": "go", "shell": "bash"}
_TABULAR = frozenset({"csv", "tsv", "psv"})
_LOCK_FILES = frozenset({"package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "packages.lock.json"})


@dataclass(frozen=True)
class LanguageTable:
    """Semble's table, which the index layer supplies."""

    extensions: Mapping[str, str]
    docs: frozenset[str]
    config: frozenset[str]


class Languages:
    def __init__(self, table: LanguageTable, file_types: Mapping[str, str]) -> None:
        """`file_types` maps an extension (`.x`, `*.x`) or a whole file name to a language."""
        chosen = {key.strip().lower().removeprefix("*"): value.strip().lower() for key, value in file_types.items()}
        stock = {extension: name for extension, name in table.extensions.items() if name not in _TABULAR}
        self._names = _NAMES | chosen
        self._extensions = stock | _EXTENSIONS | {"." + key.removeprefix("."): name for key, name in chosen.items()}
        self._contents: dict[str, Content] = dict.fromkeys(table.docs | {"text"}, "docs")
        self._contents |= dict.fromkeys(table.config | {"json", "json5"}, "config")
        self._known = {*table.extensions.values(), *self._extensions.values(), *self._names.values()}

    def of_name(self, name: str) -> str | None:
        name = name.lower()
        if language := self._names.get(name):
            return language
        stem, dot, extension = name.rpartition(".")
        if not dot:
            return BY_SHEBANG
        return self._extensions.get(dot + extension) or ("dockerfile" if stem == "dockerfile" else None)

    def content(self, language: str) -> Content:
        return self._contents.get(language, "code")

    def resolve(self, asked: str) -> set[str]:
        """The languages that a filter means by a name or an extension."""
        name = asked.strip().lower()
        language = name if name in self._known else _ALIASES.get(name) or self._extensions.get("." + name.lstrip("."))
        if language is None:
            close = difflib.get_close_matches(name, self._known, n=1)
            raise UserError(f"Unknown language {asked!r}. " + (f"Try {close[0]!r}." if close else "Try 'python'."))
        return {language, "tsx"} if language == "typescript" else {language}


def is_lock_file(name: str) -> bool:
    return name.lower() in _LOCK_FILES


def language_of_script(text: bytes) -> str | None:
    if not text.startswith(b"#!"):
        return None
    words = re.findall(r"[a-z]+", text[:200].partition(b"\n")[0].decode(errors="replace").lower())
    return next((_INTERPRETERS[word] for word in words if word in _INTERPRETERS), "bash")
