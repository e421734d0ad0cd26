"""What a briefing is made of, in the order that it is read."""

import enum
from dataclasses import dataclass

from memory.kinds import Kind
from memory.reading.records import Memory


class Group(enum.StrEnum):
    CONTINUING = "Continuing"
    LEFT_OPEN = "Left open"
    PINNED = "Pinned rules"
    DECISIONS = "Decisions"
    ISSUES = "Known issues"
    PREFERENCES = "Preferences and conventions"
    WORKFLOWS = "Workflows"
    FACTS = "Facts and terms"
    TASKS = "Open tasks"
    ACTIVITY = "Recent activity"
    CONCEPTS = "Recent concepts"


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


@dataclass(frozen=True)
class Item:
    group: Group
    text: str
    memory: Memory | None = None
    score: float | None = None

    @property
    def is_disputed(self) -> bool:
        return self.memory is not None and self.memory.is_withheld

    @property
    def was_picked_up(self) -> bool:
        """Whether a worker found it unattended, as it does all that is not a memory."""
        return self.memory is None or self.memory.is_unconfirmed
