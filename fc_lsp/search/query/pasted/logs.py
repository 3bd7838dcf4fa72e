"""The message in a line of a log or in an error, without the time, level and fields around it."""

import re
from collections.abc import Iterable, Iterator

from fc_lsp.search.query.pasted.cleaning import unescaped
from fc_lsp.search.query.pasted.paste import Message

_MOST_MESSAGES, _MOST_LINES, _LONGEST_LINE = 8, 400, 2000

_LEVEL = r"(?:TRACE|DEBUG|DBG|INFO?|NOTICE|WARN(?:ING)?|WRN|ERR(?:OR?)?|SEVERE|CRIT(?:ICAL)?|FATAL|FTL|PANIC)"
_TIME = r"\d\d:\d\d:\d\d(?:[.,:]\d++)?(?:Z|\ ?[+-]\d\d:?\d\d|\ UTC|\ [AP]M)?"
_ERROR_NAME = r"(?:[\w.$:\\]{0,200}(?:Error|Exception|Warning)|panic|[eE]rror|[fF]atal(?:\ error)?|[wW]arning)"
# What only a program would write.
SIGN = re.compile(
    rf"""(?<![\d:]){_TIME}
    | (?<![^\s\[|]){_LEVEL}(?=[\]:|]|\ ++[\[|-]) | ^\W{{0,3}}{_LEVEL}\s | \.{_LEVEL}: | \[(?i:{_LEVEL})\]
    | ^[VDIWEF]/[\w.]++[(:] | ^(?:info|warn|fail|crit|dbug):\s                                # Android, .NET
    | (?<![\w.$:\\]){_ERROR_NAME}(?:\[\w++\]|\ [A-Z]++\d++)?:(?:\s|$) | \*\*\ \(\w            # Errors
    | (?<!\S)(?:level|lvl|msg)= | \{{\s*+"[\w@.]++"\s*+: | ^\s*+"[\w@.]++":\s                 # logfmt, JSON
    | Traceback\ \(most | Exception\ in\ thread | goroutine\ \d++\ \[ | \ panicked\ at\s
    | [sS]tack\ ?(?:back)?trace(?:back)?:""",
    re.VERBOSE,
)
_PREFIX = re.compile(
    rf"""(?:[\s|:>*,-]++
    | \d{{2,4}}[-/.]\d\d[-/.]?\d{{0,4}}T? | [A-Z][a-z]{{2}}\ ++\d\d?(?=\ \d) | {_TIME}
    | \S++\ [\w./-]++\[\d++\]: | [\w.-]++\ ++\| | \d++(?=\s) | \#\d++                         # Host, service, process
    | \[[^\[\]]{{0,120}}+\] | \([\w .:/-]{{1,60}}+\)
    | (?:\w++\.)?{_LEVEL}\b(?::[\w.]++:|\ in\ \w++:)? | (?i:{_LEVEL}):
    | [VDIWEF](?:/[\w.]++|,|\d{{4}}|\ [\w.]++(?=\ *:))                                        # A level's first letter
    | (?:Uncaught\ |Caused\ by:\ |Exception\ in\ thread\ "[^"]*+"\ )?{_ERROR_NAME}:
    | \w++(?:(?:[./:]|::)[\w<>-]++)++(?=\ *+[:\]-]\s|\t)\]?                                   # Logger or source file
    )*+""",
    re.VERBOSE,
)
_FIELD = re.compile(
    r"""(?<![\w.])["']?(?:(?P<main>msg|message|@mt?|messagetemplate|event|log|textpayload|body)|err|error|exception|reason)
    (?:["']\s*+:\s*+|=)(?:"(?P<double>(?:[^"\\]|\\.)*+)|'(?P<single>(?:[^'\\]|\\.)*+)|(?<==)(?P<bare>[^\s"']++))""",
    re.VERBOSE | re.IGNORECASE,
)
_TRAILING_FIELDS = re.compile(r"\s(?:[\w.-]++=|[a-z_]++:(?=[^\s:])|\{\s*+\"|\[\] \[\])")
_GRAVE = re.compile(r"err|fatal|panic|crit|severe|exception|fail", re.IGNORECASE)
_WARNING = re.compile(r"warn|wrn", re.IGNORECASE)
_WORDS = re.compile(r"[^\W\d]{2,}")


def messages_in(lines: list[str]) -> list[Message]:
    """The gravest first. Messages that differ only in their numbers count once."""
    if len(lines) > _MOST_LINES:
        grave = [line for line in lines[: -_MOST_LINES // 2] if _GRAVE.search(line)]
        lines = grave[: _MOST_LINES // 2] + lines[-_MOST_LINES // 2 :]
    distinct: dict[tuple[str, ...], Message] = {}
    for line in sorted(_spoken(lines), key=lambda line: (not _GRAVE.search(line), not _WARNING.search(line))):
        for message in _messages_of(line):
            if words := tuple(_WORDS.findall(message.text)):
                distinct.setdefault(words, message)
        if len(distinct) >= _MOST_MESSAGES:
            break
    return list(distinct.values())[:_MOST_MESSAGES]


def _spoken(lines: Iterable[str]) -> Iterator[str]:
    """The lines with a sign. .NET and Rust print the message on the line after it."""
    is_awaited = False
    for line in lines:
        line = line[:_LONGEST_LINE]
        sign = SIGN.search(line)
        if sign or is_awaited:
            yield line
        is_awaited = sign is not None and (" panicked at " in line or (not sign.start() and line.endswith("]")))


def _messages_of(line: str) -> Iterator[Message]:
    fields = sorted(_FIELD.finditer(line), key=lambda field: not field["main"])
    if not (fields and fields[0]["main"]):
        yield _without_prefix(line)
    for field in fields:
        value = unescaped(field["double"] or field["single"] or field["bare"] or "").partition("\n")[0]
        # A collector's field may hold a whole line of another log.
        yield from _messages_of(value) if SIGN.search(value) else [Message(value, value)]


def _without_prefix(line: str) -> Message:
    text = _PREFIX.sub("", line, count=1)
    return Message(_TRAILING_FIELDS.split(text, maxsplit=1)[0].strip(), line)
