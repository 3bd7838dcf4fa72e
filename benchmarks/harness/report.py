"""Markdown output."""

from collections.abc import Iterable, Sequence


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    lines = ["| " + " | ".join(map(str, cells)) + " |" for cells in [header, ["---"] * len(header), *rows]]
    print(f"### {title}\n", *lines, "", sep="\n", flush=True)


def figure(value: float) -> str:
    """About three significant digits, and never an exponent."""
    return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f}"


def ratio(ours: float, theirs: float, unit: str) -> str:
    """How many times lower our figure is."""
    return f"**{theirs / ours:,.1f}x** ({figure(ours)} against {figure(theirs)} {unit})"
