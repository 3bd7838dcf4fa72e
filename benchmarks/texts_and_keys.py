"""How often a default search has a text from an application's templates, or a config key, in its first three hits."""

from collections.abc import Sequence
from itertools import chain, zip_longest

from benchmarks.harness import comparison
from benchmarks.harness.comparison import Case, Comparison
from benchmarks.harness.metrics import Place, recall
from benchmarks.sets import corpus, once_only
from benchmarks.sets.applications import APPLICATIONS, MORE_APPLICATIONS
from benchmarks.sets.corpus import Corpus, Query, Repository

GROUPS = {"Applications": APPLICATIONS, "More applications": MORE_APPLICATIONS}
PER_KIND = 300
_PER_APPLICATION = 120


def in_first_three(hits: Sequence[Place], targets: Sequence[Place]) -> float:
    return recall(hits[:3], targets)


def cases_of(data: Corpus, repository: Repository) -> list[Case]:
    folder = data.checkout(repository)
    file = data.work / "once-only" / f"{repository.name}.json"
    saved = corpus.remembered(file, lambda: once_only.build(folder, _PER_APPLICATION))
    return [Case(repository, folder, Query(text, kind, (Place(*target),))) for text, kind, (target,) in saved]


def spread(by_application: list[list[Case]], kind: str) -> list[Case]:
    """Each application gives one in turn, so that none outweighs the rest."""
    turns = zip_longest(*([case for case in cases if case.query.kind == kind] for cases in by_application))
    return list(filter(None, chain.from_iterable(turns)))[:PER_KIND]


def main() -> None:
    arguments = comparison.argument_parser(__doc__, chain(*GROUPS.values())).parse_args()
    data = corpus.from_arguments(arguments)
    tables = {}
    for title, group in GROUPS.items():
        found = [cases_of(data, each.repository) for name, each in group.items() if name in arguments.only]
        texts = spread(found, once_only.TEXT)
        tables[title] = {
            "Template texts, quoted": [each._replace(query=_quoted(each.query)) for each in texts],
            "Template texts, as they stand": texts,
            "Config keys": spread(found, once_only.KEY),
        }
    results = Comparison(arguments, [case for rows in tables.values() for cases in rows.values() for case in cases])
    for title, rows in tables.items():
        if any(rows.values()):
            results.print_table(title, [(label, cases, in_first_three) for label, cases in rows.items()])
        results.print_misses(chain(*rows.values()), in_first_three)


def _quoted(query: Query) -> Query:
    return query._replace(text=f'"{query.text}"')


if __name__ == "__main__":
    main()
