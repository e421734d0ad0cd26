"""The index of what a briefing has left in its sections, and the short form of their headings."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

import regex

from memory.reading import wording
from memory.text import headings
from memory.text.visible import visible

USUAL_HEADING_CHARS = 44
MAX_INNER_TITLE_CHARS = 50

_TURNS_AROUND = regex.compile(
    r"\b(?:never|not?|don['’]?ts?|avoid|forbidden|prohibited|banned|deprecated|legacy|bad"
    r"|anti-?patterns?|ask first|only|when|if)\b",
    regex.IGNORECASE,
)


@dataclass(frozen=True)
class _Name:
    top: str
    inner: str = ""

    def written(self, count: int) -> str:
        title = visible(wording.one_line(self.inner or self.top, headings.MAX_TITLE_CHARS))
        return f"{title} ({count})" if self.inner else f"{wording.BULLET} {title} ({count})"


class Sections:
    def __init__(self, counts: Mapping[str, int]) -> None:
        self._counts = Counter(counts)
        self._endings = Counter(
            tuple(titles[start:])
            for titles in map(headings.split, counts)
            for start in range(len(titles))
        )

    def short(self, heading: str) -> str:
        """Its last titles: enough to tell it from the others, and any that changes its sense."""
        titles = headings.split(heading)
        start = max(len(titles) - 1, 0)
        while start and (
            self._endings[tuple(titles[start:])] > 1
            or len(headings.SEPARATOR.join(titles[start - 1 :])) <= USUAL_HEADING_CHARS
            or any(map(_TURNS_AROUND.search, titles[:start]))
        ):
            start -= 1
        return headings.SEPARATOR.join(titles[start:])

    def index(
        self,
        shown: Iterable[str],
        promise: Mapping[str, float],
        room: int,
        size: Callable[[str], int],
    ) -> list[str]:
        """An entry for each outermost section, which names the inner ones as far as room allows.

        `shown` has a heading for each memory shown, and `promise` rates those of the near misses.
        """
        counts: Counter[_Name] = Counter()
        urgency: dict[_Name, tuple[bool, float, int]] = {}
        for heading, count in (self._counts - Counter(shown)).items():
            for depth, name in _names(heading).items():
                counts[name] += count
                earlier = urgency[name][1] if name in urgency else 0
                urgency[name] = (depth > 0, earlier - promise.get(heading, 0), depth)
        named: set[_Name] = set()
        for name in sorted(counts, key=lambda name: (*urgency[name], -counts[name])):
            cost = size(f"{', ' if name.inner else ' '}{name.written(counts[name])}")
            if cost <= room and (not name.inner or _Name(name.top) in named):
                room -= cost
                named.add(name)
        entries: dict[str, list[str]] = {}
        for name in filter(named.__contains__, counts):
            entries.setdefault(name.top, []).append(name.written(counts[name]))
        return [f"{top}: {', '.join(inner)}" if inner else top for top, *inner in entries.values()]


def _names(heading: str) -> dict[int, _Name]:
    top, *inner = headings.split(heading)
    short = {
        title: depth for depth, title in enumerate(inner, 1) if len(title) <= MAX_INNER_TITLE_CHARS
    }
    return {0: _Name(top)} | {depth: _Name(top, title) for title, depth in short.items()}
