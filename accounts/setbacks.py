"""In a background loop, a bad row, team or stage costs only itself.

What fails rests for a growing while. After a few tries it is set aside, which raises an alert, and
is then tried seldom. A loop gives each team's turn to `take_turns` or `attempt`, and within a
turn its rows to `Rows`.
"""

import logging
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from datetime import timedelta
from typing import Any, TypeVar

from django.db import connection, transaction
from django.utils import timezone

from accounts.base import background, deadlines, deadlocks
from accounts.models import Setback

T = TypeVar("T")

MAX_TRIES = 5
ROW_SET_ASIDE_FOR = timedelta(days=1)
TURN_SET_ASIDE_FOR = timedelta(minutes=30)  # Sooner, since all of a team's rows wait with it.
# Every loop comes round within an hour, so what is not tried again by then no longer exists.
STALE_AFTER = timedelta(hours=3)
WHOLE = 0

logger = logging.getLogger(__name__)


class Rows:
    """The rows that one loop works on for one team, by their ids.

    The work must do no harm when it is run again. Inside a transaction it gets a savepoint.
    """

    def __init__(self, loop: str, team_id: int | None) -> None:
        self._loop, self._team_id = loop, team_id
        self._stored = Setback.objects.filter(loop=loop, team=team_id)
        self._retry_at = dict(self._stored.values_list("item", "retry_at"))

    @property
    def resting(self) -> set[int]:
        """Leave these out of the query that fills a batch, or they would fill every one."""
        now = timezone.now()
        return {item for item, retry_at in self._retry_at.items() if retry_at > now}

    def each(self, ids: Iterable[int], work: Callable[[Sequence[int]], T]) -> list[T]:
        """All in one call if that succeeds, and otherwise by halves, down to the rows at fault."""
        resting = self.resting
        return self._by_halves([one for one in ids if one not in resting], work)

    def _by_halves(self, ids: list[int], work: Callable[[Sequence[int]], T]) -> list[T]:
        if not ids:
            return []
        try:
            with transaction.atomic() if connection.in_atomic_block else nullcontext():
                result = deadlocks.retrying(lambda: work(ids), repeatable=True)
        except Exception as error:
            # No row is to blame for these, and a lock would be waited for once for each half.
            if deadlines.is_outage(error) or (deadlines.is_contention(error) and ids != [WHOLE]):
                raise
            if len(ids) == 1:
                self._note_failure(ids[0], error)
                return []
        else:
            if mended := [one for one in ids if self._retry_at.pop(one, None)]:
                self._stored.filter(item__in=mended).delete()
            return [result]
        half = len(ids) // 2
        return [*self._by_halves(ids[:half], work), *self._by_halves(ids[half:], work)]

    def _note_failure(self, item: int, error: Exception) -> None:
        tries = 1 + sum(self._stored.filter(item=item).values_list("tries", flat=True))
        place = (self._loop, self._team_id, item)
        logger.error("%s failed for team %s, item %s, on try %s.", *place, tries, exc_info=error)
        self._retry_at[item] = record(*place, tries, type(error).__name__).retry_at


def attempt(loop: str, team_id: int | None, work: Callable[[], T]) -> T | None:
    """One team's turn, or with no team the service's. None if it failed, or is resting."""
    return next(iter(Rows(loop, team_id).each([WHOLE], lambda _: work())), None)


def take_turns(loop: str, team_ids: Iterable[int], advance: Callable[[int], bool]) -> None:
    """For one slice of time. `advance` works a little, and returns whether there was work."""
    waiting = deque(team_ids)
    for _ in background.time_slice():
        if not waiting:
            return
        if attempt(loop, waiting[0], lambda: advance(waiting[0])):
            waiting.rotate(-1)
        else:
            waiting.popleft()


def record(loop: str, team_id: int | None, item: int, tries: int, cause: str) -> Setback:
    """A loop that counts its own tries, as jobs do, calls this to show what it gave up on."""
    longest = TURN_SET_ASIDE_FOR if item == WHOLE else ROW_SET_ASIDE_FOR
    rest = timedelta(seconds=4**tries) if tries < MAX_TRIES else longest
    latest = {"tries": tries, "cause": cause[:100], "retry_at": timezone.now() + rest}
    which: dict[str, Any] = {"loop": loop, "team_id": team_id, "item": item}
    return Setback.objects.update_or_create(latest, **which)[0]


def clear(loop: str, team_id: int, item: int) -> None:
    Setback.objects.filter(loop=loop, team_id=team_id, item=item).delete()


def retry_all() -> int:
    return Setback.objects.update(retry_at=timezone.now())


def prune() -> None:
    Setback.objects.filter(retry_at__lt=timezone.now() - STALE_AFTER).delete()
