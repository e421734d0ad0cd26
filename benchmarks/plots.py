"""The figures in docs/benchmarks.md."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

OURS, OTHER = "#3b5bdb", "#adb5bd"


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
