"""Write a briefing's lines, and measure them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from uuid import UUID

import regex

from memory.briefing.items import Group, Item
from memory.reading import wording
from memory.reading.records import Memory
from memory.text.temporary import lasts_until
from memory.text.visible import visible

_TOKEN = regex.compile(r"[A-Za-z]{1,6}|\d{1,2}|\S")
# What only lays a text out: a link that repeats its own words, and the fences of code.
_LAYOUT = regex.compile(r"\[(`?)([^\]`\n]{1,200}+)\1\]\((?:\./)?\2\)|^[ \t]*+(`){3}\w*+$", regex.M)


def count_tokens(text: str) -> int:
    """Each agent has its own tokenizer, so this errs on the high side."""
    return max(len(_TOKEN.findall(text)), -(-len(text.encode()) * 2 // 7))


@dataclass(frozen=True)
class Budget:
    most: int
    measure: Callable[[str], int]


@dataclass(frozen=True)
class Layout:
    """A summary has one line for each group. A full briefing has one for each item."""

    full: bool
    per_group: int
    item_chars: int
    budget: Budget

    def label(self, group: Group) -> str:
        return f"## {group}" if self.full else f"[{group}]"

    def write(self, entries: Sequence[tuple[Group, str]]) -> str:
        separator = "\n" if self.full else " "
        return "\n".join(
            separator.join([self.label(group), *lines])
            for group in Group
            if (lines := [entry for its_group, entry in entries if its_group == group])
        )


LAYOUTS = {
    "summary": Layout(full=False, per_group=3, item_chars=450, budget=Budget(6000, len)),
    "full": Layout(full=True, per_group=10, item_chars=1200, budget=Budget(6000, count_tokens)),
}


@dataclass(frozen=True)
class Writer:
    layout: Layout
    short_heading: Callable[[str], str]
    scores: Mapping[UUID, float]

    def entry(self, item: Item) -> str:
        date = f" ({item.date})" if item.date else ""
        if not (memory := item.memory):
            return self._line(item.text) + date
        line = self._line(wording.statement(memory, self.short_heading(memory.heading)))
        if self.layout.full:
            notes = f" {wording.footnote(memory, self.scores.get(memory.id))}{_lapse(memory)}"
        else:
            notes = (_lapse(memory) or date) + wording.caveats(memory)
        return line + visible(notes)

    def _line(self, text: str) -> str:
        limit = self.layout.item_chars
        plain = _LAYOUT.sub(r"\1\2\1\3", text[: limit * 4])
        return f"{wording.BULLET} {wording.one_line(visible(plain), limit)}"


def _lapse(memory: Memory) -> str:
    """ "This week" means nothing without the week in which it was said."""
    end = lasts_until(memory.text, memory.occurred_at)
    return f" (said {memory.occurred_at.date()}, so until {end.date()})" if end else ""
