"""Read labelled summaries, and score memories against them.

A file has `items`, each with its `source` repository, `text`, `lessons` (their `lines`, and a task
to `ask`), and the `tolerable` and `open` lines. Lines are counted from 1.
"""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import regex

SHARE = 0.4
Shingles = frozenset[tuple[str, ...]]


def shingles(text: str) -> Shingles:
    """Its runs of four words."""
    words = regex.findall(r"\w+", text.lower())
    return frozenset(tuple(words[n : n + 4]) for n in range(max(len(words) - 3, bool(words))))


@dataclass(frozen=True)
class Lesson:
    lines: list[Shingles]
    ask: str

    def is_in(self, text: str) -> bool:
        own = shingles(text)
        return any(len(own & one) >= SHARE * min(len(own), len(one)) > 0 for one in self.lines)


@dataclass(frozen=True)
class Summary:
    source: str
    text: str
    lessons: list[Lesson]
    tolerable: list[Shingles]

    @cached_property
    def _worth_keeping(self) -> Shingles:
        return frozenset().union(*self.tolerable, *(o for one in self.lessons for o in one.lines))

    def is_junk(self, memory: str) -> bool:
        own = shingles(memory)
        return len(own & self._worth_keeping) < SHARE * len(own)

    def label(self, memory: str) -> str:
        if self.is_junk(memory):
            return "junk"
        return "lesson" if any(lesson.is_in(memory) for lesson in self.lessons) else "tolerable"


def read_summaries(paths: Iterable[Path]) -> list[Summary]:
    return [_summary(one) for path in paths for one in json.loads(path.read_text("utf-8"))["items"]]


def _summary(item: dict) -> Summary:
    lines = ["", *item["text"].split("\n")]
    lessons = [
        Lesson([shingles(lines[n]) for n in lesson["lines"]], lesson.get("ask", ""))
        for lesson in item["lessons"]
    ]
    tolerable = [shingles(lines[n]) for n in item["tolerable"]]
    return Summary(item["source"], item["text"], lessons, tolerable)
