"""How time and memory grow with an input's size: python -m benchmarks.growth [WORD]

Each entry point gets ordinary and awkward inputs at the usual size and at ten times that. Time is
the least CPU time of several runs, the two sizes in turn. Memory is the peak that `tracemalloc`
sees above the input itself, which leaves out what libraries in C allocate for themselves.
"""

import argparse
import gc
import time
import tracemalloc
from contextlib import suppress
from itertools import groupby
from typing import Any, NamedTuple

from benchmarks.entry_points import Refusal
from benchmarks.growth_inputs import CASES, Case

SCALE = 10
SHORTEST_SECONDS = 0.02


class Growth(NamedTuple):
    case: Case
    seconds: float
    """At the larger size."""
    time_ratio: float
    memory_ratio: float
    is_refused: bool


def is_refused(case: Case, given: Any) -> bool:
    with suppress(Refusal):
        case.run(given)
        return False
    return True


def seconds_for(case: Case, given: Any) -> float:
    started, runs = time.process_time(), 0
    while (taken := time.process_time() - started) < SHORTEST_SECONDS or not runs:
        is_refused(case, given)
        runs += 1
    return taken / runs


def peak_bytes(case: Case, given: Any) -> int:
    gc.collect()
    tracemalloc.start()
    is_refused(case, given)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak


def measure(case: Case, runs: int) -> Growth:
    inputs = case.make(case.usual), case.make(SCALE * case.usual)
    refused = [is_refused(case, one) for one in inputs]  # It also loads what is loaded once.
    rounds = [[seconds_for(case, one) for one in inputs] for _ in range(runs)]
    small, large = map(min, zip(*rounds, strict=True))
    least, most = (peak_bytes(case, one) for one in inputs)
    return Growth(case, large, large / small, most / least, any(refused))


def summary(entry_point: str, found: list[Growth]) -> str:
    """The ordinary input, and the worst of the awkward ones by each measure."""
    [ordinary] = (one for one in found if one.case.name == "ordinary")
    cells = [
        f"{1000 * ordinary.seconds:.0f}",
        f"{ordinary.time_ratio:.1f}",
        f"{ordinary.memory_ratio:.1f}",
    ]
    awkward = [one for one in found if one is not ordinary]
    for ratio in ("time_ratio", "memory_ratio"):
        worst = max(awkward, key=lambda one: getattr(one, ratio), default=None)
        cells.append(f"{getattr(worst, ratio):.1f} ({worst.case.name})" if worst else "")
    return f"| {entry_point} | {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "word", nargs="?", default="", help="Only entry points with this in their name."
    )
    parser.add_argument("--runs", type=int, default=3, choices=range(1, 10), metavar="N")
    given = parser.parse_args()
    word = given.word.lower()
    gc.set_threshold(20_000)  # As in the service.
    gc.freeze()
    order = list(dict.fromkeys(case.entry_point for case in CASES))
    chosen = [case for case in CASES if word in case.entry_point.lower()]
    results = []
    for case in sorted(chosen, key=lambda case: order.index(case.entry_point)):
        results.append(one := measure(case, given.runs))
        print(
            f"{case.entry_point}, {case.name}: {1000 * one.seconds:.0f} ms,",
            f"time {one.time_ratio:.1f} x, memory {one.memory_ratio:.1f} x",
            *["(refused)"] * one.is_refused,
            flush=True,
        )
    print("\n| Entry point | ms at 10 × | Time | Memory | Worst time | Worst memory |")
    print("|---" * 6 + "|")
    for entry_point, found in groupby(results, key=lambda one: one.case.entry_point):
        print(summary(entry_point, list(found)))


if __name__ == "__main__":
    main()
