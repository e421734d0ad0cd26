"""Search, list and get. Mem0 has no archive, so a memory that has faded is shown like any other."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any, Literal
from uuid import UUID

from django.db.models import Count, Max, Min, QuerySet
from django.db.models.fields.json import KeyTextTransform
from django.utils import timezone
from pydantic import BaseModel, Field, PrivateAttr

from accounts.base import sql
from accounts.base.inputs import Input
from accounts.principal import Principal
from accounts.tenancy import enter_team
from memory import access
from memory.access import namespaces
from memory.changes.history import RETIRED
from memory.dialects.mem0 import filters, owners
from memory.dialects.mem0.filters import EndTime, Selection, Time
from memory.dialects.mem0.owners import NO_USER, SCOPES
from memory.models import Engram, Event
from memory.organising import subjects
from memory.reading import records
from memory.reading.listing import get_memory
from memory.reading.records import Memory
from memory.recall.service import Recalled, RecallRequest, recall
from memory.search import scope as searching
from memory.text import fields
from memory.text.fields import SCOPE

MAX_PAGE = 1000

_STANDING = "e.status IN ('active', 'pending', 'archived')"
_UNEXPIRED = "(e.expires_at IS NULL OR e.expires_at > %(now)s)"
_NEWEST = """
    SELECT e.uuid, e.id, count(*) OVER () FROM memory_engram e
    WHERE e.team_id = %(team)s AND e.namespace_id = ANY(%(namespaces)s::bigint[]) AND {}
    ORDER BY e.uuid DESC LIMIT %(limit)s
"""

Size = Annotated[int, Field(ge=1, le=MAX_PAGE), fields.Number]


class Paging(Input):
    page: Annotated[int, Field(ge=1, le=10**6)] = 1
    page_size: Size = 100

    @property
    def span(self) -> slice:
        return slice((self.page - 1) * self.page_size, self.page * self.page_size)


class Finding(Input):
    filters: dict[str, Any] = {}
    metadata: dict[str, Any] = {}
    categories: list[Any] = []
    start_date: Time | None = None
    end_date: EndTime | None = None
    show_expired: fields.Switch = False
    latest_only: fields.Switch = False

    def selections(self, principal: Principal) -> list[Selection]:
        beside = {
            "metadata": self.metadata,
            "categories": self.categories,
            "created_at": {"gte": self.start_date} if self.start_date else None,
            "timestamp": {"lte": self.end_date} if self.end_date else None,
        }
        wanted = self.filters
        if beside := {name: value for name, value in beside.items() if value}:
            wanted = beside | ({"AND": [wanted]} if wanted else {})
        if principal.subject and not wanted:
            wanted = {"user_id": principal.subject}
        return filters.select(principal, wanted)

    def scope(self, one: Selection, namespace_ids: Sequence[int]) -> searching.Scope:
        scope = searching.Scope.seen_by(one.principal.team_id, namespace_ids, one.principal.actor)
        scope = one.narrow(scope.where_usually(_STANDING))
        return scope if self.show_expired else scope.where_usually(_UNEXPIRED, now=timezone.now())


class Search(Finding):
    query: fields.Text
    top_k: Size = 10
    threshold: fields.Share = 0


class Entity(BaseModel):
    type: Literal["user", "agent", "app", "run"]
    name: str
    total_memories: int
    created_at: datetime
    updated_at: datetime


class _Recall(RecallRequest):
    _of: tuple[Search, Selection] = PrivateAttr()

    def scope(self, principal: Principal, namespace_ids: Sequence[int]) -> searching.Scope:
        return self._of[0].scope(self._of[1], namespace_ids)


def search(principal: Principal, wanted: Search) -> list[Recalled]:
    found: list[Recalled] = []
    for one in wanted.selections(principal):
        request = _Recall(query=wanted.query, min_score=wanted.threshold)
        request = request.model_copy(update={"limit": wanted.top_k})  # It may be above recall's.
        request._of = wanted, one
        found += recall(one.principal, request).results
    found = [one for one in found if not (wanted.latest_only and one.outdated_by)]
    return sorted(found, key=lambda one: -one.score)[: wanted.top_k]


def get_all(principal: Principal, wanted: Finding, paging: Paging) -> tuple[int, list[Memory]]:
    """How many there are, and a page of them, newest first."""
    selections, total, rows = wanted.selections(principal), 0, []
    with enter_team(principal.team_id):
        for one in selections:
            scope = wanted.scope(one, namespaces.readable_ids(one.principal))
            values = scope.parameters | {"limit": paging.span.stop}
            rows += (found := sql.fetch(_NEWEST.format(scope.condition), values))
            total += found[0][2] if found else 0
        page = sorted(rows, reverse=True)[paging.span]
        return total, records.load(principal, [row[1] for row in page])


def get(principal: Principal, memory_id: UUID) -> Memory:
    memory = get_memory(owners.owning(principal, memory_id), memory_id)
    if memory.status in RETIRED:
        raise owners.no_memory(memory_id)
    return memory


def made_by(principal: Principal, change_id: UUID) -> list[Memory]:
    """What one of this key's own adds stored."""
    with enter_team(principal.team_id):
        events = Event.objects.filter(change=change_id, action="created", **principal.attribution)
        ids = list(events.values_list("memory", flat=True)[:MAX_PAGE])
        if not (ids and (owner := subjects.about_memory(principal, ids[0])).subject):
            return []
        made = access.visible(owner.alone()).filter(uuid__in=ids).order_by("id")
        return records.load(owner, list(made.values_list("id", flat=True)))


def entities(principal: Principal, paging: Paging) -> tuple[int, list[Entity]]:
    """The users by name, and then the agents, apps and runs that have memories without a user."""
    with enter_team(principal.team_id):
        count, users = subjects.numbered(principal, paging.span, without=NO_USER)
        found = [
            Entity(
                type="user",
                name=one.subject,
                total_memories=one.memories,
                created_at=one.created_at,
                updated_at=one.active_at,
            )
            for one in users
        ]
        for name in SCOPES:
            rows = _by_scope(principal, name)
            span = slice(max(paging.span.start - count, 0), max(paging.span.stop - count, 0))
            found += [Entity(type=name.removesuffix("_id"), **row) for row in rows[span]]
            count += rows.count()
    return count, found


def _by_scope(principal: Principal, name: str) -> QuerySet[Engram, Any]:
    engrams = access.visible(owners.acting_for(principal, None)).exclude(status__in=RETIRED)
    named = engrams.filter(metadata__has_key=SCOPE + name)
    rows = named.values(name=KeyTextTransform(SCOPE + name, "metadata")).order_by("name")
    return rows.annotate(
        total_memories=Count("id"), created_at=Min("recorded_at"), updated_at=Max("updated_at")
    )
