from collections.abc import Callable

from celery import shared_task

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
    _take_turns(linking.waiting_teams(), linking.link_batch)


@shared_task
def index_sources() -> None:
    _take_turns(indexing.waiting_teams(), indexing.index_window)


@shared_task
def schedule_maintenance() -> None:
    for team_id in maintenance.claim_due_teams():
        maintain_team.delay(team_id)


@shared_task
def maintain_team(team_id: int) -> None:
    maintenance.maintain(team_id)


def _take_turns(teams: list[int], advance: Callable[[int], bool]) -> None:
    for _ in background.time_slice():
        if not teams:
            return
        team_id = teams.pop(0)
        if advance(team_id):
            teams.append(team_id)
