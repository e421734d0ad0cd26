import warnings
from typing import Any

from celery.exceptions import SecurityWarning

from teamlore import celery_app, startup
from teamlore.management.base import DatabaseCommand

THREADS = 4


class Command(DatabaseCommand):
    help = "Run a Celery worker."

    def handle(self, **_: Any) -> None:
        startup.check_ready()
        # Celery warns root against pickled messages, and ours are JSON.
        warnings.simplefilter("ignore", SecurityWarning)
        # Threads share one copy of the model, which runs without holding Python's lock.
        pool = ["--pool=threads", f"--concurrency={THREADS}"]
        alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
        celery_app.start(["--quiet", "worker", *pool, *alone])
