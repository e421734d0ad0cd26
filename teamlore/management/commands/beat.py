from typing import Any

from teamlore import celery_app
from teamlore.management.base import ProcessCommand


class Command(ProcessCommand):
    help = "Run Celery beat, which starts the scheduled tasks. One is enough; two do no harm."

    def handle(self, **_: Any) -> None:
        # Celery's own command would import the tasks, of which only the names are sent.
        celery_app.Beat(quiet=True).start_scheduler()
