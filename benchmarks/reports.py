"""Whole bug reports as queries, each at the commit before its fix, through LSP, beside stock Semble."""

import random
import shutil
from collections.abc import Iterator
from functools import partial

from filelock import FileLock

from benchmarks.harness import comparison
from benchmarks.harness.comparison import Case, Comparison
from benchmarks.harness.metrics import all_files_within
from benchmarks.sets import corpus, reports
from benchmarks.sets.corpus import Corpus, grouped
from benchmarks.sets.reports import PROJECTS, Report

MEASURES = {
    "File@1": partial(all_files_within, count=1),
    "File@5": partial(all_files_within, count=5),
    "Lines": reports.lines_met,
}


def commit_by_commit(
    data: Corpus, by_case: dict[Case, Report], cases: list[Case]
) -> Iterator[tuple[list[Case], list[str]]]:
    folder = cases[0].folder
    # Two runs at once would move each other's files.
    with FileLock(f"{folder}.lock"):
        shutil.rmtree(folder, ignore_errors=True)
        for case, (_, changed) in zip(cases, reports.visit(data, map(by_case.get, cases), folder), strict=True):
            yield [case], changed


def main() -> None:
    parser = comparison.argument_parser(__doc__, PROJECTS)
    parser.add_argument("--sample", type=int, metavar="COUNT", help="only so many reports, the same ones each time")
    arguments = parser.parse_args()
    data = corpus.from_arguments(arguments)
    loaded = [report for name in arguments.only for report in reports.load(data, PROJECTS[name])]
    trees = data.work / "report-trees"
    cases = [Case(each.repository, trees / each.repository.name, each.query, limit=reports.LIMIT) for each in loaded]
    by_case = dict(zip(cases, loaded, strict=True))
    if arguments.sample:
        chosen = set(random.Random(0).sample(cases, min(arguments.sample, len(cases))))
        cases = [case for case in cases if case in chosen]
    results = Comparison(arguments, cases, partial(commit_by_commit, data, by_case))

    kinds = grouped(cases, lambda case: case.query.kind)
    rows = [(f"{kind}: {name}", group, score) for kind, group in kinds.items() for name, score in MEASURES.items()]
    results.print_table("Bug reports", [*rows, ("both: Lines", cases, reports.lines_met)])
    projects = grouped(cases, lambda case: case.repository.name)
    results.print_table("Bug reports: File@5", [(name, group, MEASURES["File@5"]) for name, group in projects.items()])
    results.print_times()
    results.print_misses(cases, MEASURES["File@5"])


if __name__ == "__main__":
    main()
