"""Ranking quality through LSP, beside stock Semble."""

import sys

from benchmarks.harness import comparison, quick
from benchmarks.harness.comparison import Case, Comparison, Score
from benchmarks.harness.metrics import distinct_files, lines_met, ndcg, recall, top1
from benchmarks.sets import corpus
from benchmarks.sets.corpus import grouped

_FAST_CONTEXT_REPOSITORIES = ("fastapi", "axios")


def by_file(score: Score) -> Score:
    return lambda hits, targets: score(distinct_files(hits), distinct_files(targets))


def main() -> None:
    parser = comparison.argument_parser(__doc__)
    parser.add_argument("--quick", action="store_true", help="guard ranking with no download and no model")
    arguments = parser.parse_args()
    if arguments.quick:
        sys.exit(0 if quick.run() else "Ranking is under its floor.")

    data = corpus.from_arguments(arguments)
    source, whole, lines = [], [], []
    for repository in data.repositories:
        labelled, checkout = data.labelled_queries(repository), data.checkout(repository)
        source += [Case(repository, data.source_folder(repository), query) for query in labelled]
        whole += [Case(repository, checkout, query) for query in labelled]
        lines += [Case(repository, checkout, query) for query in data.commit_queries(repository)]
    results = Comparison(arguments, source + whole + lines)

    measures = [
        ("NDCG@10, source folder", source, ndcg),
        ("NDCG@10, whole repository", whole, ndcg),
        ("Target lines met within 100 lines of reading", lines, lines_met),
    ]
    pair = [case for case in source if case.repository.name in _FAST_CONTEXT_REPOSITORIES]
    pair_scores = {"NDCG@10": ndcg, "Recall@10": recall, "Top-1": top1}
    pair_rows = [(f"fastapi and axios, by file: {name}", pair, by_file(score)) for name, score in pair_scores.items()]
    results.print_table("Quality", measures + pair_rows)
    for title, cases, score in measures:
        kinds = grouped(cases, lambda case: f"{case.query.kind} queries")
        languages = grouped(cases, lambda case: case.repository.language)
        groups = [*sorted(kinds.items()), *sorted(languages.items())]
        results.print_table(title, [(label, members, score) for label, members in groups])
    results.print_misses(whole, ndcg)


if __name__ == "__main__":
    main()
