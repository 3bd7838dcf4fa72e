"""Top-1 on queries as people type them, in whole repositories, beside stock Semble."""

import hashlib
from pathlib import Path

from benchmarks.harness import comparison
from benchmarks.harness.comparison import Case, Comparison
from benchmarks.harness.metrics import Place, exact_top1
from benchmarks.sets import corpus, definitions, sources, typed_sets
from benchmarks.sets.corpus import Corpus, Query, Repository


def typed_queries(data: Corpus, repository: Repository, per_kind: int = 10, seed: int = 0) -> list[Query]:
    """`typed_sets.build`, kept in the work folder for as long as the code that builds the sets stays the same."""
    recipe = b"".join(Path(module.__file__).read_bytes() for module in (typed_sets, definitions, sources))
    folder = data.work / "typed" / f"{hashlib.sha256(recipe).hexdigest()[:8]}-{per_kind}-{seed}"
    saved = corpus.remembered(
        folder / f"{repository.name}.json", lambda: typed_sets.build(data.checkout(repository), per_kind, seed)
    )
    return [Query(text, kind, tuple(Place(*target) for target in targets)) for text, kind, targets in saved]


def main() -> None:
    parser = comparison.argument_parser(__doc__)
    parser.add_argument("--per-kind", type=int, default=10, help="queries of each kind from each repository")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    data = corpus.from_arguments(arguments)
    cases = [
        Case(repository, data.checkout(repository), query)
        for repository in data.repositories
        for query in typed_queries(data, repository, arguments.per_kind, arguments.seed)
    ]
    results = Comparison(arguments, cases)
    kinds = corpus.grouped(cases, lambda case: case.query.kind)
    results.print_table("Top-1", [(kind, kinds.get(kind, []), exact_top1) for kind in typed_sets.KINDS])
    for members in kinds.values():
        results.print_misses(members, exact_top1)


if __name__ == "__main__":
    main()
