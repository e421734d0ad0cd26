import select
import time
from typing import Any

import psycopg
from django.conf import settings
from django.db.backends.postgresql import base
from psycopg.pq import TransactionStatus
from psycopg_pool import ConnectionPool, PoolTimeout

from accounts.base import deadlocks
from teamlore.postgres import patience
from teamlore.postgres.migrating import SchemaEditor

CONNECTION_SECONDS = 6.5
DRAINS = 3
"""A connection that was being made during a drain may still lead to the former primary."""

_COMMIT = "SELECT pg_current_xact_id_if_assigned() IS NOT NULL; COMMIT"


class DatabaseWrapper(base.DatabaseWrapper):
    SchemaEditorClass = SchemaEditor
    _prepares: bool | None = None

    def __init__(self, settings_dict: dict[str, Any], *args: Any) -> None:
        if pool := settings_dict["OPTIONS"].get("pool"):
            pool.update(connection_class=patience.Connection, timeout=patience.QUIET_SECONDS)
        super().__init__(settings_dict, *args)

    def get_new_connection(self, conn_params: dict[str, Any]) -> psycopg.Connection:
        connection = self._wait_for_connection(conn_params)
        for _ in range(DRAINS):
            if not (pool := self.pool) or _is_alive(connection):
                break
            # After a restart or a failover all are dead. The pool's own check would find that out
            # one connection at a time, with pauses that add up to a request's whole time-out.
            pool.putconn(connection)
            pool.drain()
            connection = self._wait_for_connection(conn_params)
        return connection

    def init_connection_state(self) -> None:
        if self._prepares is None:
            choice = settings.PREPARED_STATEMENTS
            self._prepares = _is_direct(self.connection) if choice == "auto" else choice == "on"
        if not self._prepares:
            self.connection.prepare_threshold = None
        super().init_connection_state()

    def _wait_for_connection(self, conn_params: dict[str, Any]) -> psycopg.Connection:
        """While the server hangs this fails at once, so that no queue of requests waits in turn."""
        deadline = time.monotonic() + CONNECTION_SECONDS
        while not patience.pulse.has_stopped and time.monotonic() < deadline:
            try:
                return super().get_new_connection(conn_params)
            except PoolTimeout:
                patience.pulse.take()
        raise patience.Silence("The server gave no connection in time.")

    def _commit(self) -> None:
        """In the same round trip, learn whether running the work again would repeat a write."""
        commits = deadlocks.watched.get()
        if commits and self.connection.pgconn.transaction_status == TransactionStatus.INTRANS:
            with self.wrap_database_errors:
                cursor = self.connection.execute(_COMMIT, prepare=False)
            commits.count += cursor.fetchone()[0]
        else:
            super()._commit()  # type: ignore[misc]


def _is_alive(connection: psycopg.Connection) -> bool:
    if isinstance(connection, patience.Connection) and connection.is_left_behind:
        return False
    try:
        if _has_news(connection):
            ConnectionPool.check_connection(connection)
    except psycopg.OperationalError:
        return False
    return True


def _has_news(connection: psycopg.Connection) -> bool:
    """An idle connection has something to read once its server has gone. Looking costs no trip."""
    socket = select.poll()
    socket.register(connection.fileno(), select.POLLIN)
    return bool(socket.poll(0))


def _is_direct(connection: psycopg.Connection) -> bool:
    """A pooler such as PgBouncer greets a client with a process id of its own making.

    Behind one, a statement may be prepared on one server connection and run on another.
    """
    row = connection.execute("SELECT pg_backend_pid()", prepare=False).fetchone()
    return row == (connection.info.backend_pid,)
