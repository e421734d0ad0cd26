"""Find the items that could go into a briefing, each group's best first."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from uuid import UUID

from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from accounts.base import sql
from accounts.principal import Principal
from memory.access.namespaces import Space
from memory.briefing.groups import GROUP_OF_KIND, Group, Item
from memory.graph import concepts
from memory.models import Document, Session
from memory.reading import records
from memory.recall.ranking import Asking, rank
from memory.recall.scoring import RELEVANT
from memory.search.scope import Scope

MOST_RELEVANT = 50


def memories(
    principal: Principal, spaces: Sequence[Space], task: str | None, per_group: int
) -> list[Item]:
    """What bears on the task comes first; the rest of each group is filled with the strongest."""
    scope = Scope.of_live(principal.team_id, [space.id for space in spaces], principal.actor)
    vouched, unconfirmed = scope.where_usually("NOT e.unconfirmed"), scope.where("e.unconfirmed")
    # Found apart, so that however many were extracted, the others are the same.
    scopes = [vouched, unconfirmed] if unconfirmed.some(1) else [vouched]
    return [item for one in scopes for item in _best(principal, one, spaces, task, per_group)]


def _best(
    principal: Principal, scope: Scope, spaces: Sequence[Space], task: str | None, per_group: int
) -> list[Item]:
    ids = list(dict.fromkeys(_standing(scope, per_group)))
    ranked = rank(task, Asking(scope, spaces, MOST_RELEVANT, timezone.now(), ids)) if task else []
    scores = {one.id: one.score for one in ranked}
    found = records.load_fields(principal, [*ids, *(i for i in scores if scores[i] >= RELEVANT)])
    items = [
        Item(_group_of(memory), memory.text, memory, scores.get(engram_id))
        for engram_id, memory in ((one, records.Memory(**found[one])) for one in found)
    ]
    return sorted(items, key=_worth, reverse=True)


def _worth(item: Item) -> tuple[float, float, float, datetime, UUID]:
    assert item.memory is not None
    relevance = round(item.score, 2) if item.score and item.score >= RELEVANT else 0
    strength = 0 if item.group == Group.ACTIVITY else item.memory.strength
    likelihood = item.memory.confidence if item.memory.is_unconfirmed else 1
    return relevance, strength, likelihood, item.memory.occurred_at, item.memory.id


def recent_sessions(principal: Principal, spaces: Sequence[Space], limit: int) -> list[Item]:
    unapproved = Document.objects.filter(session=OuterRef("pk"), approved=False)
    sessions = Session.objects.filter(
        ~Exists(unapproved) | Q(actor=principal.actor),
        sql.among("namespace_id", (space.id for space in spaces)),
        team_id=principal.team_id,
    ).exclude(summary="")
    summaries = sessions.order_by("-active_at").values_list("summary", flat=True)[:limit]
    return [Item(Group.ACTIVITY, summary) for summary in summaries]


def recent_concepts(principal: Principal, names: Sequence[str] | None, limit: int) -> list[Item]:
    latest = concepts.recent(concepts.readable_mentions(principal, names), limit)
    return [Item(Group.CONCEPTS, concept.label) for concept in latest]


def _standing(scope: Scope, per_group: int) -> Iterator[int]:
    yield from scope.where("e.pinned").newest(100)
    for group in dict.fromkeys(GROUP_OF_KIND.values()):
        kinds = [kind for kind, its_group in GROUP_OF_KIND.items() if its_group == group]
        yield from scope.where("NOT e.pinned").of_kinds(kinds).newest(per_group)
        if group != Group.ACTIVITY:
            yield from scope.of_kinds(kinds).strongest(per_group)


def _group_of(memory: records.Memory) -> Group:
    return Group.PINNED if memory.pinned else GROUP_OF_KIND[memory.kind]
