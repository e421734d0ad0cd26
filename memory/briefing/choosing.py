"""Share a budget out among the parts of a briefing."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from uuid import UUID

from memory.briefing.items import NEWS, PLACE, Group, Item
from memory.briefing.layout import Budget, Writer

STANDING_SHARE = 0.3
MORE_STANDING_SHARE = 0.15
"""What guesses at standing rules may take besides, if the task leaves it."""
NEWS_SHARE = 0.06
"""Guesses never take this, so open items and fresh lessons have room and push nothing out."""
INDEX_SHARE = 0.11

_LEADING = (Group.PINNED, Group.CONTINUING, Group.LEFT_OPEN)
# Of two items that are as likely to be needed, the shorter leaves room for a third.
_THRIFT = {Group.STANDING: 0.3, Group.FITTING: 0.6}


class Choice:
    def __init__(self, writer: Writer, budget: Budget) -> None:
        self.left = budget.most
        self.items: list[Item] = []
        self.repeats: set[UUID] = set()
        """Memories that say what a chosen one says."""
        self.entry = cache(writer.entry)
        self._layout, self._budget = writer.layout, budget
        self._in_group: Counter[Group] = Counter()
        self._said: dict[str, list[Item]] = defaultdict(list)

    def fill(self, items: Sequence[Item], index_size: int) -> None:
        """What a worker picked up comes last, so that it changes nothing for the rest."""
        vouched = [item for item in items if not item.was_picked_up]
        picked_up = [item for item in items if item.was_picked_up]
        standing, fitting = (self._by_value(vouched, group) for group in _THRIFT)
        self._take(_leading(vouched))
        room = self.left
        index = min(index_size, int(room * INDEX_SHARE))
        news = int(room * NEWS_SHARE)
        self.left -= index
        self._take(standing, int(room * STANDING_SHARE))
        self._take(fitting, self.left - news)
        self._take(item for item in [*fitting, *standing] if not item.is_guess)
        self._take(standing, min(int(room * MORE_STANDING_SHARE), self.left - news))
        self._take(_in_turns(vouched))
        self._take(_leading(picked_up))
        self._take(item for item in self._by_value(picked_up, Group.FITTING) if not item.is_guess)
        self._take(_in_turns(picked_up))
        self.left += index

    def _by_value(self, items: Sequence[Item], group: Group) -> list[Item]:
        def value(item: Item) -> float:
            if group == Group.STANDING and not item.is_guess:
                return 1  # Ahead of every guess, and in their own order.
            return item.worth / min(len(item.text) + 30, self._layout.item_chars) ** _THRIFT[group]

        return sorted((item for item in items if item.group == group), key=value, reverse=True)

    def _take(self, items: Iterable[Item], room: int | None = None) -> None:
        floor = 0 if room is None else max(self.left - room, 0)
        for item in items:
            is_full = item.group in NEWS and self._in_group[item.group] >= self._layout.per_group
            if is_full or self._is_said(item):
                continue
            label = "" if self._in_group[item.group] else f"\n{self._layout.label(item.group)}"
            cost = self._budget.measure(f"{label} {self.entry(item)}")
            if self.left - cost >= floor:
                self.left -= cost
                self.items.append(item)
                self._in_group[item.group] += 1
                self._said[_gist(item)].append(item)

    def _is_said(self, item: Item) -> bool:
        is_said = any(_have_one_subject(item, other) for other in self._said[_gist(item)])
        if is_said and item.memory:
            self.repeats.add(item.memory.id)
        return is_said


def _leading(items: Sequence[Item]) -> list[Item]:
    return [item for group in _LEADING for item in items if item.group == group]


def _in_turns(items: Sequence[Item]) -> list[Item]:
    """Every group gets its best item before any gets a second, and open tasks go first."""
    turns: Counter[Group] = Counter()
    order = {}
    for item in items:
        if item.group in NEWS:
            turns[item.group] += 1
            can_wait = item.group not in (Group.TASKS, Group.CHANGES)
            order[item] = (turns[item.group], can_wait, PLACE[item.group])
    return sorted(order, key=order.__getitem__)


def _gist(item: Item) -> str:
    return " ".join(item.text.casefold().split()).rstrip(".")


def _have_one_subject(item: Item, other: Item) -> bool:
    if not (item.memory and other.memory):
        return True
    subjects = [(one.heading, one.entity, one.paths) for one in (item.memory, other.memory)]
    return all(
        not mine or not theirs or mine == theirs for mine, theirs in zip(*subjects, strict=True)
    )
