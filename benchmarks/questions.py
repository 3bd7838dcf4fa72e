"""A newcomer's questions about real applications, through LSP, beside stock Semble."""

from functools import partial
from statistics import fmean

from benchmarks.harness import comparison, report
from benchmarks.harness.comparison import Case, Comparison
from benchmarks.harness.metrics import any_file_within, first_met, lines_met
from benchmarks.sets import corpus
from benchmarks.sets.applications import APPLICATIONS, MORE_APPLICATIONS
from benchmarks.sets.corpus import grouped

MEASURES = {"First": first_met, "Lines": lines_met, "File@5": partial(any_file_within, count=5)}


def print_warnings(results: Comparison, cases: list[Case]) -> None:
    """A warning is of use if it comes with misses and not with successes."""
    rows = []
    for column, answers in results.answers.items():
        outcomes = grouped(cases, lambda case, answers=answers: lines_met(answers[case].hits, case.query.targets))
        warned = {met: fmean("FC_WEAK_MATCH" in answers[case].notices for case in outcomes[met]) for met in outcomes}
        if column != "semble":
            rows.append([column, *(f"{warned[met]:.0%}" if met in warned else "" for met in (0, 1))])
    report.print_table("Answers that carry `FC_WEAK_MATCH`, by Lines", ["", "Misses", "Successes"], rows)


def main() -> None:
    known = APPLICATIONS | MORE_APPLICATIONS
    parser = comparison.argument_parser(__doc__, known)
    parser.add_argument("--more", action="store_true", help="also ask the questions that were written for fitting")
    parser.set_defaults(only=None)
    arguments = parser.parse_args()
    arguments.only = arguments.only or list(known if arguments.more else APPLICATIONS)
    data = corpus.from_arguments(arguments)
    cases = [
        Case(repository, data.checkout(repository), query)
        for repository, questions in map(known.get, arguments.only)
        for query in questions
    ]
    results = Comparison(arguments, cases)

    for is_main, members in grouped(cases, lambda case: case.repository.name in APPLICATIONS).items():
        title = "Questions" if is_main else "Questions written for fitting"
        results.print_table(title, [(name, members, score) for name, score in MEASURES.items()])
        forms = grouped(members, lambda case: f"as a {case.query.kind}")
        groups = [*sorted(forms.items()), *grouped(members, lambda case: case.repository.name).items()]
        results.print_table(f"{title}: Lines", [(label, group, lines_met) for label, group in groups])
        print_warnings(results, members)
    results.print_times()
    results.print_misses(cases, first_met)


if __name__ == "__main__":
    main()
