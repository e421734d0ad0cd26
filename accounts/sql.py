"""Prepared SQL for the few statements on every request, which the ORM would take longer to
build than Postgres takes to run. It shares Django's connection and transaction."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import psycopg
from django.db import connection
from django.db.models import Choices
from psycopg.adapt import Dumper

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
    with connection.wrap_database_errors, _cursor() as cursor:
        return cursor.execute(query, parameters, prepare=True, binary=True).fetchall()


def execute(query: str, parameters: Parameters = ()) -> int:
    """Returns the number of rows that were affected."""
    with connection.wrap_database_errors, _cursor() as cursor:
        return cursor.execute(query, parameters, prepare=True).rowcount


def array(items: Iterable[float | Choices]) -> str:
    """An array literal of values that need no quoting. psycopg adapts a list far more slowly."""
    return "{" + ",".join(map(str, items)) + "}"


def lock(*keys: int) -> None:
    """Hold advisory locks until the transaction ends, taken in an order that cannot deadlock."""
    execute(
        "SELECT pg_advisory_xact_lock(key) FROM unnest(%s::bigint[]) key", [array(sorted(keys))]
    )


def _cursor() -> psycopg.Cursor[Any]:
    connection.validate_no_broken_transaction()
    connection.ensure_connection()
    return psycopg.Cursor(connection.connection)
