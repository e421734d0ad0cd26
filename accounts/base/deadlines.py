"""How long Postgres may take, and what it means when it gives up."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from django.conf import settings
from django.db import InterfaceError, OperationalError
from psycopg import errors

from accounts.base.errors import Unavailable

DATABASE_ERRORS = (OperationalError, InterfaceError)
DATABASE_AWAY = "The database is not answering; try again shortly."
IN_USE = "Another change to the same data is under way; try again shortly."
TOO_SLOW = "This took longer than the service allows; try again later, or ask for less at once."
LONG_WORK_SECONDS = 24 * 3600

_CONTENTION = (errors.DeadlockDetected, errors.SerializationFailure, errors.LockNotAvailable)
# The classes of SQLSTATE for the connection, for resources, and for the server's own state.
_OF_THE_SERVER = ("08", "53", "57P", "58")

is_long_work: ContextVar[bool] = ContextVar("is_long_work", default=False)


@contextmanager
def long_work() -> Iterator[None]:
    """For migrations and index builds, whose time grows with the whole database."""
    token = is_long_work.set(True)
    try:
        yield
    finally:
        is_long_work.reset(token)


def statement_seconds() -> float:
    return LONG_WORK_SECONDS if is_long_work.get() else settings.STATEMENT_TIMEOUT


def in_milliseconds() -> list[str]:
    """For a statement, for a lock, and for a transaction whose process has gone quiet."""
    limits = (statement_seconds(), settings.LOCK_TIMEOUT, 2 * statement_seconds())
    return [str(round(1000 * seconds)) for seconds in limits]


def is_contention(error: BaseException) -> bool:
    return isinstance(error.__cause__, _CONTENTION)


def is_outage(error: BaseException) -> bool:
    """Whether the database failed, and not the statement that was sent to it."""
    sqlstate = getattr(error.__cause__, "sqlstate", None)
    return isinstance(error, DATABASE_ERRORS) and (
        sqlstate is None or sqlstate.startswith(_OF_THE_SERVER)
    )


def refusal_for(error: BaseException) -> Unavailable:
    """What every door tells its caller about one of `DATABASE_ERRORS`."""
    if is_contention(error):
        return Unavailable(IN_USE)
    if isinstance(error.__cause__, errors.QueryCanceled):
        return Unavailable(TOO_SLOW)
    return Unavailable(DATABASE_AWAY)
