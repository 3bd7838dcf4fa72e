"""Cross-validation by repository."""

from collections.abc import Iterable

FOLDS = 5


def assign(repositories: Iterable[str]) -> dict[str, int]:
    """They are dealt out in turn, so that each set is spread evenly. One that is in several sets has one fold."""
    return {name: number % FOLDS for number, name in enumerate(dict.fromkeys(repositories))}
