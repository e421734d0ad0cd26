"""Migrate beside running requests, without failing one."""

import re
from collections.abc import Iterator
from contextvars import ContextVar
from typing import Any, Self

from django.core.management.commands import migrate
from django.db.backends.postgresql import schema
from django.db.migrations import Migration
from django.db.migrations.operations.base import Operation

from accounts.base import deadlines

LOCK_TIMEOUT = "2s"
# Under Postgres's deadlock_timeout of a second, after which a waiting request would be the victim.
ALL_LOCKS_WITHIN = "700ms"

under_way: ContextVar[Migration | None] = ContextVar("migration", default=None)


class Migrate(migrate.Command):
    def migration_progress_callback(
        self, action: str, migration: Migration | None = None, fake: bool = False
    ) -> None:
        under_way.set(migration if action == "apply_start" else None)


class SchemaEditor(schema.DatabaseSchemaEditor):
    def __enter__(self) -> Self:
        """While a migration waits for a table, every request for that table waits behind it."""
        super().__enter__()
        self._long_work = deadlines.is_long_work.set(True)
        try:
            if self.atomic_migration:
                self.execute(f"SET LOCAL lock_timeout = '{LOCK_TIMEOUT}'")
                self._lock_all_at_once()
        except BaseException as error:
            self.__exit__(type(error), error, error.__traceback__)
            raise
        return self

    def __exit__(self, *error: Any) -> None:
        try:
            super().__exit__(*error)
        finally:
            deadlines.is_long_work.reset(self._long_work)

    def _lock_all_at_once(self) -> None:
        """Had it one table and then waited for the next, it could deadlock with a request."""
        if (migration := under_way.get()) is None:
            return
        named = {one for step in migration.operations for one in _tables(step, migration.app_label)}
        if tables := sorted(named.intersection(self.connection.introspection.table_names())):
            self.execute(f"SET LOCAL statement_timeout = '{ALL_LOCKS_WITHIN}'")
            self.execute(f"LOCK TABLE {', '.join(tables)}")
            self.execute("SET LOCAL statement_timeout TO DEFAULT")


def _tables(operation: Operation, app: str) -> Iterator[str]:
    """Those that it changes, that its foreign keys lead to, and that its SQL names."""
    given = vars(operation)
    for inner in given.get("database_operations", ()):
        yield from _tables(inner, app)
    if "model_name" in given:
        yield f"{app}_{given['model_name'].lower()}"
    for _, field in [*given.get("fields", ()), ("", given.get("field"))]:
        if field and field.remote_field:
            yield field.remote_field.model.lower().replace(".", "_")
    yield from re.findall(r"\w+", str(given.get("sql", "")))
