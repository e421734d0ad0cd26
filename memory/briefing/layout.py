"""Choose what fits, and write it out."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import regex

from memory.briefing.groups import Group, Item
from memory.reading import wording
from memory.recall.scoring import RELEVANT
from memory.text.comparison import fingerprint

_FIRST_GROUPS = (Group.CONTINUING, Group.LEFT_OPEN, Group.PINNED)
_TOKEN = regex.compile(r"[A-Za-z]{1,6}|\d{1,2}|\S")


@dataclass(frozen=True)
class Layout:
    """A summary has one line for each group. A full briefing has one for each item."""

    full: bool
    per_group: int
    item_chars: int
    default_tokens: int

    def choose(self, items: Sequence[Item], max_tokens: int) -> list[Item]:
        """Every group gets its best item before any gets a second, relevant items aside."""
        chosen: list[Item] = []
        groups: set[Group] = set()
        for item in self._by_priority(items):
            heading = "" if item.group in groups else self._heading(item.group)
            cost = count_tokens(f"{heading}\n{self._entry(item)}")
            if cost <= max_tokens:
                max_tokens -= cost
                chosen.append(item)
                groups.add(item.group)
        return sorted(chosen, key=_place)

    def write(self, items: Sequence[Item]) -> str:
        separator = "\n" if self.full else " "
        blocks = (
            separator.join([self._heading(group), *entries])
            for group in Group
            if (entries := [self._entry(item) for item in items if item.group == group])
        )
        return "\n".join(blocks)

    def _by_priority(self, items: Sequence[Item]) -> list[Item]:
        taken: Counter[Group] = Counter()
        seen: set[int] = set()
        ranked = []
        for item in sorted(items, key=lambda one: (one.was_picked_up, _place(one))):
            said = fingerprint(item.text)
            if said in seen or taken[item.group] >= self._room_in(item.group):
                continue
            seen.add(said)
            taken[item.group] += 1
            relevance = item.score if item.score and item.score >= RELEVANT else 0
            is_ordinary = item.group not in _FIRST_GROUPS
            ranked.append(((item.was_picked_up, is_ordinary, -relevance, taken[item.group]), item))
        return [item for _, item in sorted(ranked, key=lambda pair: pair[0])]

    def _room_in(self, group: Group) -> int:
        return 100 if self.full and group == Group.PINNED else self.per_group

    def _heading(self, group: Group) -> str:
        return f"## {group}" if self.full else f"[{group}]"

    def _entry(self, item: Item) -> str:
        text = wording.one_line(
            wording.statement(item.memory) if item.memory else item.text, self.item_chars
        )
        if self.full and item.memory:
            return f"{wording.BULLET} {text} {wording.footnote(item.memory, item.score)}"
        return f"{wording.BULLET} {text}{wording.caveats(item.memory) if item.memory else ''}"


def _place(item: Item) -> int:
    return list(Group).index(item.group)


LAYOUTS = {
    "summary": Layout(full=False, per_group=3, item_chars=300, default_tokens=1500),
    "full": Layout(full=True, per_group=10, item_chars=1200, default_tokens=6000),
}


def count_tokens(text: str) -> int:
    """Each agent has its own tokenizer, so this errs on the high side."""
    return max(len(_TOKEN.findall(text)), -(-len(text.encode()) * 2 // 7))
