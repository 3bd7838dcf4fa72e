"""Bug reports, each with the lines that its fix changed.

`reports.json` holds only their ids. The Python reports are from SWE-bench Verified (Jimenez et al., arXiv 2310.06770;
checked by OpenAI's annotators), and the others from Multi-SWE-bench (ByteDance Seed, arXiv 2504.02605; CC0).
"""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from unidiff import PatchedFile, PatchSet

from benchmarks.harness import metrics
from benchmarks.harness.metrics import Place
from benchmarks.sets import git, sources
from benchmarks.sets.corpus import Corpus, Query, Repository, remembered

PYTHON, OTHERS = "python", "other languages"
LIMIT = 20
_READING_BUDGET = 200

_VERIFIED = Repository("moatless-tools", "", "aorwall/moatless-tools", "302a6562a3a9c4ea4a3a8b3fdb20ac8ea11bad85", "")
_VERIFIED_FILE = "moatless/benchmark/swebench_verified_all_evaluations.json"
_MULTI = Repository(
    "multi-swe-bench", "", "kuppireddypravalika/MSWE-validation-dataset", "f3788671b1be72292be1b3dfc61063f97dd474a0", ""
)
_BUNDLE = re.compile(r"single_include/|amalgamated")


class Project(NamedTuple):
    """A repository that has reports. `kind` is `PYTHON` or `OTHERS`."""

    name: str
    github: str
    kind: str
    ids: tuple[str, ...]


class Report(NamedTuple):
    """`repository` is at the commit before the fix. The query's kind is its project's."""

    id: str
    repository: Repository
    query: Query


class _Entry(NamedTuple):
    id: str
    text: str
    commit: str
    patch: str


PROJECTS = {
    name: Project(name, github, kind, tuple(ids))
    for kind, projects in json.loads(Path(__file__).with_suffix(".json").read_bytes()).items()
    for github, ids in projects.items()
    for name in [github.partition("/")[2]]
}


def load(data: Corpus, project: Project) -> list[Report]:
    """The project's reports, oldest first."""

    def extract() -> list[_Entry]:
        entries = (_verified if project.kind == PYTHON else _multilingual)(data, project)
        return sorted(entries, key=lambda entry: git.commit_time(data.git_dir(at(entry.commit)), entry.commit))

    def at(commit: str) -> Repository:
        return Repository(project.name, project.kind, project.github, commit, "")

    return [
        Report(name, at(commit), Query(text, project.kind, changed_lines(patch, only_source=project.kind == OTHERS)))
        for name, text, commit, patch in remembered(data.work / "reports" / f"{project.name}.json", extract)
    ]


def visit(data: Corpus, reports: Iterable[Report], folder: Path) -> Iterator[tuple[Report, list[str]]]:
    """Move an empty folder to each report's commit in turn. Yields the report, and the paths written or deleted."""
    held: git.Tree = {}
    for report in reports:
        git_dir = data.git_dir(report.repository)
        wanted = git.tree(git_dir, report.repository.revision)
        yield report, git.move(git_dir, held, wanted, folder)
        held = wanted


def lines_met(hits: Sequence[Place], targets: Sequence[Place]) -> float:
    return metrics.lines_met(hits, targets, _READING_BUDGET, LIMIT)


def changed_lines(patch: str, only_source: bool) -> tuple[Place, ...]:
    """In each existing file that a patch changes, the lines that it removes or adds after."""
    places = []
    for file in PatchSet(patch):
        path = file.source_file.removeprefix("a/")
        counts = not only_source or (sources.is_implementation(path) and not _BUNDLE.search(path))
        if counts and file.source_file != "/dev/null":
            places += [Place(path, line, line) for line in sorted(set(_touched_lines(file)))]
    return tuple(places)


def _touched_lines(file: PatchedFile) -> Iterator[int]:
    for hunk in file:
        last = hunk.source_start - bool(hunk.source_length)
        for line in hunk:
            last = line.source_line_no or last
            if line.is_removed or line.is_added:
                yield max(last, 1)


def _verified(data: Corpus, project: Project) -> Iterator[_Entry]:
    for entry in json.loads(git.show(data.git_dir(_VERIFIED), _VERIFIED.revision, _VERIFIED_FILE)):
        if entry["instance_id"] in project.ids:
            yield _Entry(entry["instance_id"], entry["problem_statement"], entry["base_commit"], entry["golden_patch"])


def _multilingual(data: Corpus, project: Project) -> Iterator[_Entry]:
    git_dir, stem = data.git_dir(_MULTI), project.ids[0].rpartition("-")[0]
    pattern = re.compile(rf"MSWE-agent/data/[^/]+/{re.escape(stem)}_dataset\.jsonl")
    path = next(filter(pattern.fullmatch, git.tree(git_dir, _MULTI.revision)))
    for entry in map(json.loads, git.show(git_dir, _MULTI.revision, path).splitlines()):
        if (name := f"{stem}-{entry['number']}") in project.ids:
            text = "\n".join(f"{issue['title']}\n{issue['body'] or ''}" for issue in entry["resolved_issues"])
            yield _Entry(name, text, entry["base"]["sha"], entry["fix_patch"])
