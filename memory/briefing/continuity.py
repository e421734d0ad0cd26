"""Pick up where the caller's last session stopped."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from django.db.models import QuerySet
from django.utils import timezone

from accounts.principal import Principal
from memory.access.namespaces import Space
from memory.access.visibility import Sight
from memory.briefing.items import Group, Item
from memory.kinds import Kind
from memory.models import LIVE, Engram, Mention, Session
from memory.reading.records import Memory
from memory.text.terms import terms

MAIN_CONCEPTS = 3
MAX_OPEN_TASKS = 10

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


def from_last_session(principal: Principal, spaces: Sequence[Space], task: str) -> LastSession:
    """What it left open is always offered. It leads the briefing if the task carries it on."""
    session = _last_session(principal, spaces)
    if session is None:
        return LastSession()
    # Some of its memories may since have been moved where this caller cannot read them.
    engrams = Engram.objects.filter(
        session=session, namespace=session.namespace_id, status__in=LIVE
    )
    engrams = engrams.exclude(expires_at__lte=timezone.now()).order_by("position")
    day = session.active_at.date()
    if not (task and _carries_on(task, session, engrams)):
        why = "Your last session left it open."
        return LastSession([Item(Group.TASKS, text, why, date=day) for text in session.open_items])
    said = [Item(Group.LEFT_OPEN, text, _CARRIED_ON, date=day) for text in session.open_items]
    ids = _last(engrams.filter(kind=Kind.TASK), MAX_OPEN_TASKS, Group.LEFT_OPEN)
    if session.summary:
        said.append(Item(Group.CONTINUING, session.summary, _CARRIED_ON, date=day))
    else:
        ids |= _last(engrams.exclude(kind=Kind.TASK), 2, Group.CONTINUING)
    return LastSession(said, ids)


def recent_sessions(principal: Principal, spaces: Sequence[Space], limit: int) -> list[Item]:
    sessions = Sight(principal, spaces, reviewing=False).sessions().exclude(summary="")
    latest = sessions.order_by("-active_at").values_list("summary", "active_at")[:limit]
    why = "It sums up one of the latest sessions."
    return [Item(Group.ACTIVITY, summary, why, date=at.date()) for summary, at in latest]


def _last_session(principal: Principal, spaces: Sequence[Space]) -> Session | None:
    """A session that has only been opened, as the present one may be, has nothing to tell."""
    own = Sight(principal, spaces, reviewing=False).sessions().filter(actor=principal.actor)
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


def _last(engrams: QuerySet[Engram], limit: int, group: Group) -> dict[int, Group]:
    ids = list(engrams.reverse().values_list("id", flat=True)[:limit])
    return dict.fromkeys(ids[::-1], group)
