"""What must hold before a process serves anything."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache

import psycopg
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.db import connection
from django.db.migrations.loader import MigrationLoader

from accounts.tenancy import refuse_privileged_role
from memory.text.encoding import get_encoder
from teamlore.postgres import patience
from teamlore.settings.service import env

SHORTEST_SECRET_KEY = 32


def check_settings() -> None:
    env.require("DATABASE_URL", "REDIS_URL", "TEAMLORE_SECRET_KEY")
    is_public = settings.PUBLIC_URL.startswith("https:")
    if is_public and len(settings.SECRET_KEY) < SHORTEST_SECRET_KEY:
        raise ImproperlyConfigured(
            f"TEAMLORE_SECRET_KEY must have at least {SHORTEST_SECRET_KEY} characters; make one "
            "with `openssl rand -hex 32`."
        )


def check_ready(*, migrated: bool = True) -> None:
    if settings.LLM_BASE_URL and not settings.LLM_MODEL:
        raise ImproperlyConfigured("TEAMLORE_LLM_MODEL must be set when TEAMLORE_LLM_BASE_URL is.")
    check_connection()
    refuse_privileged_role()
    connection.close()
    if migrated and (fault := database_fault()):
        raise ImproperlyConfigured(fault)
    get_encoder()


def check_connection() -> None:
    with direct_connection():
        pass


def database_fault() -> str | None:
    """Why a database that answers still cannot serve this release. A newer schema is no fault."""
    with direct_connection() as database:
        if database.execute("SHOW transaction_read_only").fetchone() == ("on",):
            return "The database in DATABASE_URL is read-only; use the primary."
        try:
            applied = set(database.execute("SELECT app, name FROM django_migrations"))
        except psycopg.errors.UndefinedTable:
            applied = set()
    if not applied >= _latest_migrations():
        return "The database lacks this release's migrations; run `teamlore prepare`."
    return None


@contextmanager
def direct_connection() -> Iterator[psycopg.Connection]:
    """Without the pool, which would hide the reason for a failure behind a time-out."""
    with connection.wrap_database_errors:
        try:
            database = patience.Connection.connect(
                **connection.get_connection_params(), autocommit=True
            )
        except (psycopg.ProgrammingError, TypeError):
            raise ImproperlyConfigured("DATABASE_URL has an option that is not valid.") from None
        with closing(database):
            yield database


@cache
def _latest_migrations() -> set[tuple[str, str]]:
    return set(MigrationLoader(None).graph.leaf_nodes())
