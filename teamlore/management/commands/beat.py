from typing import Any

from django.core.management.base import BaseCommand

from teamlore import celery_app


class Command(BaseCommand):
    help = "Run Celery beat, which starts the scheduled tasks. One is enough; two do no harm."
    requires_system_checks: list[str] = []

    def handle(self, **_: Any) -> None:
        celery_app.start(["--quiet", "beat"])
