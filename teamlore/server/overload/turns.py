"""Teams take turns at a process's threads."""

import asyncio
from collections import deque
from collections.abc import Hashable
from dataclasses import dataclass, field
from math import inf
from time import monotonic

# A team floods once it has kept a crowd of requests in hand for a while, or a throng at all.
CROWD = 3
CROWD_SECONDS = 1.0
THRONG = 20
# Others count as present for this long after their last request.
PRESENCE_SECONDS = 5.0
# Since its last turn: how long a flood gives way to others, and waits for its own slow request.
GIVE_WAY_SECONDS = 0.1
SLOW_SECONDS = 1.0


@dataclass
class _Lane:
    running: int = 0
    waiting: deque[asyncio.Future[None]] = field(default_factory=deque)
    floods_from: float = inf
    served_at: float = -inf

    @property
    def in_hand(self) -> int:
        return self.running + len(self.waiting)


class Turns:
    """No team gets every thread, and one that floods gets a single one while others are present.

    Threads share one interpreter, so leaving some free is not enough: each that is busy slows
    all the others.
    """

    def __init__(self, threads: int) -> None:
        self.free = self._threads = threads
        self._most_for_one = max(threads * 3 // 4, 1)
        self._lanes: dict[Hashable, _Lane] = {}
        self._latest_team: Hashable = None
        self._latest_at = self._another_at = -inf

    async def take(self, team: Hashable, patience: float | None = None) -> None:
        """Raises TimeoutError if no turn comes within `patience` seconds."""
        turn = asyncio.get_running_loop().create_future()
        lane = self._arrive(team, turn)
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

    def _arrive(self, team: Hashable, turn: asyncio.Future[None]) -> _Lane:
        now = monotonic()
        if team != self._latest_team:
            self._latest_team, self._another_at = team, self._latest_at
        self._latest_at = now
        lane = self._lanes.get(team) or self._lanes.setdefault(team, _Lane())
        lane.waiting.append(turn)
        if lane.in_hand >= CROWD:
            grace = CROWD_SECONDS if lane.in_hand < THRONG else 0
            lane.floods_from = min(lane.floods_from, now + grace)
        return lane

    def _tidy(self, team: Hashable, lane: _Lane) -> None:
        if lane.in_hand <= 1:
            lane.floods_from = inf
        if not lane.in_hand:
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
        floods = now >= lane.floods_from and now - others_at < PRESENCE_SECONDS
        waited = now - lane.served_at
        if not floods or (lane.running and waited > SLOW_SECONDS):
            return self._most_for_one
        if team is None:  # Strangers, which after a restart is every team until it has been served.
            return min(2, self._most_for_one)
        others_run = self._threads - self.free > lane.running
        return 0 if others_run and waited < GIVE_WAY_SECONDS else 1
