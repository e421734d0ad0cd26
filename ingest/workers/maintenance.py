"""The scheduled tasks of one team. Each works from stored dates, never from when it last ran."""

from collections.abc import Callable
from datetime import timedelta
from functools import partial

from django.db import transaction
from django.utils import timezone

from accounts import setbacks
from accounts.models import Team
from ingest.importing import erasure
from ingest.workers import consolidation, indexing
from memory.erasure.teams import remove_team
from memory.lifecycle import decay, generality, runs, upkeep
from memory.search import reembedding
from memory.strength import uses
from memory.webhooks import log

EVERY = timedelta(hours=1)
TEAMS_PER_MINUTE = 500

_IN_NAMESPACES = {"decay": decay.run, "consolidation": consolidation.run}
_TIDYING = {
    "dry_runs": erasure.drop_old_dry_runs,
    "tidying": upkeep.tidy_team,
    "generality": generality.infer_missing,
    "vectors": reembedding.notice_strays,
    "sources": indexing.queue_outdated,
    "deliveries": log.prune,
}


def claim_due_teams() -> list[int]:
    """If a task's message is then lost, the next hour's run does its work too."""
    now = timezone.now()
    due = Team.objects.filter(maintained_at__lte=now - EVERY).order_by("maintained_at")
    with transaction.atomic():
        locked = due.select_for_update(skip_locked=True, no_key=True)
        ids = list(locked.values_list("id", flat=True)[:TEAMS_PER_MINUTE])
        Team.objects.filter(id__in=ids).update(maintained_at=now)
    return ids


def maintain(team_id: int) -> None:
    """A stage that fails skips no other, and `runs` keeps the time of its last success."""

    def attempt(stage: str, work: Callable[[], object]) -> None:
        setbacks.attempt(f"maintenance.{stage}", team_id, work)

    def run(task: str, work: Callable[[], runs.Done]) -> None:
        attempt(task, lambda: runs.record(team_id, task, work()))

    if not Team.objects.filter(id=team_id, deleted_at=None).exists():
        attempt("removal", partial(remove_team, team_id))
        return
    run("strengthening", partial(uses.apply, team_id))
    for task, work in _IN_NAMESPACES.items():
        run(task, partial(work, team_id, runs.worth_visiting(team_id, task)))
    run("upkeep", partial(upkeep.run, team_id))
    for stage, tidy in _TIDYING.items():
        attempt(stage, partial(tidy, team_id))


def bring_forward(team_id: int) -> None:
    """Have a worker start the team's run within a minute."""
    due = timezone.now() - EVERY
    Team.objects.filter(id=team_id, maintained_at__gt=due).update(maintained_at=due)
