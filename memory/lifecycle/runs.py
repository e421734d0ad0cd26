"""When each scheduled task last ran for a team, and what it did."""

from collections import Counter
from collections.abc import Mapping
from datetime import datetime

from django.utils import timezone
from pydantic import BaseModel, Field

from accounts.base.paging import Results
from accounts.namespace_names import EVERY
from accounts.principal import Principal
from accounts.tenancy import enter_team
from memory.access import namespaces
from memory.models import TaskRun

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
