"""How a team's memory is doing, as far as the caller may read it."""

from datetime import date, datetime, timedelta
from typing import Any

from django.db.models import Count, DateTimeField, F, Func, Q, QuerySet, Value
from django.utils import timezone
from pydantic import BaseModel

from accounts.namespace_names import is_private
from accounts.principal import Principal, Scope
from accounts.tenancy import enter_team
from memory.access.visibility import Sight
from memory.models import LIVE, Engram, Status, Strength, Use
from memory.reading import records
from memory.reading.records import Memory
from memory.reports.agents import Agent, Latest, list_agents
from memory.reports.payoff import Helpful, Payoff, get_payoff
from memory.reports.questions import Unanswered, unanswered
from memory.strength import curve

DAYS = 30
SHOWN = 5
LATEST_ROWS = 1000


class Day(BaseModel):
    day: date
    writes: int
    recalls: int


class Insights(BaseModel):
    memories: int
    days: list[Day]
    unanswered: list[Unanswered]
    payoff: Payoff
    fading: list[Memory]
    agents: list[Agent]

    @property
    def helpful(self) -> list[Helpful]:
        return self.payoff.helpful


def get_insights(principal: Principal) -> Insights:
    today = timezone.now().replace(hour=0, minute=0, second=0, microsecond=0)
    start = today - timedelta(DAYS - 1)
    with enter_team(principal.team_id):
        sight = Sight.of(principal, reviewing=True)
        engrams, shared = (
            sight.engrams(),
            [n for n, name in sight.names.items() if not is_private(name)],
        )
        live = engrams.filter(status__in=LIVE)
        own = Q(actor=principal.actor)
        recent = Use.objects.filter(team_id=principal.team_id, subject="", at__gte=start)
        uses = recent.filter(own | Q(namespace_ids__overlap=shared))
        writes = engrams.values_list(_day_of("recorded_at", start)).annotate(
            written=Count("*"), live=Count("status", filter=Q(status__in=LIVE))
        )
        written = {day: count for day, count, _ in writes}
        recalls = dict(uses.values_list(_day_of("at", start)).annotate(Count("at")))
        # What teammates' agents asked is for those who look after the memory.
        asked = uses if Scope.ADMIN in principal.scopes else uses.filter(own)
        briefed = _latest(uses.filter(query="").order_by("-at"), "at")
        learned = _latest(engrams.order_by("-recorded_at"), "recorded_at")
        return Insights(
            memories=sum(count for *_, count in writes),
            days=[
                Day(day=day.date(), writes=written.get(day, 0), recalls=recalls.get(day, 0))
                for day in (start + timedelta(offset) for offset in range(DAYS))
            ],
            unanswered=unanswered(principal, asked, sight.names),
            payoff=get_payoff(principal, live),
            fading=_fading(principal, live, list(sight.names)),
            agents=list_agents(principal, briefed, learned),
        )


def _day_of(field: str, start: datetime) -> Func:
    """Far quicker than a cast to a date, which looks up the time zone for each row."""
    day, moment = Value(timedelta(1)), Value(start)
    return Func(day, F(field), moment, function="date_bin", output_field=DateTimeField())


def _latest(newest_first: QuerySet[Any], field: str) -> Latest:
    rows = list(newest_first.values_list("user_id", "client", field)[:LATEST_ROWS])
    return {(user, client): moment for user, client, moment in reversed(rows)}


def _fading(principal: Principal, live: QuerySet[Engram], namespace_ids: list[int]) -> list[Memory]:
    weak = Strength.objects.filter(
        team_id=principal.team_id,
        namespace_id__in=namespace_ids,
        value__lt=curve.SERVED_AT_LEAST,
        engram__in=live.filter(status=Status.ACTIVE, pinned=False),
    )
    ids = weak.order_by("value", "engram_id").values_list("engram_id", flat=True)[:SHOWN]
    return records.load(principal, list(ids))
