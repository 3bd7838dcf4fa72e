"""Patterns in gitignore syntax, matched in linear time so that no pattern can hang a scan."""

import re
from collections.abc import Iterable

import re2

# pathspec ends a pattern with this so that it covers a folder's contents too.
_OR_BELOW = "(?:(?P<ps_d>/)|$)"
_MEMBER = r"\[:[a-z]+:\]|\\.|[^\]\\]"
_ESCAPE_OR_SET = re.compile(rf"\\.|\[([!^]?+)(\]?+(?:{_MEMBER}){{0,200}}+)\]", re.DOTALL)


class _Patterns:
    def __init__(self, regexes: Iterable[str], ignore_case: bool, by_bytes: bool = False) -> None:
        """`by_bytes` has `?` match one byte, as in git, rather than one character."""
        options = re2.Options()
        options.encoding = re2.Options.Encoding.LATIN1 if by_bytes else re2.Options.Encoding.UTF8
        options.log_errors = False
        options.case_sensitive = not ignore_case
        options.dot_nl = True
        options.max_mem = 256 << 20
        self._set = re2.Set.SearchSet(options)
        for regex in regexes:
            self._set.Add(regex.encode())
        self._set.Compile()

    def matching(self, path: str) -> list[int]:
        return self._set.Match(path.encode(errors="replace")) or []


def _translate(pattern: str) -> str | None:
    """None for a blank line, a comment or a malformed pattern, all of which git lets match nothing."""
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern  # Slow to import; a restart needs none.

    sets = []

    def set_aside(match: re.Match[str]) -> str:
        """pathspec knows neither escapes nor `[:digit:]` in a set, and lets `[!a]` match a slash."""
        if match[2] is None:
            return match[0]
        members = "".join(map(_set_member, re.findall(rf"{_MEMBER}|\]", match[2], re.DOTALL)))
        sets.append(f"[^{members}\\/]" if match[1] else f"[{members}]")
        return "\0"

    if "\0" in pattern:
        return None
    regex: str | None
    quiet = re2.Options()
    quiet.log_errors = False
    try:
        plain = re.sub(r"\*{3,}", "**", _ESCAPE_OR_SET.sub(set_aside, pattern))
        regex, _ = GitIgnoreSpecPattern.pattern_to_regex(plain)
        if regex is not None:
            regex = "".join(piece + each for piece, each in zip(regex.split("\0"), [*sets, ""], strict=True))
            re2.compile(regex, quiet)
    except (ValueError, re2.error):
        return None
    return regex


def _set_member(member: str) -> str:
    return member if member == "-" or member.startswith("[:") else re2.escape(member[-1])


class IgnoreRules:
    """The rules of one ignore file. As in git, a rule judges one entry, and the walk prunes what is below."""

    def __init__(self, lines: Iterable[str], ignore_case: bool = False) -> None:
        regexes = []
        self._rules: list[tuple[bool, bool]] = []
        for line in lines:
            pattern = line.rstrip(" \t")
            if (len(pattern) - len(pattern.rstrip("\\"))) % 2:
                pattern = line[: len(pattern) + 1]
            name = pattern.removesuffix("/")
            # pathspec would trim `Icon\r`, one of the usual rules for macOS, and so hide every `Icon`.
            if name[-1:].isspace():
                name = name[:-1].removesuffix("\\") + f"[{name[-1]}]"
            if regex := _translate(name):
                regexes.append(regex.replace(_OR_BELOW, "$"))
                self._rules.append((not pattern.startswith("!"), pattern.endswith("/")))
        self._patterns = _Patterns(regexes, ignore_case, by_bytes=True)

    def verdict(self, path: str, is_folder: bool) -> bool | None:
        """True to ignore, False to take back in, None where no rule speaks."""
        for index in sorted(self._patterns.matching(path), reverse=True):
            ignores, folders_only = self._rules[index]
            if is_folder or not folders_only:
                return ignores
        return None


class PathGlobs:
    """Matches a file that a pattern names, or that is below a folder that one names. Nothing is negated."""

    def __init__(self, patterns: Iterable[str], ignore_case: bool = False) -> None:
        cleaned = (pattern.strip().replace("\\", "/") for pattern in patterns)
        anchored = (pattern[1:] if pattern.startswith("./") else pattern for pattern in cleaned)
        escaped = ("\\" + pattern if pattern.startswith(("!", "#")) else pattern for pattern in anchored)
        self._patterns = _Patterns(filter(None, map(_translate, escaped)), ignore_case)

    def matches(self, path: str) -> bool:
        return bool(self._patterns.matching(path))
