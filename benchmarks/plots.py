"""The figures in docs/benchmarks.md."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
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


def year(shares: Mapping[str, np.ndarray], path: Path) -> None:
    figure = Figure(figsize=(10, 3.2), layout="constrained")
    titles = ["Useful memories in briefings", "Stale memories in briefings"]
    for column, (axes, title) in enumerate(zip(figure.subplots(1, 2), titles, strict=True)):
        for (name, weeks), colour in zip(shares.items(), [OTHER, "#91a7ff", OURS], strict=True):
            smoothed = np.convolve(weeks[:, column], np.ones(4) / 4, mode="valid")
            axes.plot(np.arange(len(smoothed)) + 4, 100 * smoothed, color=colour, label=name)
        axes.set(title=title, xlabel="Week", ylabel="%, mean of four weeks", ylim=(0, 80))
        axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    figure.savefig(path, dpi=110)
