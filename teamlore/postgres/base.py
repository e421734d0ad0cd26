import select
from typing import Any, Self

import psycopg
from django.conf import settings
from django.db.backends.postgresql import base, schema
from psycopg_pool import ConnectionPool

MIGRATION_LOCK_TIMEOUT = "2s"


class SchemaEditor(schema.DatabaseSchemaEditor):
    def __enter__(self) -> Self:
        """While a migration waits for a table, every request for that table waits behind it."""
        super().__enter__()
        if self.atomic_migration:
            self.execute(f"SET LOCAL lock_timeout = '{MIGRATION_LOCK_TIMEOUT}'")
        return self


class DatabaseWrapper(base.DatabaseWrapper):
    SchemaEditorClass = SchemaEditor
    _prepares: bool | None = None

    def get_new_connection(self, conn_params: dict[str, Any]) -> psycopg.Connection:
        connection = super().get_new_connection(conn_params)
        if (pool := self.pool) and _has_news(connection):
            try:
                ConnectionPool.check_connection(connection)
            except psycopg.OperationalError:
                # After a restart all are dead. The pool's own check would find that out one
                # connection at a time, with pauses that add up to a request's whole time-out.
                pool.putconn(connection)
                pool.drain()
                connection = super().get_new_connection(conn_params)
        return connection

    def init_connection_state(self) -> None:
        if self._prepares is None:
            choice = settings.PREPARED_STATEMENTS
            self._prepares = _is_direct(self.connection) if choice == "auto" else choice == "on"
        if not self._prepares:
            self.connection.prepare_threshold = None
        super().init_connection_state()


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
