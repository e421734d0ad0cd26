"""One session: what it was told, what it used and what it taught.

Recalls and briefings name no session, so they are those of its caller and client around its time.
"""

from datetime import datetime, timedelta
from uuid import UUID

from django.db.models import F, Max, QuerySet
from pydantic import BaseModel

from accounts.base import sql
from accounts.base.errors import NotFound
from accounts.principal import Principal
from accounts.tenancy import enter_team
from memory.access.visibility import Sight
from memory.models import Engram, Event, Session, Use
from memory.reading import records
from memory.reading.records import Memory
from memory.reports.activity import SessionSummary
from memory.writing.sessions import IDLE_SESSION

MOST_USES = 50
MOST_LISTED = 100
AFTERWARDS = timedelta(minutes=30)


class Telling(BaseModel):
    at: datetime
    is_briefing: bool
    query: str | None
    """Only for whoever asked it."""
    memories: list[Memory]


class Verdict(BaseModel):
    signal: str
    memory: Memory


class SessionJob(BaseModel):
    id: UUID
    filename: str


class SessionReport(SessionSummary):
    told: list[Telling]
    used: list[Verdict]
    taught: list[Memory]
    jobs: list[SessionJob]


def get_session(principal: Principal, session_id: UUID) -> SessionReport:
    with enter_team(principal.team_id):
        sight = Sight.of(principal, reviewing=True)
        named = sight.sessions().annotate(
            namespace_name=F("namespace__name"), author=F("user__email")
        )
        if (session := named.filter(uuid=session_id).first()) is None:
            raise NotFound("There is no session with this id.", field="id")
        span, engrams = _span(session), sight.engrams()
        uses = Use.objects.filter(
            subject="", actor=session.actor, client=session.client, at__range=span
        )
        uses = uses.filter(namespace_ids__contains=[session.namespace_id])
        told = list(uses.order_by("-at")[:MOST_USES])[::-1]
        served = list(dict.fromkeys(one for use in told for one in use.engram_ids))
        shown = _load(principal, engrams.filter(sql.among("id", served[: 3 * MOST_LISTED])))
        is_own = session.actor == principal.actor
        tellings = [
            Telling(
                at=use.at,
                is_briefing=not use.query,
                query=use.query if is_own else None,
                memories=[shown[one] for one in use.engram_ids if one in shown],
            )
            for use in told
        ]
        taught = engrams.filter(session=session).order_by("position")[:MOST_LISTED]
        jobs = sight.documents().filter(session=session).order_by("id")[:MOST_LISTED]
        return SessionReport(
            **{name: getattr(session, name) for name in SessionSummary.model_fields},
            told=[one for one in tellings if is_own or one.memories],
            used=_verdicts(session, span, {one.id: one for one in shown.values()}),
            taught=list(_load(principal, taught).values()),
            jobs=[
                SessionJob(id=one, filename=name)
                for one, name in jobs.values_list("uuid", "filename")
            ],
        )


def _span(session: Session) -> tuple[datetime, datetime]:
    """A session is first heard of when it writes, which may be as it ends. So it reaches back to
    the last write of its caller's session before it."""
    own = Session.objects.filter(
        namespace_id=session.namespace_id, actor=session.actor, client=session.client
    )
    before = own.filter(active_at__lt=session.started_at).aggregate(at=Max("active_at"))["at"]
    start = max(filter(None, [before, session.started_at - IDLE_SESSION]))
    is_last = not own.filter(started_at__gt=session.active_at).exists()
    return start, session.active_at + AFTERWARDS * is_last


def _load(principal: Principal, engrams: QuerySet[Engram]) -> dict[int, Memory]:
    ids = list(engrams.values_list("id", flat=True))
    found = records.load_fields(principal, ids)
    return {one: Memory(**found[one]) for one in ids if one in found}


def _verdicts(
    session: Session, span: tuple[datetime, datetime], shown: dict[UUID, Memory]
) -> list[Verdict]:
    signals = {"helpful": "helpful", "irrelevant": "irrelevant", "flagged_disputed": "wrong"}
    events = Event.objects.filter(
        memory__in=shown,
        action__in=signals,
        at__range=span,
        user=session.user,
        client=session.client,
    )
    rows = events.order_by("id").values_list("action", "memory")
    return [Verdict(signal=signals[action], memory=shown[one]) for action, one in rows]
