"""A simulated year with and without the lifecycle.

python -m benchmarks.lifecycle [--plot FILE]
"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks import plots
from benchmarks.service import Service, running_service

SEEDS = (1, 2, 3)


def year(service: Service, plot: Path | None) -> None:
    from benchmarks import simulation

    shares = {
        name: np.mean([simulation.run(service.new_team(), arm, seed) for seed in SEEDS], axis=0)
        for name, arm in simulation.ARMS.items()
    }
    for name, weeks in shares.items():
        useful, stale = weeks[-13:].mean(axis=0)
        print(f"{name}, last quarter: {useful:.1%} useful, {stale:.1%} stale", flush=True)
    if plot:
        plots.year(shares, plot)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plot", type=Path)
    arguments = parser.parse_args()
    with running_service() as service:
        year(service, arguments.plot)


if __name__ == "__main__":
    main()
