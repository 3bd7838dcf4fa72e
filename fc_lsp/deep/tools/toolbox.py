"""Running the model's commands on the codebase. A command that fails gives a result, not an exception."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice

import msgspec

from fc_lsp.deep.tools.budget import BudgetSpentError
from fc_lsp.deep.tools.codebase import ROOT, Codebase, Entry, Span
from fc_lsp.deep.tools.commands import MAX_COMMANDS, Command, Glob, Ls, Readfile, Rg, Tree
from fc_lsp.deep.tools.drawing import draw
from fc_lsp.deep.tools.matching import PatternError, expand_globs, grep
from fc_lsp.files.globs import IgnoreRules, PathGlobs

MAX_LINES = 50
TRUNCATED = "... (lines truncated) ..."

_MAX_LINE_LENGTH = 250
_TREE_LEVELS = 3
# Skips escapes and classes, so that `\bretry[A-Z]` gives `retry`.
_PATTERN_WORD = re.compile(r"\\.|\[[^\]]*\]|([^\W\d]\w{3,})")


class _CommandError(Exception):
    """The reason, written for the model. It repeats no path."""


class Toolbox:
    def __init__(self, codebase: Codebase) -> None:
        self.spans_read: list[Span] = []
        self.terms_found: list[str] = []
        self._codebase = codebase

    def run_all(self, commands: Mapping[str, object]) -> list[tuple[str, str]]:
        """Each command's key and output."""
        return [
            (key, self.run(command) if index < MAX_COMMANDS else f"Error: at most {MAX_COMMANDS} commands a turn")
            for index, (key, command) in enumerate(commands.items())
        ]

    def run(self, command: object) -> str:
        budget = self._codebase.budget
        lines: list[str] = []
        try:
            budget.check()
            for line in islice(self._output(_parse(command)), MAX_LINES + 1):
                lines.append(line[:_MAX_LINE_LENGTH] if len(lines) < MAX_LINES else TRUNCATED)
        except (_CommandError, PatternError) as error:
            lines.append(f"Error: {error}")
        except BudgetSpentError:
            lines.append("Error: the search budget is used up")
        output = "\n".join(lines) or "(no matches)"
        budget.bytes_sent -= len(output.encode())
        return output

    def _output(self, command: Command) -> Iterable[str]:
        match command:
            case Rg():
                return self._rg(command)
            case Readfile():
                return self._readfile(command)
            case Tree():
                return self._tree(command)
            case Ls():
                return self._ls(command)
            case Glob():
                return self._glob(command)

    def _rg(self, command: Rg) -> Iterator[str]:
        entry = self._locate(command.path)
        files: Iterable[Entry] = self._codebase.files(entry)
        include, exclude = _as_list(command.include), _as_list(command.exclude)
        exclude = [glob.removeprefix("!") for glob in exclude + [glob for glob in include if glob.startswith("!")]]
        files = self._filter(files, entry, [glob for glob in include if not glob.startswith("!")], keep=True)
        files = self._filter(files, entry, exclude, keep=False)
        words = [word for word in _PATTERN_WORD.findall(command.pattern) if word]
        for match in grep(self._codebase, command.pattern, files):
            self._codebase.budget.matches -= 1
            self.terms_found += (word for word in words if word.lower() in match.text.lower())
            yield f"{match.path}:{match.line}:{match.text}"

    def _filter(self, files: Iterable[Entry], top: Entry, globs: list[str], *, keep: bool) -> Iterator[Entry]:
        # Models write globs from the root and from the folder that they search alike.
        anchored = [glob.removeprefix(ROOT) for glob in expand_globs(globs) if glob.strip()]
        matches = PathGlobs(anchored).matches
        starts = {len(ROOT) + 1, len(top.path) + 1 if top.is_folder else len(ROOT) + 1}
        for file in files:
            self._codebase.budget.check()
            if not anchored or any(matches(file.path[start:]) for start in starts) == keep:
                yield file

    def _readfile(self, command: Readfile) -> Iterator[str]:
        file = self._locate(command.file)
        if file.is_folder:
            raise _CommandError("that is a folder; use ls or tree")
        lines = self._codebase.lines(file) or []
        start, end = max(command.start_line or 1, 1), min(command.end_line or len(lines), len(lines))
        if start > end:
            raise _CommandError(f"no such lines; the file has {len(lines)}")
        self.spans_read.append(Span(file.path, start, min(end, start + MAX_LINES - 1)))
        return (f"{number}:{lines[number - 1]}" for number in range(start, end + 1))

    def _tree(self, command: Tree) -> list[str]:
        drawn = draw(
            self._codebase,
            self._locate(command.path),
            levels=command.levels or _TREE_LEVELS,
            max_lines=MAX_LINES,
            max_bytes=MAX_LINES * _MAX_LINE_LENGTH,
        )
        return drawn.lines if drawn.whole else [*drawn.lines, TRUNCATED]

    def _ls(self, command: Ls) -> Iterator[str]:
        top = self._locate(command.path)
        for entry in self._codebase.children(top) if top.is_folder else [top]:
            hidden = entry.name.startswith(".") and not command.all and entry != top
            if hidden or not self._codebase.is_listed(entry):
                continue
            if entry.is_folder:
                yield f"{entry.name}/"
            else:
                yield entry.name + (f"  {len(self._codebase.lines(entry) or [])} lines" if command.long_format else "")

    def _glob(self, command: Glob) -> Iterator[str]:
        top = self._locate(command.path)
        rules = IgnoreRules(glob.removeprefix(top.path).removeprefix("./") for glob in expand_globs([command.pattern]))
        unwanted_is_folder = {"file": True, "directory": False}.get(command.type_filter or "all")
        pending = [top]
        while pending:
            entry = pending.pop()
            self._codebase.budget.check()
            if entry.is_folder:
                pending += reversed(list(self._codebase.children(entry)))
            if entry == top or entry.is_folder is unwanted_is_folder:
                continue
            if rules.verdict(entry.path[len(top.path) + 1 :], entry.is_folder) and self._codebase.is_listed(entry):
                yield entry.path

    def _locate(self, spelt: str) -> Entry:
        entry = self._codebase.locate(spelt)
        # One answer for hidden and for missing paths, so that neither can be told from the other.
        if entry is None or not self._codebase.is_listed(entry):
            raise _CommandError(f"no such file or folder under {ROOT}")
        return entry


def _parse(command: object) -> Command:
    try:
        parsed: Command = msgspec.convert(command, Command, strict=False)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise _CommandError(f"bad command: {error}"[:_MAX_LINE_LENGTH]) from None
    return parsed


def _as_list(globs: list[str] | str | None) -> list[str]:
    return [globs] if isinstance(globs, str) else globs or []
