"""The geometry of the small SVG charts, each in a box of 100 by 100 that the page stretches."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from memory.strength.curve import FADED

GAP = 0.25
"""Of a bar's slot."""


@dataclass(frozen=True)
class Bar:
    day: date
    count: int
    x: float
    y: float
    width: float
    height: float


@dataclass(frozen=True)
class Bars:
    bars: list[Bar]
    total: int
    most: int


@dataclass(frozen=True)
class Curve:
    past: str
    ahead: str
    today_x: float
    faded_y: float
    first: date
    last: date


def bars(counts: Sequence[tuple[date, int]]) -> Bars:
    most, slot = max(count for _, count in counts), 100 / len(counts)
    drawn = []
    for number, (day, count) in enumerate(counts):
        height = max(100 * count / (most or 1), 3 if count else 1.5)
        x, width = (number + GAP / 2) * slot, slot * (1 - GAP)
        drawn.append(Bar(day, count, *(round(n, 2) for n in (x, 100 - height, width, height))))
    return Bars(drawn, sum(count for _, count in counts), most)


def curve(strengths: Sequence[tuple[date, float]], today: date) -> Curve:
    first, last = strengths[0][0], strengths[-1][0]

    def x(day: date) -> float:
        return round(100 * (day - first) / (last - first), 2)

    def points(since: date, until: date) -> str:
        within = ((day, value) for day, value in strengths if since <= day <= until)
        return " ".join(f"{x(day)},{100 - 100 * value:.1f}" for day, value in within)

    return Curve(
        points(first, today), points(today, last), x(today), 100 - 100 * FADED, first, last
    )
