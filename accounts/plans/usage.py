"""Meter what teams use."""

from datetime import date
from uuid import UUID

from django.conf import settings
from django.db.models import Sum
from django.utils import timezone

from accounts.base import sql
from accounts.models import Team, Usage
from accounts.principal import Principal

_ADD = """
    INSERT INTO accounts_usage AS usage (team_id, key_id, day, meter, amount)
    SELECT id, %s::uuid, %s::date, %s::text, %s::bigint FROM accounts_team WHERE id = %s
    ON CONFLICT (team_id, meter, day, key_id) DO UPDATE SET amount = usage.amount + excluded.amount
"""


def add(principal: Principal, meter: Usage.Meter, amount: int) -> None:
    add_reading(principal.team_id, principal.key_id, today(), meter, amount)


def add_reading(
    team_id: int, key_id: UUID | None, day: date, meter: Usage.Meter, amount: int
) -> None:
    sql.execute(_ADD, [key_id, day, meter.value, amount, team_id])


def total(team_id: int, meter: Usage.Meter, since: date) -> int:
    readings = Usage.objects.filter(team_id=team_id, meter=meter, day__gte=since)
    return readings.aggregate(total=Sum("amount", default=0))["total"]


def llm_tokens_left(team_id: int) -> int:
    own_cap = Team.objects.get(id=team_id).llm_tokens_per_day
    cap = settings.LLM_TOKENS_PER_DAY if own_cap is None else own_cap
    return cap - total(team_id, Usage.Meter.LLM_TOKENS, today())


def today() -> date:
    return timezone.now().date()
