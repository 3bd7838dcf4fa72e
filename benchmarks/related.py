"""Related code, beside Semble's `find_related`: from a line of one commit, find that commit's other files."""

from collections.abc import Sequence

from benchmarks.harness import comparison
from benchmarks.harness.comparison import Case, Comparison, Score
from benchmarks.harness.metrics import Place, distinct_files, ndcg, recall
from benchmarks.sets import corpus, mining, sources
from benchmarks.sets.corpus import Corpus, Query, Repository


def co_change_cases(data: Corpus, repository: Repository) -> list[Case]:
    cases = []
    for entry in data.mined(data.work / "co-changes", repository, mining.co_changes):
        query = Query(f"{entry['path']}:{entry['line']}", "co-change", tuple(map(Place, entry["others"])))
        origin = Place(entry["path"], entry["line"], entry["line"])
        cases.append(Case(repository, data.checkout(repository), query, origin))
    return cases


def by_file(score: Score, *, implementation_only: bool = False) -> Score:
    def scored(hits: Sequence[Place], targets: Sequence[Place]) -> float:
        wanted = [target for target in targets if not implementation_only or sources.is_implementation(target.path)]
        return score(distinct_files(hits), wanted)

    return scored


def main() -> None:
    arguments = comparison.argument_parser(__doc__, refines=False).parse_args()
    data = corpus.from_arguments(arguments)
    cases = [case for repository in data.repositories for case in co_change_cases(data, repository)]
    results = Comparison(arguments, cases)
    rows = [
        (f"{name}, {scope}", cases, by_file(score, implementation_only=narrow))
        for scope, narrow in [("all source files", False), ("without tests and examples", True)]
        for name, score in [("NDCG@10", ndcg), ("Recall@10", recall)]
    ]
    results.print_table("Files that changed in the same commit", rows)
    results.print_misses(cases, by_file(recall))


if __name__ == "__main__":
    main()
