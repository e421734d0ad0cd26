"""Postgres holds all pending work. Celery only wakes workers, so a lost message loses nothing."""

import logging
import threading
import time
from collections.abc import Iterator
from functools import cache

import redis
from celery import current_app
from django.conf import settings
from django.db import transaction
from kombu.exceptions import OperationalError

SLICE_SECONDS = 3
# With this many messages waiting no worker is asleep. More wake-ups would only stand in front of
# the scheduled tasks until those expired. A wake-up itself never expires, since the ones that were
# left out count on it.
ENOUGH_WAITING = 8

stopping = threading.Event()
"""Set when the worker is told to stop, so that each task ends after its present step."""

logger = logging.getLogger(__name__)


def wake(task_name: str) -> None:
    """Once the transaction commits. If Redis is down, the next scheduled sweep does the same."""

    def send() -> None:
        try:
            if _redis().llen(current_app.conf.task_default_queue) < ENOUGH_WAITING:
                current_app.send_task(task_name, retry=False)
        except (OperationalError, redis.RedisError):
            logger.warning("Redis is unreachable; %s waits for the next sweep.", task_name)

    transaction.on_commit(send, robust=True)


def time_slice() -> Iterator[None]:
    """Loop for a few seconds. A task then queues itself again, and lets others have a turn."""
    deadline = time.monotonic() + SLICE_SECONDS
    while time.monotonic() < deadline and not stopping.is_set():
        yield


def redis_answers() -> bool:
    try:
        return bool(_redis().ping())
    except redis.RedisError:
        return False


@cache
def _redis() -> redis.Redis:
    return redis.from_url(
        settings.REDIS_URL, socket_timeout=1, socket_connect_timeout=1, retry=None
    )
