"""What a file is for, and so which tier of the index holds it. Only the program's tier is built at the start.

A name may leave two tiers open, as `cities.json` does. Both are then offered the file, and its text decides.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from fc_lsp.files.languages import UNKNOWN
from fc_lsp.files.translations import catalog_at, holds_entries
from fc_lsp.patterns import lazy
from fc_lsp.types import Content, Tier

PROGRAM_ONLY: tuple[Tier, ...] = ("program",)


class FileType(NamedTuple):
    """What a file's path tells."""

    language: str
    tiers: tuple[Tier, ...] = PROGRAM_ONLY


# Matched against a folder's path in lower case, with a `/` at each end.
FIXTURE_FOLDER = lazy(
    r"[/_.-](?:fixtures?|test_?-?(?:data|files|inputs)|snapshots?|screenshots|cassettes|goldens?|expected|baselines?|corpus)_*/"
)
BUILD_FOLDER = lazy(
    r""" /(?:\.next|\.nuxt|\.output|\.svelte-kit|\.astro|\.docusaurus|\.angular|\.vercel|\.turbo|\.parcel-cache|\.vite
           |\.dart_tool|\.serverless|\.build|_build|_site|dist|dist-newstyle|cmakefiles|cmake-build-[^/]+|htmlcov|zig-out
           |lcov-report|storybook-static|deriveddata|cdk\.out|[^/]+\.egg-info)/
       | /(?:bin|obj|target)/(?:debug|release|classes|generated-sources|site)/
       | /(?:build|out)/(?:static|_next|assets|generated|intermediates|classes|tmp|lib(?:\.[^/]+)?|production)/
       | /public/(?:build|packs)/ | ^/coverage/""",
    re.VERBOSE,
)
TEMPLATE_FOLDER = lazy(r"[/_-](?:templates?|views?|layouts?|partials?|e?mails?|mailers?|prompts)/")
_DATA_FOLDER = lazy(r"/_?(?:data|datasets?|dumps?|backups?|logs?|exports|seeds|samples?|mock_?-?data)/")
_TEST_FOLDER = lazy(r"[/_.-](?:tests?|specs?|benchmarks?|fuzz)_*/")
_DOCS_FOLDER = lazy(r"/(?:docs?|documentation|javadocs?|apidocs?|manual|guides)/")
_SETTINGS_NAME = lazy(
    r"config|settings|schema|openapi|swagger|manifest|compose|^\.|^(?:package|composer)\.json$|^pom\.xml$|proj$"
)
_DUMP_NAME = lazy(r"(?:(?:.*[._-])?(?:dump|backup|export|snapshot|data|dataset|records)[\d._-]*|\d+)\.\w+")
# Formats that hold either settings or data.
_OPEN_FORMATS = frozenset({"json", "json5", "yaml", "xml", "diff", "sql", UNKNOWN})
_TEXT_TEMPLATES = frozenset({"text", "markdown"})

_SAMPLE_BYTES = 8000
# No one keeps settings this long by hand, though a schema may be.
_MAX_SETTINGS_BYTES = {"json": 100_000, "json5": 100_000, "yaml": 300_000, "xml": 300_000, "diff": 100_000}
_MAX_SCHEMA_BYTES = 1_500_000
_MAX_TEST_INPUT_BYTES = 20_000
_RECORDS = lazy(rb"\s*\[\s*[{\[\d]")
_MIN_RECORDS_BYTES = 4000
_SCHEMA_MARK = lazy(rb"""["']?(?:openapi|swagger|asyncapi|\$schema)["']?\s*:|<(?:xsd?|wsdl):""")
_SQL_ROWS = lazy(rb"^(?:INSERT INTO (?!\S*migration)[^;]{0,2000}?\bVALUES\b|COPY \S+ .*FROM stdin)", re.I | re.M)
_SQL_DUMP_MARK = lazy(rb"-- (?:MySQL|MariaDB|PostgreSQL database) dump|^PRAGMA foreign_keys=OFF;\nBEGIN", re.M)
_SQL_PROGRAM = lazy(rb"\b(?:create|alter|select|update|delete)\s|\$\d|\?\s*[,)]|[(,]\s*[:@]\w", re.IGNORECASE)
_LOG_LINE = lazy(rb"^\W?(?:\d{4}[-/]\d\d[-/]\d\d[ T]\d\d:|[A-Z][a-z]{2} [ \d]\d \d\d:\d\d|[\d.]{7,15} - )", re.M)
_ABI_DUMP = lazy(rb"ABI Dump|\n\tpublic ")
_NUMERIC = b"0123456789.,;+-e \t\n"


def tiers_by_name(path: str, language: str, content: Content) -> tuple[Tier, ...]:
    catalog = catalog_at(path, language)
    if catalog and language not in _TEXT_TEMPLATES:
        tier: Tier = "program" if catalog.is_source else "translations"
        return (tier,) if catalog.is_certain or catalog.is_source else ("program", tier)
    purpose = _purpose_by_name(path, language, content)
    return ("program", "data") if purpose == "program" and language in _OPEN_FORMATS else (purpose,)


def place(path: str, language: str, content: Content, text: bytes) -> tuple[Tier, Tier]:
    """What a file is for, and the tier that holds it. `language` is the one that its name gave.

    The two differ for the catalog in the program's own language, which is there from the start.
    """
    catalog = catalog_at(path, language)
    if catalog and language not in _TEXT_TEMPLATES:
        if not (catalog.is_certain or holds_entries(text)):
            return "program", "program"
        return "translations", "program" if catalog.is_source else "translations"
    purpose = _purpose_by_name(path, language, content)
    if purpose == "program" and language in _OPEN_FORMATS and _is_data(path.lower(), language, text):
        purpose = "data"
    return purpose, purpose


def _purpose_by_name(path: str, language: str, content: Content) -> Tier:
    if content == "code" or content == "data":
        return "program" if content == "code" else "data"
    folder, _, name = path.lower().rpartition("/")
    traits = _folder_traits(folder)
    if traits.holds_fixtures:
        return "data"
    if content == "docs":
        is_text_template = language in _TEXT_TEMPLATES and not traits.holds_docs and not name.startswith("readme")
        if traits.holds_templates and (language == "html" or is_text_template):
            return "program"
        if language == "html" and not traits.holds_docs:
            return "data" if traits.holds_tests or traits.holds_data else "program"
        return "data" if language == "text" and (traits.holds_tests or traits.holds_data) else "docs"
    if language in _OPEN_FORMATS and not _SETTINGS_NAME.search(name):
        # YAML among tests, or further down in a folder of data, is more often a service's or a package's config.
        is_placed = (
            _DATA_FOLDER.fullmatch(f"/{folder.rpartition('/')[2]}/")
            if language == "yaml"
            else traits.holds_data or traits.holds_tests
        )
        if is_placed or (language in ("json", "xml") and _DUMP_NAME.fullmatch(name)):
            return "data"
    return "program"


class _Traits(NamedTuple):
    holds_fixtures: bool  # Or what a build wrote.
    holds_data: bool
    holds_tests: bool
    holds_docs: bool
    holds_templates: bool


@lru_cache(maxsize=256)
def _folder_traits(folder: str) -> _Traits:
    spelt = f"/{folder}/"
    # Issue templates are prose.
    templates = bool(TEMPLATE_FOLDER.search(spelt)) and not spelt.startswith(("/.git", "/doc"))
    tests = bool(_TEST_FOLDER.search(spelt))
    return _Traits(
        bool(FIXTURE_FOLDER.search(spelt) or BUILD_FOLDER.search(spelt)),
        bool(_DATA_FOLDER.search(spelt)) and not templates and "/res/" not in spelt,
        tests,
        bool(_DOCS_FOLDER.search(spelt)),
        templates and not tests,
    )


def _is_data(path: str, language: str, text: bytes) -> bool:
    folder, _, name = path.rpartition("/")
    traits, sample = _folder_traits(folder), text[:_SAMPLE_BYTES]
    if language == "sql":
        return _is_dump(
            path, text, is_named=traits.holds_fixtures or (not name[0].isdigit() and bool(_DUMP_NAME.fullmatch(name)))
        )
    if language == UNKNOWN:
        if text.startswith(b"#!"):
            return False
        if traits.holds_fixtures or traits.holds_data or (traits.holds_tests and len(text) > _MAX_TEST_INPUT_BYTES):
            return True
        is_numeric = len(text) > _SAMPLE_BYTES and 5 * len(sample.translate(None, _NUMERIC)) < len(sample)
        is_listing = name.endswith(".api") and _ABI_DUMP.search(sample) is not None
        return is_numeric or is_listing or is_log(sample)
    if _SCHEMA_MARK.search(sample) or _SETTINGS_NAME.search(name):
        return len(text) > _MAX_SCHEMA_BYTES
    is_records = language == "json" and len(text) > _MIN_RECORDS_BYTES and _RECORDS.match(text) is not None
    return is_records or len(text) > _MAX_SETTINGS_BYTES[language]


def is_log(sample: bytes) -> bool:
    return 2 * len(_LOG_LINE.findall(sample)) > sample.count(b"\n")


def _is_dump(path: str, text: bytes, is_named: bool) -> bool:
    """Rows make a dump. A migration or a query may insert a few too."""
    if not (rows := _SQL_ROWS.search(text)):
        return False
    if is_named or re.search(r"dump|backup", path) or _SQL_DUMP_MARK.search(text[:_SAMPLE_BYTES]):
        return True
    if "migrat" in path:
        return False
    after = text[rows.start() : rows.start() + _SAMPLE_BYTES]
    return rows[0].upper().startswith(b"COPY") or not _SQL_PROGRAM.search(after)
