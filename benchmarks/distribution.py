"""What stands between the schema and Citus, distributed by team: python -m benchmarks.distribution

It reads every key from the catalogue, and every statement that the demo, its hourly run and an
export send. It does not run Citus.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unittest import mock

import psycopg

from benchmarks.service import running_service

_TENANT_TABLES = "SELECT relname FROM pg_class WHERE relforcerowsecurity"
_KEYS = """
    SELECT 'Primary and unique keys', pg_get_indexdef(indexrelid) FROM pg_index
    JOIN pg_class t ON t.oid = indrelid WHERE indisunique AND relforcerowsecurity
    UNION ALL
    SELECT 'Foreign keys between tenant tables', pg_get_constraintdef(c.oid) FROM pg_constraint c
    JOIN pg_class t ON t.oid = confrelid WHERE contype = 'f' AND relforcerowsecurity
"""
_TRIGGERS = """
    SELECT count(*) FROM pg_trigger JOIN pg_class t ON t.oid = tgrelid
    WHERE relforcerowsecurity AND NOT tgisinternal
"""


@contextmanager
def statements_sent() -> Iterator[set[str]]:
    sent, execute = set[str](), psycopg.Cursor.execute

    def noting(cursor: Any, query: Any, *arguments: Any, **options: Any) -> Any:
        sent.add(re.sub(r"(%s, )+|(\([^()]*\), )+", "", " ".join(str(query).split())))
        return execute(cursor, query, *arguments, **options)

    with mock.patch.object(psycopg.Cursor, "execute", noting):
        yield sent


def names_its_team(statement: str) -> bool:
    """Citus finds a shard by a value in the statement, and not by row-level security."""
    return statement.startswith("INSERT") or bool(re.search(r'team_id"? = %', statement))


def main() -> None:
    with running_service():
        from accounts.authentication import principal_of_member
        from accounts.base import sql
        from ingest.exporting import ExportRequest, export
        from teamlore import demo

        with statements_sent() as sent:
            list(export(principal_of_member(demo.fill(), "benchmark"), ExportRequest()).parts)
        tables, keys = [name for (name,) in sql.fetch(_TENANT_TABLES)], sql.fetch(_KEYS)
        print(f"{len(tables)} tenant tables, with {sql.fetch(_TRIGGERS)[0][0]} triggers")
    for kind in sorted({kind for kind, _ in keys}):
        suit = ["team_id" in definition for one, definition in keys if one == kind]
        print(f"{kind}: {sum(suit)} of {len(suit)} have the team")
    own = [one for one in sent if re.search(rf"\b({'|'.join(tables)})\b", one)]
    print(f"Statements on them: {sum(map(names_its_team, own))} of {len(own)} name the team")


if __name__ == "__main__":
    main()
