"""Pick up where the caller's last session stopped."""

from collections.abc import Collection, Sequence

from django.db.models import QuerySet
from django.utils import timezone

from accounts.base import sql
from accounts.principal import Principal
from memory.access.namespaces import Space
from memory.briefing.groups import Group, Item
from memory.kinds import Kind
from memory.models import LIVE, Engram, Mention, Session
from memory.reading import records
from memory.text.terms import terms

MAIN_CONCEPTS = 3
MAX_OPEN_TASKS = 10


def from_last_session(
    principal: Principal, spaces: Sequence[Space], task: str | None
) -> list[Item]:
    """What it left open is always offered. It leads the briefing if the task carries it on."""
    session = _last_session(principal, spaces)
    if session is None:
        return []
    # Some of its memories may since have been moved where this caller cannot read them.
    engrams = Engram.objects.filter(
        session=session, namespace=session.namespace_id, status__in=LIVE
    )
    engrams = engrams.exclude(expires_at__lte=timezone.now()).order_by("position")
    if not (task and _carries_on(task, session, engrams)):
        return [Item(Group.TASKS, text) for text in session.open_items]
    doing = [Item(Group.CONTINUING, session.summary)] if session.summary else []
    doing = doing or _items(principal, Group.CONTINUING, engrams.exclude(kind=Kind.TASK), 2)
    left_open = [Item(Group.LEFT_OPEN, text) for text in session.open_items]
    left_open += _items(principal, Group.LEFT_OPEN, engrams.filter(kind=Kind.TASK), MAX_OPEN_TASKS)
    return doing + left_open


def _last_session(principal: Principal, spaces: Sequence[Space]) -> Session | None:
    """A session that has only been opened, as the present one may be, has nothing to tell."""
    own = Session.objects.filter(
        sql.among("namespace_id", (space.id for space in spaces)),
        team_id=principal.team_id,
        actor=principal.actor,
    )
    return own.exclude(length=0, summary="", open_items=[]).order_by("-active_at").first()


def _carries_on(task: str, session: Session, engrams: QuerySet[Engram]) -> bool:
    """A session's entities are those of its memories, or the main concepts of its summary."""
    entities = set(
        engrams.exclude(entity="").order_by().values_list("entity", flat=True).distinct()
    )
    mentions = Mention.objects.filter(document__session=session).order_by("-salience")
    main_concepts = set(mentions.values_list("label", flat=True)[:MAIN_CONCEPTS])
    task_terms = set(terms(task))
    return _most_named(entities, task_terms) or _most_named(main_concepts, task_terms)


def _most_named(entities: Collection[str], task_terms: set[str]) -> bool:
    words = [set(terms(entity.replace("-", " "))) for entity in entities]
    named = sum(len(own & task_terms) * 2 > len(own) for own in words)
    return named * 2 > len(entities)


def _items(principal: Principal, group: Group, engrams: QuerySet[Engram], limit: int) -> list[Item]:
    ids = list(engrams.reverse().values_list("id", flat=True)[:limit])
    return [Item(group, memory.text, memory) for memory in records.load(principal, ids[::-1])]
