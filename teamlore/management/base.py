from django.core.management.base import BaseCommand

from teamlore import startup


class DatabaseCommand(BaseCommand):
    """Fails at once, and with the reason, when the database does not answer."""

    requires_system_checks: list[str] = []

    def execute(self, *args: object, **options: object) -> str | None:
        startup.check_connection()
        return super().execute(*args, **options)
