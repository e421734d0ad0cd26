"""One team's year, through the real services and on a simulated clock.

Each week the team saves seven memories. Unknown to the service, a fifth of them stay useful, two
fifths are useful for six weeks on average and stale after that, and the rest never were. On two
days a week, an agent gets a briefing for a task and looks up three things that it needs.
"""

import random
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any
from uuid import UUID

import time_machine

from accounts.authentication import authenticate
from accounts.principal import Principal
from benchmarks import corpora
from benchmarks.service import Api
from ingest.workers import maintenance
from memory.briefing import BriefingRequest, brief
from memory.changes.feedback import Feedback, give_feedback
from memory.models import UnlinkedEngram
from memory.recall import RecallRequest, recall
from memory.writing import NewMemory, remember

WEEKS = 52
WRITES_A_WEEK = 7
SAYS_HELPFUL = 0.5
"""How often an agent says so when a lookup served what it needed."""
SAYS_WRONG = 0.2
"""How often it says so of a stale memory in its briefing."""


@dataclass(frozen=True)
class Arm:
    scheduled_tasks: bool
    feedback: bool


ARMS = {
    "No lifecycle": Arm(scheduled_tasks=False, feedback=False),
    "Lifecycle, no feedback": Arm(scheduled_tasks=True, feedback=False),
    "Lifecycle": Arm(scheduled_tasks=True, feedback=True),
}


class Team:
    def __init__(self, principal: Principal, arm: Arm, seed: int) -> None:
        self.principal, self.arm = principal, arm
        # Apart, so that every arm meets the same events whatever it is served.
        self.events, self.moods = random.Random(seed), random.Random(-seed)
        self.supply = [one for path in corpora.TEAMS for one in corpora.team(path).memories]
        self.events.shuffle(self.supply)
        self.memories: dict[UUID, dict[str, Any]] = {}
        self.useful_until: dict[UUID, float] = {}

    def write(self, week: int) -> None:
        for _ in range(WRITES_A_WEEK):
            memory = self.supply.pop()
            memory_id = remember(self.principal, NewMemory.parse(memory)).id
            self.memories[memory_id] = memory
            [weeks] = self.events.choices([WEEKS, self.events.expovariate(1 / 6), 0], [1, 2, 2])
            if weeks:
                self.useful_until[memory_id] = week + weeks
        UnlinkedEngram.objects.all().delete()  # The graph plays no part.

    def work(self, week: int) -> tuple[float, float]:
        """Returns the shares of useful and of stale memories in the day's briefing."""
        useful = [one for one, until in self.useful_until.items() if until > week]
        needed = self.events.sample(useful, min(3, len(useful)))
        task = f"Work on {self.memories[needed[0]]['entity']}" if needed else None
        briefed = brief(self.principal, BriefingRequest(task=task)).memory_ids
        stale = [one for one in briefed if self.useful_until.get(one, WEEKS) <= week]
        for memory_id in stale:
            self._say("wrong", memory_id, SAYS_WRONG)
        for memory_id in needed:
            query = " ".join(self.memories[memory_id]["text"].split()[:8])
            found = recall(self.principal, RecallRequest(query=query, limit=3)).results
            if memory_id in [one.id for one in found]:
                self._say("helpful", memory_id, SAYS_HELPFUL)
        return len(set(briefed) & set(useful)) / len(briefed), len(stale) / len(briefed)

    def _say(self, signal: str, memory_id: UUID, likelihood: float) -> None:
        if self.arm.feedback and self.moods.random() < likelihood:
            give_feedback(self.principal, memory_id, Feedback.parse({"signal": signal}))


def run(api: Api, arm: Arm, seed: int) -> list[tuple[float, float]]:
    """For each week, the shares of useful and of stale memories in its briefings."""
    team, weeks = Team(authenticate(f"Bearer {api.key}"), arm, seed), []
    with time_machine.travel(datetime.now(UTC)) as clock:
        for week in range(WEEKS):
            team.write(week)
            first = team.work(week)
            clock.shift(timedelta(days=3))
            second = team.work(week)
            clock.shift(timedelta(days=4))
            if arm.scheduled_tasks:
                maintenance.maintain(team.principal.team_id)
            weeks.append(((first[0] + second[0]) / 2, (first[1] + second[1]) / 2))
    return weeks
