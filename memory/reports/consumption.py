"""What a team has used, beside what its plan allows."""

from datetime import date, timedelta
from uuid import UUID

from django.db.models import Q, Sum
from pydantic import BaseModel, Field

from accounts.models import ApiKey, Membership, Usage
from accounts.plans import quotas, throttling, usage
from accounts.principal import Principal
from memory.access import quota

DAYS = 31
MAX_READINGS = 5000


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
    readings: list[Reading] = Field(
        description=f"Of the last {DAYS} days, newest first, up to {MAX_READINGS:,}."
    )


def get_consumption(principal: Principal) -> Consumption:
    """For admins, since the totals take in namespaces that others cannot read."""
    principal.require_oversight("see the team's usage")
    team_id = principal.team_id
    throttling.store_counts(team_id)
    plan = quotas.of_team(team_id)
    return Consumption(
        plan=plan.name,
        memories=Allowance(used=quota.stored(team_id), limit=plan.memories),
        ingested_words=Allowance(used=quotas.words_this_month(team_id), limit=plan.ingested_words),
        members=Allowance(
            used=Membership.objects.filter(team_id=team_id).count(), limit=plan.members
        ),
        requests_a_minute=plan.requests_a_minute,
        readings=_readings(principal),
    )


def _readings(principal: Principal) -> list[Reading]:
    rows = Usage.objects.filter(team_id=principal.team_id, day__gt=usage.today() - timedelta(DAYS))
    amounts = {
        meter: Sum("amount", filter=Q(meter=meter), default=0) for meter in Usage.Meter.values
    }
    by_key = rows.values("day", "key_id").annotate(**amounts).order_by("-day", "key_id")
    readings = list(by_key[:MAX_READINGS])
    keys = ApiKey.objects.filter(id__in={reading["key_id"] for reading in readings})
    names: dict[UUID | None, str] = dict(
        keys.filter(team_id=principal.team_id).values_list("id", "name")
    )
    return [Reading(**reading, key_name=names.get(reading["key_id"])) for reading in readings]
