"""Running the model's commands on the codebase. A command that fails gives a result, not an exception."""

import asyncio
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

import msgspec

from fc_lsp.deep.tools.budget import BudgetSpentError
from fc_lsp.deep.tools.codebase import ROOT, Codebase, Entry, Span
from fc_lsp.deep.tools.commands import MAX_COMMANDS, Command, Glob, Ls, Outline, Readfile, Rg, Search, Tree, Uses
from fc_lsp.deep.tools.drawing import draw
from fc_lsp.deep.tools.excerpts import listing
from fc_lsp.deep.tools.index import Index
from fc_lsp.deep.tools.matching import PatternError, expand_globs, grep
from fc_lsp.errors import UserError
from fc_lsp.files.globs import IgnoreRules, PathGlobs
from fc_lsp.text import well_formed

MAX_LINES = 50
TRUNCATED = "... (lines truncated) ..."

_MAX_LINE_LENGTH = 250
_MAX_INDEX_LINES = 200
_MAX_QUERY_LENGTH = 1_000
_HITS, _HITS_IN_FULL = 10, 4
_TREE_LEVELS = 3
# Skips escapes and classes, so that `\bretry[A-Z]` gives `retry`.
_PATTERN_WORD = re.compile(r"\\.|\[[^\]]*\]|([^\W\d]\w{3,})")


class _CommandError(Exception):
    """The reason, written for the model. It repeats no path."""


@dataclass
class Result:
    output: str = ""
    spans_read: list[Span] = field(default_factory=list)
    terms_found: list[str] = field(default_factory=list)


class Toolbox:
    def __init__(self, codebase: Codebase, index: Index, max_lines: int = MAX_LINES) -> None:
        self._codebase = codebase
        self._index = index
        self._max_lines = max_lines

    async def run_together(self, commands: Sequence[object]) -> list[Result]:
        run = await asyncio.gather(*(asyncio.to_thread(self.run, command) for command in commands[:MAX_COMMANDS]))
        return run + [Result(f"Error: at most {MAX_COMMANDS} commands a turn") for _ in commands[MAX_COMMANDS:]]

    def run(self, written: object) -> Result:
        budget, result = self._codebase.budget, Result()
        lines: list[str] = []
        try:
            budget.check()
            command = _parse(written)
            most = _MAX_INDEX_LINES if isinstance(command, Search | Uses | Outline) else self._max_lines
            for line in islice(self._output(command, result), most + 1):
                lines.append(line[:_MAX_LINE_LENGTH] if len(lines) < most else TRUNCATED)
        except (_CommandError, PatternError, UserError) as error:
            lines.append(f"Error: {error}"[:_MAX_LINE_LENGTH])
        except BudgetSpentError:
            lines.append("Error: the search budget is used up")
        result.output = well_formed("\n".join(lines)) or "(no matches)"
        budget.bytes_sent -= len(result.output.encode())
        return result

    def _output(self, command: Command, result: Result) -> Iterable[str]:
        match command:
            case Search():
                hits = self._index.search(well_formed(command.query[:_MAX_QUERY_LENGTH]), _HITS)
                return listing(hits, _HITS_IN_FULL).split("\n")
            case Uses():
                found = self._index.uses(command.name)
                result.terms_found += [command.name.strip()] * bool(found)
                return found.removesuffix("\n").split("\n")
            case Outline():
                return (self._index.outline(self._locate(command.file)) or "(no definitions)").rstrip().split("\n")
            case Rg():
                return self._rg(command, result)
            case Readfile():
                return self._readfile(command, result)
            case Tree():
                return self._tree(command)
            case Ls():
                return self._ls(command)
            case Glob():
                return self._glob(command)

    def _rg(self, command: Rg, result: Result) -> Iterator[str]:
        entry = self._locate(command.path)
        files: Iterable[Entry] = self._codebase.files(entry)
        include, exclude = _as_list(command.include), _as_list(command.exclude)
        exclude = [glob.removeprefix("!") for glob in exclude + [glob for glob in include if glob.startswith("!")]]
        files = self._filter(files, entry, [glob for glob in include if not glob.startswith("!")], keep=True)
        files = self._filter(files, entry, exclude, keep=False)
        words = [word for word in _PATTERN_WORD.findall(command.pattern) if word]
        for match in grep(self._codebase, command.pattern, files):
            self._codebase.budget.matches -= 1
            result.terms_found += (word for word in words if word.lower() in match.text.lower())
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

    def _readfile(self, command: Readfile, result: Result) -> Iterator[str]:
        file = self._locate(command.file)
        if file.is_folder:
            raise _CommandError("that is a folder; use ls or tree")
        lines = self._codebase.lines(file) or []
        start, end = max(command.start_line or 1, 1), min(command.end_line or len(lines), len(lines))
        if start > end:
            raise _CommandError(f"no such lines; the file has {len(lines)}")
        result.spans_read.append(Span(file.path, start, min(end, start + self._max_lines - 1)))
        return (f"{number}:{lines[number - 1]}" for number in range(start, end + 1))

    def _tree(self, command: Tree) -> list[str]:
        drawn = draw(
            self._codebase,
            self._locate(command.path),
            levels=command.levels or _TREE_LEVELS,
            max_lines=self._max_lines,
            max_bytes=self._max_lines * _MAX_LINE_LENGTH,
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
        raise _CommandError(f"bad command: {error}") from None
    return parsed


def _as_list(globs: list[str] | str | None) -> list[str]:
    return [globs] if isinstance(globs, str) else globs or []
