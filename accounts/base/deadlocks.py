"""Postgres ends a deadlock by undoing one of the transactions. That one's work is run again."""

import logging
import random
import time
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

from django.db import OperationalError, connection
from psycopg.errors import DeadlockDetected, SerializationFailure

T = TypeVar("T")

TRIES = 4
LONGEST_PAUSE_SECONDS = 0.1

logger = logging.getLogger(__name__)


@dataclass
class Commits:
    """The database backend counts here the transactions that commit a write."""

    count: int = 0


watched: ContextVar[Commits | None] = ContextVar("watched_commits", default=None)


def retrying(work: Callable[[], T], *, repeatable: bool = False) -> T:
    """Work that has already committed a write is not run again, unless it is `repeatable`."""
    if connection.in_atomic_block:  # Only whoever began the transaction can begin it again.
        return work()
    commits = watched.get() or Commits()
    token = watched.set(commits)
    try:
        for _ in range(TRIES - 1):
            before = commits.count
            try:
                return work()
            except OperationalError as error:
                if not _was_undone(error) or not (repeatable or commits.count == before):
                    raise
            logger.warning("A deadlock undid a transaction, which is run again.")
            time.sleep(random.uniform(0, LONGEST_PAUSE_SECONDS))
        return work()
    finally:
        watched.reset(token)


def _was_undone(error: OperationalError) -> bool:
    return isinstance(error.__cause__, DeadlockDetected | SerializationFailure)
