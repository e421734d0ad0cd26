"""Meter what teams use."""

from datetime import date

from django.conf import settings
from django.db.models import Sum
from django.utils import timezone

from accounts import sql
from accounts.models import Team, Usage
from accounts.principal import Principal

_ADD = """
    INSERT INTO accounts_usage AS usage (team_id, key_id, day, meter, amount)
    VALUES (%s, %s, %s, %s, %s)
    ON CONFLICT (team_id, meter, day, key_id) DO UPDATE SET amount = usage.amount + excluded.amount
"""


def add(principal: Principal, meter: Usage.Meter, amount: int) -> None:
    sql.execute(_ADD, [principal.team_id, principal.key_id, today(), meter.value, amount])


def total(team_id: int, meter: Usage.Meter, since: date) -> int:
    readings = Usage.objects.filter(team_id=team_id, meter=meter, day__gte=since)
    return readings.aggregate(total=Sum("amount", default=0))["total"]


def llm_tokens_left(team_id: int) -> int:
    own_cap = Team.objects.get(id=team_id).llm_tokens_per_day
    cap = settings.LLM_TOKENS_PER_DAY if own_cap is None else own_cap
    return cap - total(team_id, Usage.Meter.LLM_TOKENS, today())


def today() -> date:
    return timezone.now().date()
