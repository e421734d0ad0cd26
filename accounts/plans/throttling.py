"""Rate limits and request counts, in Redis so that all replicas share them.

Without Redis requests go through, neither limited nor counted.
"""

import logging
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from functools import cache
from uuid import UUID

import redis
from django.conf import settings
from django.utils import timezone

from accounts.base.errors import RateLimited
from accounts.models import Usage
from accounts.plans import usage
from accounts.principal import Principal

PATIENCE_SECONDS = 0.25
TALLY_SECONDS = 0.5
REST_SECONDS = 3
"""After Redis has failed, so that every request does not wait for it in turn."""

_REQUESTS = "teamlore:requests:"
_retry_at = 0.0
_tally: Counter[tuple[int, str]] = Counter()
_tallying, _sending = threading.Lock(), threading.Lock()

logger = logging.getLogger(__name__)


def count_request(principal: Principal) -> None:
    """Meter the request, unless it is past the plan's limit."""
    if principal.requests_a_minute is not None:
        limit(f"team:{principal.team_id}", principal.requests_a_minute, "The team's plan allows")
    with _tallying:
        if not _tally:
            threading.Timer(TALLY_SECONDS, send_tally).start()  # A process waits for it to end.
        _tally[principal.team_id, f"{principal.key_id or ''} {usage.today()}"] += 1


def send_tally() -> None:
    """Hand Redis the requests that this process has counted since the last time."""
    with _sending, _redis_if_there() as client:
        with _tallying:
            counted = dict(_tally)
            _tally.clear()
        if client and counted:
            together = client.pipeline(transaction=False)
            for (team_id, reading), count in counted.items():
                together.hincrby(f"{_REQUESTS}{team_id}", reading, count)
            together.execute()


def limit(name: str, a_minute: int, opening: str = "One address may make") -> None:
    minute, second = divmod(int(timezone.now().timestamp()), 60)
    counter, count = f"teamlore:rate:{name}:{minute}", 0
    with _redis_if_there() as client:
        if client:
            both = client.pipeline(transaction=False)
            both.incr(counter)
            both.expire(counter, 120)
            count, _ = both.execute()
    if count > a_minute:
        raise RateLimited(
            f"{opening} {a_minute:,} requests a minute; try again in {60 - second} seconds.",
            retry_after=60 - second,
        )


def counted_teams() -> set[int]:
    """Those with requests that are not yet in Postgres."""
    send_tally()
    with _redis_if_there() as client:
        if client:
            names = client.scan_iter(f"{_REQUESTS}*", count=1000)
            return {int(name.removeprefix(_REQUESTS)) for name in names}
    return set()


def store_counts(team_id: int) -> None:
    """Move a team's counts of requests to Postgres, or back to Redis if that fails."""
    send_tally()
    name, counts = f"{_REQUESTS}{team_id}", {}
    with _redis_if_there() as client:
        if client:
            at_once = client.pipeline()
            at_once.hgetall(name)
            at_once.delete(name)
            counts, _ = at_once.execute()
    try:
        for reading, count in list(counts.items()):
            key_id, day = reading.split(" ")
            key = UUID(key_id) if key_id else None
            usage.add_reading(
                team_id, key, date.fromisoformat(day), Usage.Meter.REQUESTS, int(count)
            )
            del counts[reading]
    finally:
        with _redis_if_there() as client:
            for reading, count in counts.items():
                if client:
                    client.hincrby(name, reading, int(count))


@contextmanager
def _redis_if_there() -> Iterator[redis.Redis | None]:
    global _retry_at
    try:
        yield _client(settings.REDIS_URL) if time.monotonic() >= _retry_at else None
    except redis.RedisError:
        _retry_at = time.monotonic() + REST_SECONDS
        logger.warning("Redis is unreachable, so requests are neither limited nor counted.")


@cache
def _client(url: str) -> redis.Redis:
    patience = {"socket_timeout": PATIENCE_SECONDS, "socket_connect_timeout": PATIENCE_SECONDS}
    return redis.from_url(url, retry=None, decode_responses=True, **patience)
