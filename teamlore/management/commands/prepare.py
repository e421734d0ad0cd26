import logging
import time
from typing import Any

from django.core.exceptions import ImproperlyConfigured
from django.core.management import CommandError, call_command
from django.db import DatabaseError, OperationalError, connection
from psycopg.errors import DeadlockDetected, LockNotAvailable, QueryCanceled

from memory.lifecycle import vector_index
from memory.search import vectors
from teamlore.management.base import DatabaseCommand
from teamlore.ops import startup
from teamlore.postgres.migrating import Migrate

TRIES = 20
PAUSE_SECONDS = 3

logger = logging.getLogger(__name__)


class Command(DatabaseCommand):
    help = "Fetch the embedding model, migrate the database and build its vector index."

    def handle(self, **_: Any) -> None:
        startup.check_ready(migrated=False)
        _require_pgvector()
        _migrate()
        vector_index.guard()
        vectors.ensure_index()
        if warning := vector_index.warning():
            logger.warning(warning)


def _require_pgvector() -> None:
    try:
        with connection.cursor() as cursor:
            cursor.execute("CREATE EXTENSION IF NOT EXISTS vector")
            cursor.execute("SELECT extversion FROM pg_extension WHERE extname = 'vector'")
            version = [int(part) for part in cursor.fetchone()[0].split(".")[:2]]
    except DatabaseError:
        version = []
    if version < [0, 8]:
        raise ImproperlyConfigured(
            "The database lacks pgvector 0.8 or later; install it, and have an administrator run "
            "`CREATE EXTENSION vector` (or `ALTER EXTENSION vector UPDATE`) in the database."
        )


def _migrate() -> None:
    """A migration that cannot get its lock steps back, so that requests pass, and tries again."""
    for _ in range(TRIES):
        try:
            call_command(Migrate(), verbosity=0, skip_checks=True)
            return
        except OperationalError as error:
            if not isinstance(error.__cause__, LockNotAvailable | DeadlockDetected | QueryCanceled):
                raise
        logger.warning("A table is in use; the migration will try again.")
        time.sleep(PAUSE_SECONDS)
    raise CommandError("A long transaction, such as a backup, holds a table; run this again later.")
