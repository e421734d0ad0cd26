"""When each scheduled task last ran for a team, and what it did."""

from collections import Counter
from collections.abc import Mapping
from datetime import datetime, timedelta

from django.utils import timezone
from pydantic import BaseModel, Field

from accounts.base.paging import Results
from accounts.namespace_names import EVERY
from accounts.principal import Principal
from accounts.tenancy import enter_team
from memory.access import namespaces
from memory.models import Namespace, TaskRun
from memory.strength import curve

_OVERLAP = namespaces.TOUCH_PRECISION + timedelta(hours=1)
"""A subject may have been touched while the last run was under way."""

Done = dict[int, Counter[str]]
"""What a task did, by namespace."""


class Run(BaseModel):
    task: str
    finished_at: datetime
    counts: dict[str, int] = Field(description="In the namespaces that you may read.")


class Runs(Results[Run]):
    pass


def record(team_id: int, task: str, counts: Mapping[int, Counter[str]]) -> None:
    latest = {
        "finished_at": timezone.now(),
        "counts": {one: +done for one, done in counts.items() if +done},
    }
    with enter_team(team_id):
        TaskRun.objects.update_or_create(team_id=team_id, task=task, defaults=latest)


def worth_visiting(team_id: int, task: str) -> list[int]:
    """The team's own namespaces, and those of the subjects in which anything can have changed.

    Strengths change by the day, and only until a namespace's clock stops.
    """
    with enter_team(team_id):
        present = Namespace.objects.filter(team_id=team_id, deleted_at=None)
        ids = present.values_list("id", flat=True)
        if (last := TaskRun.objects.filter(task=task).first()) is None:
            return list(ids)
        since = last.finished_at - _OVERLAP
        if since.date() != timezone.now().date():
            since -= timedelta(days=curve.IDLE_DAYS_COUNTED + 2)
        return [*ids.filter(subject=""), *ids.filter(touched_at__gte=since)]


def list_runs(principal: Principal) -> Runs:
    with enter_team(principal.team_id):
        readable = [str(one) for one in namespaces.readable_ids(principal, [EVERY])]
        runs = list(TaskRun.objects.order_by("id"))
    return Runs(
        results=[
            Run(
                task=run.task,
                finished_at=run.finished_at,
                counts=sum((Counter(run.counts.get(one)) for one in readable), Counter()),
            )
            for run in runs
        ]
    )
