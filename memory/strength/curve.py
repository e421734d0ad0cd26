"""The forgetting curve. docs/lifecycle.md explains it.

A memory's strength is a sum of traces, each of which halves every half-life: one from when it was
learned, one for each reinforcement, and a small one from the last day on which it was served.
"""

from collections.abc import Collection, Sequence
from datetime import date, timedelta

from memory.kinds import Kind

INITIAL = 0.5
HELPFUL = 0.4
RELEARNED = 0.3
IRRELEVANT = -0.05
SERVED = 0.02
SERVED_AT_LEAST = 0.25
"""A floor, not a gain: what a briefing shows must not thereby earn its place in the next."""
FADED = 0.1
DISPUTED_AT_MOST = 0.15
FULLY_SPACED_DAYS = 14
UNSPACED_SHARE = 0.25
"""Of its gain, what a reinforcement brings on the same day as the one before."""
IDLE_DAYS_COUNTED = 7
UNCONFIRMED_LIFE = 0.25
"""Of its kind's half-life, what an unconfirmed memory has. Being served gives it no floor.

What the first extractor made keeps its pace, or an upgrade would archive most of it at once.
So does what an end user said of themselves, which nobody reviews.
"""

HALF_LIFE_DAYS = {
    Kind.DECISION: 180,
    Kind.PREFERENCE: 180,
    Kind.CONVENTION: 180,
    Kind.TERMINOLOGY: 180,
    Kind.GOTCHA: 120,
    Kind.CORRECTION: 120,
    Kind.PROCEDURE: 120,
    Kind.FACT: 90,
    Kind.TASK: 30,
    Kind.EPISODE: 21,
}


def ages(active_days: Collection[date], first: date, today: date) -> list[int]:
    """For each day from `first` to `today`, how long ago it was on the namespace's own clock.

    That clock stops a week after the last activity, so nothing fades while a team is away.
    """
    clock, idle, readings = 0, 0, []
    for offset in range((today - first).days + 1):
        idle += 1
        clock += idle <= IDLE_DAYS_COUNTED
        readings.append(clock)
        if offset == 0 or first + timedelta(days=offset) in active_days:
            idle = 0
    return [clock - reading for reading in readings]


def traces(learned: date, reinforcements: Sequence[tuple[date, str]]) -> list[tuple[date, float]]:
    """Each trace's day and size, for drawing one curve. `recomputing.py` does it in SQL."""
    laid, previous = [(learned, INITIAL)], None
    for day, cause in reinforcements:
        if cause == "irrelevant":
            laid.append((day, IRRELEVANT))
            continue
        gap = max((day - (previous or learned)).days, 0)
        spacing = UNSPACED_SHARE + (1 - UNSPACED_SHARE) * min(1, gap / FULLY_SPACED_DAYS)
        laid.append((day, (HELPFUL if cause == "helpful" else RELEARNED) * spacing))
        previous = day
    return laid
