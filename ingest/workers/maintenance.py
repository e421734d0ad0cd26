"""The scheduled tasks of one team. Each works from stored dates, never from when it last ran."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from accounts.models import Team
from accounts.tenancy import enter_team
from ingest.importing import erasure
from ingest.workers import consolidation
from memory.lifecycle import decay, runs, upkeep
from memory.models import Namespace
from memory.strength import uses

EVERY = timedelta(hours=1)
TEAMS_PER_MINUTE = 500

_FOR_EACH_NAMESPACE = {"decay": decay.run, "consolidation": consolidation.run, "upkeep": upkeep.run}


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
    if not Team.objects.filter(id=team_id, deleted_at=None).exists():
        upkeep.remove_team(team_id)
        return
    runs.record(team_id, "strengthening", uses.apply(team_id))
    for task, run in _FOR_EACH_NAMESPACE.items():
        with enter_team(team_id):
            namespaces = list(Namespace.objects.filter(deleted_at=None).order_by("id"))
        runs.record(team_id, task, {namespace.id: run(namespace) for namespace in namespaces})
    erasure.drop_old_dry_runs(team_id)
    upkeep.tidy_team(team_id)
