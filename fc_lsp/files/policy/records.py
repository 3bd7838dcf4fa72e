"""Logs, dumps and tables that are saved under the extension of a document or a setting.

Local search gives such a file the benefit of the doubt. Sending does not.
"""

import re

from fc_lsp.files.tiers import is_log
from fc_lsp.patterns import lazy

_SAMPLE_BYTES = 8000
_LANGUAGES = frozenset({"text", "json", "json5", "xml", "yaml", "sql"})
_NAME = lazy(
    r""" .*\.log\.\w+ | (?:.*[/._-])?(?:logs?|output|stdout|stderr|debug|dump|backup|export)[\d._-]*\.(?:txt|sql)
       | (?:.*/)?(?:dumps?|backups?|exports)/.*\.sql""",
    re.VERBOSE | re.IGNORECASE,
)
_JSON_RECORDS = lazy(rb"\s*(?:\[\s*[{\[]|\{.*\}\n\{)")
_SQL_ROW = lazy(rb"^\s?(?:(?:INSERT|REPLACE)\s(?![^\n;]*migration)|\(\d+, ?['\d])", re.IGNORECASE | re.MULTILINE)
_SQL_DUMP_TITLE = lazy(rb"^(?:--|#|/\*| ).{0,60}(?:\bdump(?:ing)?\b|HeidiSQL|Navicat)", re.I | re.MULTILINE)
_ADDRESS = lazy(rb"[\w.+-]{1,64}@[a-z][\w-]{0,62}\.[a-z]{2}")
_MIN_TABLE_ROWS = 3
_MANY = 10


def holds_records(path: str, language: str, text: bytes) -> bool:
    if language not in _LANGUAGES:
        return False
    sample = text[:_SAMPLE_BYTES]
    if _NAME.fullmatch(path) or (sample.count(b"@") >= _MANY and len(set(_ADDRESS.findall(sample))) >= _MANY):
        return True
    if language == "text":
        return is_log(sample) or _is_table(sample)
    if language == "sql":
        rows = 0 if "migrat" in path.lower() else len(_SQL_ROW.findall(text))
        return rows >= _MANY or (rows > 0 and _SQL_DUMP_TITLE.search(sample) is not None)
    return language == "json" and _JSON_RECORDS.match(sample) is not None


def _is_table(sample: bytes) -> bool:
    """Most lines have the same number of one separator."""
    lines = sample.splitlines()
    for separator in b",;\t|":
        counts = sorted(line.strip().count(separator) for line in lines)
        if len(lines) >= _MIN_TABLE_ROWS and 0 < counts[len(lines) // 10] == counts[-1 - len(lines) // 10]:
            return True
    return False
