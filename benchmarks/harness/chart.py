"""The README's chart of speed and memory ratios."""

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

_COLOURS = ("#9ecae1", "#4292c6", "#08519c")


# Text as text and fixed ids keep the file small and its diffs short.
@matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "chart", "font.size": 9})
def draw(ratios: dict[str, dict[str, float]], file: Path) -> None:
    """One bar for each workspace and measure, from 1x on a logarithmic axis."""
    figure = Figure(figsize=(7.5, 4.4), layout="constrained")
    axes = figure.subplots()
    height = 0.8 / len(ratios)
    for number, (workspace, measures) in enumerate(ratios.items()):
        rows = [row - 0.4 + (number + 0.5) * height for row in range(len(measures))]
        lengths = [ratio - 1 for ratio in measures.values()]
        bars = axes.barh(rows, lengths, height, left=1, label=workspace, color=_COLOURS[number])
        axes.bar_label(bars, [f"{ratio:,.1f}x" for ratio in measures.values()], padding=3, fontsize=7)
        axes.set_yticks(range(len(measures)), list(measures))
    axes.set_xscale("log")
    axes.use_sticky_edges = False
    axes.margins(x=0.1, y=0.02)
    axes.xaxis.set_major_formatter("{x:g}x")
    axes.xaxis.set_minor_formatter("")
    axes.axvline(1, color="black", linewidth=0.8)
    axes.invert_yaxis()
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.tick_params(left=False)
    axes.set_xlabel("Times better than stock Semble")
    axes.legend(loc="lower right", frameon=False)
    figure.savefig(file, format="svg", metadata={"Date": None, "Creator": None})
