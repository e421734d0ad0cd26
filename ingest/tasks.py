from celery import shared_task

from accounts import setbacks
from accounts.base import background
from ingest.workers import indexing, linking, maintenance, running


@shared_task
def run_jobs() -> None:
    """Woken by each new job. Beat runs it too, which sweeps up expired leases and due retries."""
    for _ in background.time_slice():
        if not running.run_next_step():
            return
    background.wake(run_jobs.name)


@shared_task
def link_memories() -> None:
    setbacks.take_turns("linking", linking.waiting_teams(), linking.link_batch)


@shared_task
def index_sources() -> None:
    setbacks.take_turns("indexing", indexing.waiting_teams(), indexing.index_window)


@shared_task
def schedule_maintenance() -> None:
    for team_id in maintenance.claim_due_teams():
        maintain_team.delay(team_id)


@shared_task
def maintain_team(team_id: int) -> None:
    maintenance.maintain(team_id)
