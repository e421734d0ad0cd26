"""How a team's memory is doing, as far as the caller may read it."""

from datetime import date, datetime, timedelta

from django.db.models import Count, Max, Q, QuerySet
from django.db.models.functions import TruncDate
from django.utils import timezone
from pydantic import BaseModel

from accounts.namespace_names import EVERY
from accounts.principal import Principal, Scope
from accounts.tenancy import enter_team
from memory import access
from memory.access import namespaces
from memory.models import LIVE, Engram, Reinforcement, Status, Strength, Use
from memory.reading import records
from memory.reading.records import Memory
from memory.strength import curve

DAYS = 30
SHOWN = 5


class Day(BaseModel):
    day: date
    writes: int
    recalls: int


class Unanswered(BaseModel):
    query: str
    times: int
    last_asked: datetime


class Helpful(BaseModel):
    memory: Memory
    times: int


class Insights(BaseModel):
    memories: int
    days: list[Day]
    unanswered: list[Unanswered]
    helpful: list[Helpful]
    fading: list[Memory]


def get_insights(principal: Principal) -> Insights:
    today = timezone.now().replace(hour=0, minute=0, second=0, microsecond=0)
    start = today - timedelta(DAYS - 1)
    with enter_team(principal.team_id):
        spaces, engrams = namespaces.readable(principal, [EVERY]), access.visible(principal)
        live = engrams.filter(status__in=LIVE)
        uses = Use.objects.filter(team_id=principal.team_id, at__gte=start)
        own = Q(actor=principal.actor)
        teams = Q(namespace_ids__overlap=[space.id for space in spaces if not space.is_private])
        writes = _by_day(engrams.filter(recorded_at__gte=start), "recorded_at")
        recalls = _by_day(uses.filter(own | teams), "at")
        # What teammates' agents asked is for those who look after the memory.
        asked = uses.filter(own | teams if Scope.ADMIN in principal.scopes else own)
        return Insights(
            memories=live.count(),
            days=[
                Day(day=day, writes=writes.get(day, 0), recalls=recalls.get(day, 0))
                for day in (start.date() + timedelta(offset) for offset in range(DAYS))
            ],
            unanswered=_unanswered(asked),
            helpful=_helpful(principal, live),
            fading=_fading(principal, live, [space.id for space in spaces]),
        )


def _by_day(rows: QuerySet[Engram] | QuerySet[Use], field: str) -> dict[date, int]:
    return dict(rows.values_list(TruncDate(field)).annotate(rows=Count("*")).order_by())


def _unanswered(uses: QuerySet[Use]) -> list[Unanswered]:
    empty = uses.filter(engram_ids=[]).exclude(query__in=["", "*"]).values("query")
    counted = empty.annotate(times=Count("*"), last_asked=Max("at"))
    return [Unanswered(**row) for row in counted.order_by("-times", "-last_asked")[:SHOWN]]


def _helpful(principal: Principal, live: QuerySet[Engram]) -> list[Helpful]:
    praise = Reinforcement.objects.filter(cause=Reinforcement.Cause.HELPFUL, engram__in=live)
    counted = praise.values_list("engram_id").annotate(times=Count("*"))
    times = dict(counted.order_by("-times", "-engram_id")[:SHOWN])
    found = records.load_fields(principal, list(times))
    return [Helpful(memory=Memory(**found[one]), times=times[one]) for one in times if one in found]


def _fading(principal: Principal, live: QuerySet[Engram], namespace_ids: list[int]) -> list[Memory]:
    weak = Strength.objects.filter(
        team_id=principal.team_id,
        namespace_id__in=namespace_ids,
        value__lt=curve.SERVED_AT_LEAST,
        engram__in=live.filter(status=Status.ACTIVE, pinned=False),
    )
    ids = weak.order_by("value", "engram_id").values_list("engram_id", flat=True)[:SHOWN]
    return records.load(principal, list(ids))
