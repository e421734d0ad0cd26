"""Prepared SQL for the few statements on every request, which the ORM would take longer to
build than Postgres takes to run. It shares Django's connection and transaction."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import Any, TypeVar

import psycopg
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import BooleanField, Choices, F, Field, Func, Model, Value
from psycopg.adapt import Dumper

from accounts.base import tracing

_FEW_ROWS = 5
_KEPT_CURSORS = 100
_INDENTATION = re.compile(r"\n\s+")

T = TypeVar("T")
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
    return _run(query, parameters, psycopg.Cursor.fetchall)


def execute(query: str, parameters: Parameters = ()) -> int:
    """Returns the number of rows that were affected."""
    return _run(query, parameters, lambda cursor: cursor.rowcount)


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


def _run(query: str, parameters: Parameters, read: Callable[[psycopg.Cursor[Any]], T]) -> T:
    database = connections[DEFAULT_DB_ALIAS]
    with tracing.stage("prepared_sql"), database.wrap_database_errors:
        database.validate_no_broken_transaction()
        if database.connection is None:
            database.ensure_connection()
        statement, cursor = _kept_cursor(database.connection, query)
        result = read(cursor.execute(statement, parameters, prepare=True, binary=True))
        if cursor.pgresult:
            cursor.pgresult.clear()
        return result


def _kept_cursor(open_: psycopg.Connection[Any], query: str) -> tuple[str, psycopg.Cursor[Any]]:
    """Given the very same string again, a cursor reuses what it found out about the types."""
    kept = vars(open_).setdefault("kept_cursors", {})
    if query not in kept:
        if len(kept) >= _KEPT_CURSORS:
            kept.clear()
        # psycopg parses a long statement anew each time, and most of its length is indentation.
        kept[query] = _INDENTATION.sub("\n", query), psycopg.Cursor(open_)
    return kept[query]
