"""Tell a database that hangs from one that is busy.

A frozen server keeps its sockets open and enforces no time-out, so only its clients can notice.
Whoever has waited for a second has it asked, on a new connection, whether it still answers.
"""

import threading
import time
from collections.abc import Generator
from functools import partial
from math import inf
from typing import Any, Self, TypeVar

import psycopg
from django.db import connection

from accounts.base import deadlines
from teamlore.postgres import primary

T = TypeVar("T")

QUIET_SECONDS = 1.0
HUNG_SECONDS = 5
"""With no answer to that question for this long, everything that waits for the server fails."""
GRACE_SECONDS = 5
"""Past a statement's limit, so that the server's own time-out comes first where one is set."""


class Pulse:
    """One for each process, so that however many threads wait, one question is open at a time."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._asked_at, self._answered_at = inf, -inf

    @property
    def has_stopped(self) -> bool:
        return time.monotonic() - self._asked_at > HUNG_SECONDS

    def take(self) -> None:
        with self._lock:
            now = time.monotonic()
            if self._asked_at == inf and now - self._answered_at > QUIET_SECONDS:
                self._asked_at = now
                parameters = connection.get_connection_params()
                threading.Thread(target=self._ask, args=[parameters], daemon=True).start()

    def _ask(self, parameters: dict[str, Any]) -> None:
        try:
            while _is_silent(parameters):
                pass
        finally:
            self._answered_at, self._asked_at = time.monotonic(), inf


pulse = Pulse()


class Silence(psycopg.OperationalError):
    pass


class Connection(psycopg.Connection[Any]):
    """Waits for an answer only until the statement's deadline, and while the server has a pulse."""

    _address: primary.Address | None = None

    @classmethod
    def connect(cls, conninfo: str = "", **parameters: Any) -> Self:
        made, address = primary.find(partial(super().connect, conninfo), parameters)
        made._address = address
        return made

    @property
    def is_left_behind(self) -> bool:
        """Another server has become the primary."""
        return self._address not in (None, primary.known)

    def wait(self, gen: Generator[Any, Any, T], *args: Any, **kwargs: Any) -> T:
        try:
            return super().wait(self._watched(gen), *args, **kwargs)
        except Silence:
            self.pgconn.finish()  # Which also undoes the transaction, once the server wakes.
            raise

    def has_waited_enough(self, seconds: float) -> bool:
        if self.is_left_behind or seconds > deadlines.statement_seconds() + GRACE_SECONDS:
            return True
        if deadlines.is_long_work.get():  # Hours of work are not given up for one slow moment.
            return False
        pulse.take()
        return pulse.has_stopped

    def _watched(self, steps: Generator[Any, Any, T]) -> Generator[Any, Any, T]:
        """psycopg resumes this ten times a second, with nothing ready if the socket is quiet."""
        started = time.monotonic()
        try:
            wanted = next(steps)
            while True:
                ready = yield wanted
                waited = 0 if ready else time.monotonic() - started
                if waited > QUIET_SECONDS and self.has_waited_enough(waited):
                    raise Silence("The server has stopped answering.")
                wanted = steps.send(ready)
        except StopIteration as end:
            return end.value


class _Question(Connection):
    def has_waited_enough(self, seconds: float) -> bool:
        return seconds > HUNG_SECONDS


def _is_silent(parameters: dict[str, Any]) -> bool:
    """A pooler accepts a connection by itself, so a statement is sent too."""
    parameters = {**parameters, "connect_timeout": HUNG_SECONDS}
    try:
        with _Question.connect(**parameters, autocommit=True) as asking:
            asking.execute("SELECT 1", prepare=False)
    except psycopg.OperationalError as error:  # A refusal, as of too many clients, is an answer.
        return isinstance(error, Silence | psycopg.errors.ConnectionTimeout)
    return False
