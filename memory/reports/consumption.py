"""What a team has used, beside what its plan allows."""

from datetime import date, timedelta
from uuid import UUID

from pydantic import BaseModel, Field

from accounts import keys, members
from accounts.models import Usage
from accounts.plans import quotas, throttling, usage
from accounts.principal import Principal
from memory.access import quota

DAYS = 31


class Allowance(BaseModel):
    used: int
    limit: int | None = Field(description="Null is no limit.")


class Reading(BaseModel):
    day: date
    key_id: UUID | None = Field(description="Null for the dashboard and OAuth clients.")
    key_name: str | None
    requests: int = 0
    ingested_words: int = 0
    llm_tokens: int = 0


class Consumption(BaseModel):
    plan: str
    memories: Allowance
    ingested_words: Allowance = Field(description="In this calendar month, in UTC.")
    members: Allowance
    requests_a_minute: int | None
    readings: list[Reading] = Field(description=f"Of the last {DAYS} days, newest first.")


def get_consumption(principal: Principal) -> Consumption:
    """For admins, since the totals take in namespaces that others cannot read."""
    principal.require_oversight("see the team's usage")
    throttling.store_counts()
    team_id = principal.team_id
    plan = quotas.of_team(team_id)
    return Consumption(
        plan=plan.name,
        memories=Allowance(used=quota.stored(team_id), limit=plan.memories),
        ingested_words=Allowance(used=quotas.words_this_month(team_id), limit=plan.ingested_words),
        members=Allowance(used=len(members.list_members(principal).results), limit=plan.members),
        requests_a_minute=plan.requests_a_minute,
        readings=_readings(principal),
    )


def _readings(principal: Principal) -> list[Reading]:
    names = {key.id: key.name for key in keys.list_keys(principal).results}
    rows = Usage.objects.filter(team_id=principal.team_id, day__gt=usage.today() - timedelta(DAYS))
    readings: dict[tuple[date, UUID | None], Reading] = {}
    for row in rows.order_by("-day", "key_id"):
        name = names.get(row.key_id) if row.key_id else None
        blank = Reading(day=row.day, key_id=row.key_id, key_name=name)
        setattr(readings.setdefault((row.day, row.key_id), blank), row.meter, row.amount)
    return list(readings.values())
