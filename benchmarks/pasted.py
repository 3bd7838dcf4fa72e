"""Top-1 on pasted traces, compiler errors and log lines, in whole applications, beside stock Semble."""

from benchmarks.harness import comparison
from benchmarks.harness.comparison import Case, Comparison
from benchmarks.harness.metrics import exact_top1
from benchmarks.sets import corpus, pasted_sets, typed_sets
from benchmarks.sets.applications import APPLICATIONS, MORE_APPLICATIONS


def main() -> None:
    known = APPLICATIONS | MORE_APPLICATIONS
    parser = comparison.argument_parser(__doc__, known, refines=False)
    parser.add_argument("--per-kind", type=int, default=5, help="queries of each kind from each application")
    parser.add_argument("--seed", type=int, default=0)
    parser.set_defaults(only=list(APPLICATIONS))
    arguments = parser.parse_args()
    data = corpus.from_arguments(arguments)
    cases = [
        Case(repository, folder, query)
        for repository, _ in map(known.get, arguments.only)
        for folder in [data.checkout(repository)]
        for query in typed_sets.build(folder, arguments.per_kind, arguments.seed, pasted_sets.KINDS)
    ]
    results = Comparison(arguments, cases)
    kinds = corpus.grouped(cases, lambda case: case.query.kind)
    results.print_table("Top-1", [(kind, kinds.get(kind, []), exact_top1) for kind in pasted_sets.KINDS])
    results.print_times()
    results.print_misses(cases, exact_top1)


if __name__ == "__main__":
    main()
