from typing import Any

from teamlore import celery_app
from teamlore.management.base import ProcessCommand


class Command(ProcessCommand):
    help = "Run Celery beat, which starts the scheduled tasks. One is enough; two do no harm."

    def handle(self, **_: Any) -> None:
        celery_app.start(["--quiet", "beat"])
