"""Pick up where the caller's last session stopped."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from django.db.models import QuerySet
from django.utils import timezone

from accounts.base import sql
from accounts.principal import Principal
from memory.access.namespaces import Space
from memory.access.visibility import SESSION_SQL
from memory.briefing.items import Group, Item
from memory.kinds import Kind
from memory.models import LIVE, Engram
from memory.reading.records import Memory
from memory.search.scope import Scope
from memory.text.terms import terms

MAIN_CONCEPTS = 3
MAX_OPEN_TASKS = 10

_SESSIONS = """
    FROM memory_session s
    WHERE s.team_id = %(team)s AND s.namespace_id = ANY(%(namespaces)s::bigint[])
"""
_SUMMARIES = f"""
    SELECT summary, active_at FROM (
        SELECT id, actor, summary, active_at {_SESSIONS} AND summary <> ''
        ORDER BY active_at DESC OFFSET 0
    ) s WHERE {SESSION_SQL} LIMIT %(limit)s
"""
# A session that has only been opened, as the present one may be, has nothing to tell.
_LAST_SESSION = f"""
    SELECT s.*, ARRAY(
        SELECT DISTINCT entity FROM memory_engram
        WHERE session_id = s.id AND namespace_id + 0 = s.namespace_id AND entity <> ''
        AND status IN ('active', 'pending') AND (expires_at IS NULL OR expires_at > %(now)s)
    ), ARRAY(
        SELECT label FROM memory_mention WHERE document_id = ANY(ARRAY(
            SELECT id FROM memory_document WHERE session_id = s.id
        )) ORDER BY salience DESC LIMIT {MAIN_CONCEPTS}
    ) FROM (
        SELECT id, namespace_id, active_at, summary, open_items {_SESSIONS} AND actor = %(actor)s
        AND (length > 0 OR summary <> '' OR open_items <> '{{}}') ORDER BY active_at DESC LIMIT 1
    ) s
"""
_CARRIED_ON = "The task carries on your last session."


@dataclass(frozen=True)
class LastSession:
    said: list[Item] = field(default_factory=list)
    """What the session says itself."""
    ids: dict[int, Group] = field(default_factory=dict)
    """Its memories, which are loaded with all the others."""

    def items(self, memories: Mapping[int, Memory]) -> list[Item]:
        found = ((memories[one], group) for one, group in self.ids.items() if one in memories)
        return self.said + [
            Item(group, memory.text, _CARRIED_ON, memory, memory.occurred_at.date())
            for memory, group in found
        ]


class _Session(NamedTuple):
    id: int
    namespace_id: int
    active_at: datetime
    summary: str
    open_items: list[str]
    entities: list[str]
    concepts: list[str]


def from_last_session(scope: Scope, task: str) -> LastSession:
    """What it left open is always offered. It leads the briefing if the task carries it on."""
    session = next(map(_Session._make, sql.fetch(_LAST_SESSION, scope.parameters)), None)
    if session is None:
        return LastSession()
    day = session.active_at.date()
    if not (task and _carries_on(task, session)):
        why = "Your last session left it open."
        return LastSession([Item(Group.TASKS, text, why, date=day) for text in session.open_items])
    # Some of its memories may since have been moved where this caller cannot read them.
    engrams = Engram.objects.filter(
        session=session.id, namespace=session.namespace_id, status__in=LIVE
    )
    engrams = engrams.exclude(expires_at__lte=timezone.now()).order_by("position")
    said = [Item(Group.LEFT_OPEN, text, _CARRIED_ON, date=day) for text in session.open_items]
    ids = _last(engrams.filter(kind=Kind.TASK), MAX_OPEN_TASKS, Group.LEFT_OPEN)
    if session.summary:
        said.append(Item(Group.CONTINUING, session.summary, _CARRIED_ON, date=day))
    else:
        ids |= _last(engrams.exclude(kind=Kind.TASK), 2, Group.CONTINUING)
    return LastSession(said, ids)


def recent_sessions(scope: Scope, limit: int) -> list[Item]:
    latest = sql.fetch(_SUMMARIES, scope.parameters | {"limit": limit})
    why = "It sums up one of the latest sessions."
    return [Item(Group.ACTIVITY, summary, why, date=at.date()) for summary, at in latest]


def of_own_sessions(principal: Principal, spaces: Sequence[Space], scope: Scope) -> Scope:
    """What the team is working on is no end user's business."""
    return scope.within([space.id for space in spaces if space.subject == principal.subject])


def _carries_on(task: str, session: _Session) -> bool:
    """A session's entities are those of its memories, or the main concepts of its summary."""
    task_terms = set(terms(task))
    return any(_most_named(set(one), task_terms) for one in (session.entities, session.concepts))


def _most_named(entities: Collection[str], task_terms: set[str]) -> bool:
    words = [set(terms(entity.replace("-", " "))) for entity in entities]
    named = sum(len(own & task_terms) * 2 > len(own) for own in words)
    return named * 2 > len(entities)


def _last(engrams: QuerySet[Engram], limit: int, group: Group) -> dict[int, Group]:
    ids = list(engrams.reverse().values_list("id", flat=True)[:limit])
    return dict.fromkeys(ids[::-1], group)
