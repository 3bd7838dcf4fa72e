"""Recognises catalogs of translations, in the usual formats and layouts, and tells their language."""

import re
from functools import cache, lru_cache
from locale import locale_alias
from typing import NamedTuple

from fc_lsp.patterns import lazy

_FORMATS = lazy(
    r""" .*\.(?:pot?|xlf|xliff|arb|strings|stringsdict|xcstrings|resx|resw|wxl|tmx)
       | (?:\w*_)?(?:strings|plurals)(?:_\w+)?\.xml
       | \w*(?:messages|bundle|labels|strings)(?:_\w+)?\.properties | .*\.(?:nls|i18n|l10n)(?:\.[\w-]+)?\.json""",
    re.VERBOSE,
)
_FOLDER = lazy(r"(?:.*[._-])?(?:locales?|i18n|l10n|translations?|locali[sz]ations?|nls)")
# These also hold other things, such as the grammars of programming languages, so a locale must stand below them.
_LIKELY_FOLDER = lazy(r"langs?|languages?|intl|messages|strings|texts?|dictionar(?:y|ies)|cultures?")
_LOCALE = lazy(r"([a-z]{2,3})(?:[_@+-](?:r?[a-z]{2}|[a-z]{4}|\d{3}|informal|formal|latin|cyrillic)){0,2}")
_PLATFORM_FOLDER = lazy(r"values-(?:b\+)?(.+)|(.+)\.lproj")
_PLAIN_FORMATS = frozenset({"json", "json5", "yaml", "toml", "ini", "properties", "xml"})
_TOOLING = lazy(r"^\.|config|^(?:package|project|composer|cargo|pom|crowdin)\.")
_SHORT_WORDS = frozenset({"app", "api", "ui", "web", "nav", "faq", "all", "cli", "gui", "msg"})
_SOURCE_NAMES = frozenset({"en", "english", "base", "default", "source"})
# A file named only `de.json` is a catalog wherever it lies. `id.json` and `es.yml` are as likely to be something else.
_UNMISTAKABLE = lazy(r"en|de|fr|ja|ko|nl|pt|ru|zh|tr")
_WITH_REGION = lazy(r"[a-z]{2}[_-](?:[a-z]{2}|han[st])\.json|.*_[a-z]{2}\.properties")

_STRING = rb""""(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'"""
_ENTRY = lazy(rb"""(?:=>|[:=])\s*+["'`]|^[ \t]*+[\w.-]++[ \t]*+[:=][ \t]*+[^\s\d{\[]""", re.MULTILINE)
_STRING_OR_COMMENT = lazy(_STRING + rb"|(?://|#|^[ \t]*+/?\*).*", re.MULTILINE)
_LOGIC = lazy(rb"\b(?:if|for|while|function|func|fn|def|class|import|require)\b[ (]")
_SAMPLE_BYTES = 6000


class Catalog(NamedTuple):
    is_source: bool  # In English, or in the language that the program falls back on.
    is_certain: bool  # If not, `holds_entries` decides.


def catalog_at(path: str, language: str) -> Catalog | None:
    folder, _, name = path.lower().rpartition("/")
    sureness, folder_locale = _folder_traits(folder)
    is_format = _FORMATS.fullmatch(name) is not None
    is_plain = language in _PLAIN_FORMATS
    if not (is_format or sureness or is_plain):
        return None
    stem = name.rpartition(".")[0]
    locale = folder_locale or _locale_of_name(stem)
    if not locale and (is_format or (sureness and is_plain)) and stem not in _SHORT_WORDS:
        locale = _locale(stem, is_expected=True)
    if name.endswith(".xcstrings"):
        locale = "mul"  # One file holds every language.
    if is_format or (sureness and locale) or (sureness > 1 and is_plain and not _TOOLING.search(name)):
        return Catalog(not locale or locale in _SOURCE_NAMES, is_format or is_plain)
    if locale and (_UNMISTAKABLE.fullmatch(stem) or _WITH_REGION.fullmatch(name)):
        return Catalog(locale in _SOURCE_NAMES, is_certain=False)
    return None


def holds_entries(text: bytes) -> bool:
    """Whether a file is a list of texts rather than logic."""
    sample = text[:_SAMPLE_BYTES]
    if sample.startswith(b"<?xml"):
        return True
    entries = len(_ENTRY.findall(sample))
    return entries > 5 * len(_LOGIC.findall(_STRING_OR_COMMENT.sub(b"", sample)))


@lru_cache(maxsize=256)
def _folder_traits(folder: str) -> tuple[int, str]:
    """2 below a folder of translations, 1 below one that may be, else 0; and the locale that the path names."""
    sureness, locale = 0, ""
    for name in folder.split("/"):
        if platform := _PLATFORM_FOLDER.fullmatch(name):
            qualifier = platform[1] or platform[2]
            locale = _locale(qualifier, is_expected=True)
            sureness = max(sureness, int(_locale(qualifier) not in ("", "base")))
        elif _FOLDER.fullmatch(name):
            sureness, locale = 2, ""
        elif _LIKELY_FOLDER.fullmatch(name):
            sureness = max(sureness, 1)
        elif sureness:
            locale = locale or _locale(name)
    # Gettext puts the locale above `LC_MESSAGES`, whatever the folders further up are called.
    parent, _, last = folder.rpartition("/")
    return sureness, _locale(parent.rpartition("/")[2]) if last == "lc_messages" else locale


def _locale_of_name(stem: str) -> str:
    """As in `de`, `devise.de` and `messages_pt_BR`."""
    endings = (stem[match.end() :] for match in re.finditer(r"^|[._-]", stem))
    return next(filter(None, map(_locale, endings)), "")


def _locale(name: str, is_expected: bool = False) -> str:
    """The language that a name stands for. Where a locale is expected, its shape is enough."""
    language = match[1] if (match := _LOCALE.fullmatch(name)) else name
    return language if language in _languages() or (match and is_expected) else ""


@cache
def _languages() -> frozenset[str]:
    known = {re.split(r"[_.@-]", name)[0] for name in locale_alias} - {"c", "posix", "universal", "univ", "iso"}
    return frozenset(known | _SOURCE_NAMES | {"ckb", "fil", "kab", "yue", "iw", "no", "zh", "jp", "cn", "ua"})
