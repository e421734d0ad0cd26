from typing import Any

from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import DatabaseError, connection

from memory.search import vectors
from teamlore import startup
from teamlore.management.base import DatabaseCommand


class Command(DatabaseCommand):
    help = "Fetch the embedding model, migrate the database and build its vector index."

    def handle(self, **_: Any) -> None:
        startup.check_ready()
        _require_pgvector()
        call_command("migrate", verbosity=0, skip_checks=True)
        vectors.ensure_index()


def _require_pgvector() -> None:
    try:
        with connection.cursor() as cursor:
            cursor.execute("CREATE EXTENSION IF NOT EXISTS vector")
    except DatabaseError:
        raise ImproperlyConfigured(
            "The database lacks pgvector; install version 0.8 or later, and have a superuser run "
            "`CREATE EXTENSION vector` in it."
        ) from None
