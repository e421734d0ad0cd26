"""What must hold before a process serves anything."""

import psycopg
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.db import connection

from accounts.tenancy import refuse_privileged_role
from memory.encoding import get_encoder


def check_ready() -> None:
    if settings.LLM_BASE_URL and not settings.LLM_MODEL:
        raise ImproperlyConfigured("TEAMLORE_LLM_MODEL must be set when TEAMLORE_LLM_BASE_URL is.")
    check_connection()
    refuse_privileged_role()
    connection.close()
    get_encoder()


def check_connection() -> None:
    """Without the pool, which would hide the reason for a failure behind a time-out."""
    with connection.wrap_database_errors:
        psycopg.connect(**connection.get_connection_params()).close()
