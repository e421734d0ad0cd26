"""Teams take turns at a process's threads."""

import asyncio
from collections import deque
from collections.abc import Hashable
from dataclasses import dataclass, field
from math import inf
from time import monotonic

# A team floods once it has wanted several threads, without a let-up, for this long.
CROWD = 3
FLOOD_SECONDS = 1.0
# Others count as present for this long after their last request.
PRESENCE_SECONDS = 5.0
SLOW_SECONDS = 1.0


@dataclass
class _Lane:
    running: int = 0
    waiting: deque[asyncio.Future[None]] = field(default_factory=deque)
    crowded_since: float = inf
    served_at: float = -inf


class Turns:
    """No team gets every thread, and one that floods gets a single one while others are present.

    Threads share one interpreter, so leaving some free is not enough: each that is busy slows
    all the others.
    """

    def __init__(self, threads: int) -> None:
        self.free = threads
        self._most_for_one = max(threads * 3 // 4, 1)
        self._lanes: dict[Hashable, _Lane] = {}
        self._latest_team: Hashable = None
        self._latest_at = self._another_at = -inf

    async def take(self, team: Hashable, patience: float | None = None) -> None:
        """Raises TimeoutError if no turn comes within `patience` seconds."""
        lane = self._arrive(team)
        turn = asyncio.get_running_loop().create_future()
        lane.waiting.append(turn)
        self._hand_out()
        if turn.done():
            return
        try:
            async with asyncio.timeout(patience):
                await asyncio.shield(turn)
        except BaseException:
            if turn.done():
                self.give_back(team)
            else:
                lane.waiting.remove(turn)
                self._tidy(team, lane)
            raise

    def give_back(self, team: Hashable) -> None:
        lane = self._lanes[team]
        lane.running -= 1
        self.free += 1
        self._tidy(team, lane)
        self._hand_out()

    def _arrive(self, team: Hashable) -> _Lane:
        now = monotonic()
        if team != self._latest_team:
            self._latest_team, self._another_at = team, self._latest_at
        self._latest_at = now
        lane = self._lanes.get(team) or self._lanes.setdefault(team, _Lane())
        if lane.running + len(lane.waiting) + 1 >= CROWD:
            lane.crowded_since = min(lane.crowded_since, now)
        return lane

    def _tidy(self, team: Hashable, lane: _Lane) -> None:
        wanted = lane.running + len(lane.waiting)
        if wanted <= 1:
            lane.crowded_since = inf
        if not wanted:
            del self._lanes[team]

    def _hand_out(self) -> None:
        """Lanes stand in the order of their turns, and one that is served goes to the back."""
        now = monotonic()
        while self.free:
            for team, lane in self._lanes.items():
                if lane.waiting and lane.running < self._allowance(team, lane, now):
                    break
            else:
                return
            self._lanes[team] = self._lanes.pop(team)
            self.free -= 1
            lane.running += 1
            lane.served_at = now
            lane.waiting.popleft().set_result(None)

    def _allowance(self, team: Hashable, lane: _Lane, now: float) -> int:
        others_at = self._another_at if team == self._latest_team else self._latest_at
        floods = now - lane.crowded_since > FLOOD_SECONDS and now - others_at < PRESENCE_SECONDS
        stuck_behind_a_slow_one = now - lane.served_at > SLOW_SECONDS
        return 1 if floods and not stuck_behind_a_slow_one else self._most_for_one
