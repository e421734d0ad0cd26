"""Prepared SQL for the few statements on every request, which the ORM would take longer to
build than Postgres takes to run. It shares Django's connection and transaction."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any

import psycopg
from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.models import BooleanField, Choices, F, Field, Func, Model, Value
from psycopg.adapt import Dumper

from accounts.base import tracing

_FEW_ROWS = 5

Parameters = Sequence[Any] | Mapping[str, Any]


class Binary(bytes):
    """A value in its Postgres binary form, for a `%b` placeholder whose type Postgres infers."""


class _BinaryDumper(Dumper):
    format = psycopg.pq.Format.BINARY

    def dump(self, obj: Binary) -> bytes:
        return obj


def register_adapters() -> None:
    psycopg.adapters.register_dumper(Binary, _BinaryDumper)


def fetch(query: str, parameters: Parameters = ()) -> list[Any]:
    with tracing.stage("prepared_sql"), connection.wrap_database_errors, _cursor() as cursor:
        return cursor.execute(query, parameters, prepare=True, binary=True).fetchall()


def execute(query: str, parameters: Parameters = ()) -> int:
    """Returns the number of rows that were affected."""
    with tracing.stage("prepared_sql"), connection.wrap_database_errors, _cursor() as cursor:
        return cursor.execute(query, parameters, prepare=True).rowcount


def insert(rows: Sequence[Model]) -> None:
    """`bulk_create` for rows with an automatic id, through a prepared statement if they are few."""
    if len(rows) > _FEW_ROWS:
        type(rows[0])._default_manager.bulk_create(rows, batch_size=1000)
        return
    database = connections[DEFAULT_DB_ALIAS]
    for row in rows:
        query, fields = _insert_statement(type(row))
        values = [field.get_db_prep_save(getattr(row, field.attname), database) for field in fields]
        [(row.pk,)] = fetch(query, values)
        row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS


@cache
def _insert_statement(model: type[Model]) -> tuple[str, list[Field]]:
    fields = [field for field in model._meta.concrete_fields if not field.primary_key]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    places = ", ".join("%s" for _ in fields)
    return f"INSERT INTO {model._meta.db_table} ({columns}) VALUES ({places}) RETURNING id", fields


def array(items: Iterable[float | Choices]) -> str:
    """An array literal of values that need no quoting. psycopg adapts a list far more slowly."""
    return "{" + ",".join(map(str, items)) + "}"


def among(field: str, ids: Iterable[int]) -> Func:
    """A filter like `field__in`, which takes long to build and to plan for thousands of ids."""
    return Func(
        F(field),
        Value(array(ids)),
        template="%(expressions)s::bigint[])",
        arg_joiner=" = ANY(",
        output_field=BooleanField(),
    )


def lock(*keys: int) -> None:
    """Hold advisory locks until the transaction ends, taken in an order that cannot deadlock."""
    execute(
        "SELECT pg_advisory_xact_lock(key) FROM unnest(%s::bigint[]) key", [array(sorted(keys))]
    )


def _cursor() -> psycopg.Cursor[Any]:
    database = connections[DEFAULT_DB_ALIAS]
    database.validate_no_broken_transaction()
    if database.connection is None:
        database.ensure_connection()
    return psycopg.Cursor(database.connection)
