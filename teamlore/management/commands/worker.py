import warnings
from contextlib import suppress
from typing import Any

from celery import Task, signals, states
from celery.exceptions import SecurityWarning
from kombu.exceptions import OperationalError

from accounts.base import background, tracing
from teamlore import celery_app
from teamlore.management.base import ProcessCommand
from teamlore.ops import metrics, startup

THREADS = 4


class Command(ProcessCommand):
    help = "Run a Celery worker."

    def handle(self, **_: Any) -> None:
        startup.check_ready()
        signals.task_prerun.connect(_begin_trace)
        signals.task_postrun.connect(_end_trace)
        signals.worker_ready.connect(_look_for_jobs)
        signals.worker_shutting_down.connect(_finish_present_steps)
        # Celery warns root against pickled messages, and ours are JSON.
        warnings.simplefilter("ignore", SecurityWarning)
        # Threads share one copy of the model, which runs without holding Python's lock.
        pool = ["--pool=threads", f"--concurrency={THREADS}"]
        alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
        celery_app.start(["--quiet", "worker", *pool, *alone])


def _look_for_jobs(**_: Any) -> None:
    """No wake-up is sent behind a full queue, whose messages may all have expired by now."""
    with suppress(OperationalError):  # Then beat's next sweep does it.
        celery_app.send_task("ingest.tasks.run_jobs", retry=False)


def _begin_trace(task_id: str, task: Task, **_: Any) -> None:
    tracing.current.set(tracing.Trace(task_id, route=task.name))


def _end_trace(state: str | None, **_: Any) -> None:
    if trace := tracing.current.get():
        metrics.record_task(trace, succeeded=state == states.SUCCESS)


def _finish_present_steps(**_: Any) -> None:
    background.stopping.set()
