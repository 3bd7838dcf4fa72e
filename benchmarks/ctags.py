"""How often the first hit for a name holds the line where Universal Ctags finds it defined. Needs `ctags`."""

import random

from benchmarks.harness import comparison
from benchmarks.harness.comparison import Case, Comparison
from benchmarks.harness.metrics import Place, exact_top1
from benchmarks.sets import corpus, tags
from benchmarks.sets.applications import APPLICATIONS, MORE_APPLICATIONS
from benchmarks.sets.corpus import REPOSITORIES, Corpus, Query, Repository

GROUPS = {
    "Libraries": REPOSITORIES,
    "Applications": {name: each.repository for name, each in APPLICATIONS.items()},
    "More applications": {name: each.repository for name, each in MORE_APPLICATIONS.items()},
}


def tag_queries(data: Corpus, repository: Repository, per_kind: int) -> list[Query]:
    """All the names, or as many of each kind as `per_kind` says."""
    file = data.work / "tags" / f"{repository.name}.json"
    saved = corpus.remembered(file, lambda: tags.build(data.checkout(repository)))
    queries = [Query(text, kind, tuple(Place(*target) for target in targets)) for text, kind, targets in saved]
    random.Random(0).shuffle(queries)
    return [each for kind in corpus.grouped(queries, lambda query: query.kind).values() for each in kind[:per_kind]]


def main() -> None:
    parser = comparison.argument_parser(__doc__, tuple(name for group in GROUPS.values() for name in group))
    parser.add_argument("--per-kind", type=int, help="names of each kind from each repository; default all")
    arguments = parser.parse_args()
    data = corpus.from_arguments(arguments)
    cases = {
        title: [
            Case(repository, data.checkout(repository), query)
            for repository in group.values()
            if repository.name in arguments.only
            for query in tag_queries(data, repository, arguments.per_kind)
        ]
        for title, group in GROUPS.items()
    }
    results = Comparison(arguments, [case for group in cases.values() for case in group])
    for title, group in cases.items():
        kinds = corpus.grouped(group, lambda case: case.query.kind)
        if kinds:
            results.print_table(title, [(kind, kinds.get(kind, []), exact_top1) for kind in tags.GROUPS])
        results.print_misses(group, exact_top1)


if __name__ == "__main__":
    main()
