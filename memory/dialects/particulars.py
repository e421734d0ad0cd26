"""What is known of memories beyond their records: their use, origins and latest events."""

from collections.abc import Sequence
from datetime import datetime
from uuid import UUID

from django.db.models import F
from pydantic import BaseModel

from accounts.base import sql
from accounts.principal import Principal
from accounts.tenancy import enter_team
from memory import access
from memory.models import Event
from memory.reading.records import Memory
from memory.reading.timeline import EventRecord

_PARTICULARS = """
    WITH wanted AS (
        SELECT e.* FROM unnest(%(ids)s::uuid[]) asked(uuid), LATERAL (
            SELECT id, uuid, namespace_id FROM memory_engram
            WHERE team_id = %(team)s AND uuid = asked.uuid OFFSET 0
        ) e
    ), lately AS (
        SELECT served.id, count(*) AS uses, max(at) AS at
        FROM memory_use, unnest(engram_ids) served(id)
        WHERE team_id = %(team)s AND NOT applied AND served.id IN (SELECT id FROM wanted) GROUP BY 1
    )
    SELECT e.uuid, coalesce(lately.uses, 0) + (s.used_on IS NOT NULL)::int,
           coalesce(lately.at, s.used_on::timestamp AT TIME ZONE 'UTC'),
           (SELECT count(*) FROM memory_reinforcement WHERE engram_id = e.id AND cause = 'helpful'),
           (SELECT count(*) FROM memory_reinforcement
            WHERE engram_id = e.id AND cause = 'irrelevant'),
           (SELECT max(at) FROM memory_event
            WHERE team_id = %(team)s AND memory = e.uuid AND after ->> 'status' = 'archived'),
           EXISTS (SELECT FROM memory_engram
                   WHERE superseded_by_id = e.id AND namespace_id = e.namespace_id),
           ARRAY(SELECT concept_id FROM memory_mention WHERE engram_id = e.id),
           ARRAY(
               SELECT DISTINCT session.key FROM memory_derivation d
               JOIN memory_engram source ON source.id = d.source_id
               JOIN memory_session session ON session.id = source.session_id
               WHERE d.engram_id = e.id AND source.namespace_id = e.namespace_id
           )
    FROM wanted e
    LEFT JOIN lately ON lately.id = e.id
    LEFT JOIN memory_strength s ON s.engram_id = e.id
"""


class Particulars(BaseModel):
    uses: int = 0
    """At least this many, since older uses are kept only as their last day. 0 means never."""
    used_at: datetime | None = None
    helpful: int = 0
    irrelevant: int = 0
    archived_at: datetime | None = None
    replaces_another: bool = False
    concepts: set[UUID] = set()
    promoted_from_sessions: list[str] = []


class MemoryEvent(EventRecord):
    memory: UUID


def with_particulars(
    principal: Principal, memories: Sequence[Memory]
) -> list[tuple[Memory, Particulars]]:
    """Takes memories that a service has given to this caller."""
    if not memories:
        return []
    parameters = {"team": principal.team_id, "ids": [memory.id for memory in memories]}
    with enter_team(principal.team_id):
        rows = {row[0]: row[1:] for row in sql.fetch(_PARTICULARS, parameters)}
    return [
        (
            one,
            Particulars(**dict(zip(Particulars.model_fields, rows.get(one.id, ()), strict=False))),
        )
        for one in memories
    ]


def latest_events(principal: Principal, memory_id: UUID | None, limit: int) -> list[MemoryEvent]:
    """Of one memory, or of all that the connection covers. Newest first."""
    with enter_team(principal.team_id):
        if memory_id:
            events = Event.objects.filter(memory=access.find(principal, memory_id).uuid)
        else:
            events = Event.objects.filter(memory__in=access.visible(principal, None).values("uuid"))
        rows = events.order_by("-id")[:limit].values(
            "memory", "change", "action", "at", "client", author=F("user__email")
        )
        return [MemoryEvent.model_validate(row) for row in rows]
