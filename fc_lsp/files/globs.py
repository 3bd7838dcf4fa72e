"""Patterns in gitignore syntax, matched in linear time so that no pattern can hang a scan."""

from collections.abc import Iterable

import re2

# pathspec ends a pattern with this so that it covers a folder's contents too.
_OR_BELOW = "(?:(?P<ps_d>/)|$)"


class _Patterns:
    def __init__(self, regexes: Iterable[str], ignore_case: bool) -> None:
        options = re2.Options()
        options.log_errors = False
        options.case_sensitive = not ignore_case
        options.max_mem = 256 << 20
        self._set = re2.Set.SearchSet(options)
        for regex in regexes:
            self._set.Add(regex)
        self._set.Compile()

    def matching(self, path: str) -> list[int]:
        return self._set.Match(path.encode(errors="replace")) or []


def _translate(pattern: str) -> str | None:
    """None for a blank line, a comment or a malformed pattern, all of which git lets match nothing."""
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern  # Slow to import; a restart needs none.

    regex: str | None
    quiet = re2.Options()
    quiet.log_errors = False
    try:
        regex, _ = GitIgnoreSpecPattern.pattern_to_regex(pattern)
        if regex is not None:
            re2.compile(regex, quiet)
    except (ValueError, re2.error):
        return None
    return regex


class IgnoreRules:
    """The rules of one ignore file. As in git, a rule judges one entry, and the walk prunes what is below."""

    def __init__(self, lines: Iterable[str], ignore_case: bool = False) -> None:
        regexes = []
        self._rules: list[tuple[bool, bool]] = []
        for line in lines:
            pattern = line if line.endswith("\\ ") else line.rstrip()
            if regex := _translate(pattern.removesuffix("/")):
                regexes.append(regex.replace(_OR_BELOW, "$"))
                self._rules.append((not pattern.startswith("!"), pattern.endswith("/")))
        self._patterns = _Patterns(regexes, ignore_case)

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
