"""The figures in docs/benchmarks.md."""

from collections.abc import Mapping
from pathlib import Path

from matplotlib.figure import Figure

OURS, OTHER = "#3b5bdb", "#adb5bd"


def latency(peers: Mapping[str, float], scale: Mapping[str, float], path: Path) -> None:
    figure = Figure(figsize=(10, 3.2), layout="constrained")
    left, right = figure.subplots(1, 2)
    for axes, medians, title in [
        (left, peers, "Beside mem0"),
        (right, scale, "Recall, by memories stored"),
    ]:
        colours = [OTHER if name.startswith(("mem0", "encoding")) else OURS for name in medians]
        bars = axes.barh(list(medians), list(medians.values()), color=colours)
        axes.bar_label(bars, fmt="%.1f", padding=3)
        axes.set(title=title, xlabel="Median, ms")
        axes.invert_yaxis()
        axes.margins(x=0.12)
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110)
