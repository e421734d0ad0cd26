"""What a briefing is made of, in the order that it is read."""

import datetime
import enum
from dataclasses import dataclass

from memory.kinds import Kind
from memory.reading.records import Memory


class Group(enum.StrEnum):
    CONTINUING = "Continuing"
    LEFT_OPEN = "Left open"
    PINNED = "Pinned rules"
    STANDING = "Standing rules"
    FITTING = "For this task"
    DECISIONS = "Decisions"
    ISSUES = "Known issues"
    PREFERENCES = "Preferences and conventions"
    WORKFLOWS = "Workflows"
    FACTS = "Facts and terms"
    TASKS = "Open tasks"
    CHANGES = "Changed rules"
    ACTIVITY = "Recent activity"
    CONCEPTS = "Recent concepts"
    SECTIONS = "More, by recall with heading"
    LEFT_OUT = "Left out"


PLACE = {group: place for place, group in enumerate(Group)}
GROUP_OF_KIND = {
    Kind.DECISION: Group.DECISIONS,
    Kind.GOTCHA: Group.ISSUES,
    Kind.CORRECTION: Group.ISSUES,
    Kind.PREFERENCE: Group.PREFERENCES,
    Kind.CONVENTION: Group.PREFERENCES,
    Kind.PROCEDURE: Group.WORKFLOWS,
    Kind.FACT: Group.FACTS,
    Kind.TERMINOLOGY: Group.FACTS,
    Kind.TASK: Group.TASKS,
    Kind.EPISODE: Group.ACTIVITY,
}
NEWS = frozenset({*GROUP_OF_KIND.values(), Group.CHANGES, Group.CONCEPTS})
"""The groups of the third part, which hold a few items each."""


@dataclass(frozen=True, eq=False)
class Item:
    group: Group
    text: str
    why: str
    """For a person who wonders why it is there."""
    memory: Memory | None = None
    date: datetime.date | None = None
    worth: float = 1
    """How likely it is to be needed."""
    is_guess: bool = False
    """Nobody said that it belongs here, and it is not clearly relevant."""

    @property
    def was_picked_up(self) -> bool:
        """Whether a worker found it unattended, as it does all that is not a memory."""
        return self.memory is None or self.memory.is_unconfirmed
