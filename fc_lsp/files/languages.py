"""A file's language and kind of content, from its name or its first line."""

import difflib
import re
from collections.abc import Mapping
from dataclasses import dataclass

from fc_lsp.errors import UserError
from fc_lsp.types import Content

# The language of a text file that neither its name nor its first line explains. It counts as code.
UNKNOWN = "unknown"


def _by_name(**names: str) -> dict[str, str]:
    return {name: language for language, listed in names.items() for name in listed.split()}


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
    ".ipynb": "notebook",
    ".jsonc": "json",
    ".mdx": "markdown",
    ".mm": "objc",
    ".txt": "text",
}
# The types below are searched locally, and never sent.
_LOCAL_NAMES = _by_name(
    starlark="build workspace buck",
    ruby="appfile berksfile capfile dangerfile puppetfile",
    dockerfile="earthfile",
    caddy="caddyfile",
    yaml=".clang-format .clang-tidy .clangd citation.cff procfile",
    json=".babelrc .eslintrc .jshintrc .prettierrc .stylelintrc .swcrc",
    toml="pipfile",
    ini=".coveragerc .flake8 .gitmodules .htaccess .pylintrc crontab go.work",
    gitignore=".dockerignore .eslintignore .helmignore .npmignore .prettierignore .sembleignore codeowners",
    text="authors changes contributors copying copyright faq history license licence mit-license notice thanks todo",
)
_LOCAL_EXTENSIONS = _by_name(
    rmarkdown=".rmd .qmd",
    embeddedtemplate=".ejs .erubis .rhtml .eta .tt",
    jinja2=".jinja .njk .nunjucks .djhtml",
    gotmpl=".tmpl .tpl .gohtml",
    handlebars=".handlebars .mustache",
    jsp=".jsp .jspx .jspf .tag .gsp .aspx .ascx",
    html=".xhtml .mjml",
    php=".phtml",
    pug=".jade",
    haml=".haml",
    slim=".slim",
    ruby=".jbuilder .builder .podspec .thor",
    sass=".sass",
    stylus=".styl",
    css=".pcss .postcss .qss",
    coffeescript=".coffee",
    yacc=".y .yy",
    lex=".l",
    starlark=".bazel",
    graphql=".graphqls",
    sql=".ddl .psql .pgsql .sq",
    gherkin=".feature",
    xml=".xaml .axaml .csproj .fsproj .vbproj .vcxproj .props .targets .nuspec .config .plist .entitlements .xib "
    ".storyboard .ui .qrc .fxml .xsd .wsdl .wxs .wxl .resx .resw .xlf .xliff .stringsdict .tmx",
    json=".webmanifest .arb .xcstrings .avsc",
    yaml=".neon",
    ini=".service .socket .timer .cnf .xcconfig .cabal",
    properties=".strings",
    text=".rdoc .textile .mediawiki .wiki .pod .man .1 .5 .8",
    data=".csv .tsv .psv .tab .jsonl .ndjson .geojson .topojson .har .dat .dump .snap .golden .ambr .map .lock .sum "
    ".svg .drawio .excalidraw .eml .mbox .ics .vcf .srt .vtt .lrc .m3u .gpx .kml .arff .fasta .crt .cer .csr .pbxproj",
    leftover=".bak .orig .rej .old .tmp",
    log=".log .out .output .stdout .stderr .trace",
)
# Known without a look at the file.
_BINARY_EXTENSIONS = frozenset(
    """.png .jpg .jpeg .gif .webp .avif .heic .bmp .tif .tiff .ico .icns .psd .ai .xcf .ttf .otf .woff .woff2 .eot .mp3
    .m4a .wav .ogg .opus .flac .aac .mp4 .mov .avi .mkv .webm .pdf .doc .docx .xls .xlsx .ppt .pptx .odt .ods .epub .zip
    .gz .tgz .bz2 .xz .zst .br .7z .rar .tar .jar .war .apk .aar .whl .deb .rpm .dmg .iso .exe .dll .so .dylib .a .o
    .lib .pdb .class .pyc .pyo .beam .rlib .wasm .mo .qm .sqlite .sqlite3 .parquet .npy .npz .pt .onnx .safetensors .h5
    .pack .swp .ds_store""".split()  # noqa: SIM905
)
_DOTENV = re.compile(r"(?:.*\.)?env[._-](?:.*[._-])?(?:example|sample|template|dist).*|(?:example|sample)\.env")
_LISTED_IN_TEXT = re.compile(r"(?:.*[_-])?(?:requirements|constraints)(?:[._-].*)?\.txt|(?:robots|runtime)\.txt")
_ROTATED_LOG = re.compile(r".*\.log[.-][\d-]+")
# `nginx.conf.example` and `config.h.in` are what they would be without the last part.
_DRAFT_SUFFIXES = frozenset({".in", ".dist", ".example", ".sample", ".template", ".default", ".stub"})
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
_LOCK_FILES = frozenset(
    """package-lock.json npm-shrinkwrap.json pnpm-lock.yaml packages.lock.json yarn.lock bun.lock deno.lock cargo.lock
    composer.lock gemfile.lock podfile.lock poetry.lock pipfile.lock pdm.lock uv.lock mix.lock pubspec.lock flake.lock
    go.sum go.work.sum package.resolved gradle.lockfile""".split()  # noqa: SIM905
)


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
        self._contents |= dict.fromkeys(table.config | {"json", "json5", "dotenv"}, "config")
        self._contents |= dict.fromkeys(("data", "leftover", "log"), "data")
        self._chosen = frozenset(chosen)
        tables = (self._extensions, self._names, _LOCAL_EXTENSIONS, _LOCAL_NAMES)
        self._known = {"dotenv", UNKNOWN, *(language for each in tables for language in each.values())}

    def of_name(self, name: str) -> str | None:
        """None for a binary format."""
        name = name.lower()
        language = self.sendable(name)
        if language == "text" and name not in self._chosen and _LISTED_IN_TEXT.fullmatch(name):
            return "ini"
        if language and language != UNKNOWN:
            return language
        stem, dot, extension = name.rpartition(".")
        if dot + extension in _BINARY_EXTENSIONS:
            return None
        if _DOTENV.fullmatch(name):
            return "dotenv"
        if _ROTATED_LOG.fullmatch(name):
            return "log"
        if dot + extension in _DRAFT_SUFFIXES and stem:
            return self.of_name(stem)
        return _LOCAL_NAMES.get(name) or (_LOCAL_EXTENSIONS.get(dot + extension) if dot else None) or UNKNOWN

    def sendable(self, name: str) -> str | None:
        """The language, if it is one that deep search may send. A file without an extension may be a script."""
        name = name.lower()
        if language := self._names.get(name):
            return language
        stem, dot, extension = name.rpartition(".")
        if not dot:
            return UNKNOWN
        return self._extensions.get(dot + extension) or ("dockerfile" if stem == "dockerfile" else None)

    def content(self, language: str) -> Content:
        return self._contents.get(language, "code")

    def resolve(self, asked: str) -> set[str]:
        """The languages that a filter means by a name or an extension."""
        name = asked.strip().lower()
        extension = "." + name.lstrip(".")
        by_extension = self._extensions.get(extension) or _LOCAL_EXTENSIONS.get(extension)
        language = name if name in self._known else _ALIASES.get(name) or by_extension
        if language is None:
            close = difflib.get_close_matches(name, self._known, n=1)
            raise UserError(f"Unknown language {asked!r}. " + (f"Try {close[0]!r}." if close else "Try 'python'."))
        return {language, "tsx"} if language == "typescript" else {language}


def is_backup(name: str) -> bool:
    return name.endswith(("~", "___jb_tmp___", "___jb_old___")) or name.startswith(".#") or name[0] == "#" == name[-1]


def is_lock_file(name: str) -> bool:
    return name.lower() in _LOCK_FILES


def language_of_text(language: str, text: bytes) -> str:
    """The language that a name gave, unless the text's start says better."""
    if language == "typescript" and text.startswith(b"<?xml"):
        return "xml"  # Qt keeps translations in `.ts` files.
    if language != UNKNOWN or not text.startswith(b"#!"):
        return language
    words = re.findall(r"[a-z]+", text[:200].partition(b"\n")[0].decode(errors="replace").lower())
    return next((_INTERPRETERS[word] for word in words if word in _INTERPRETERS), "bash")
