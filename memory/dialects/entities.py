"""The memories about one thing, which is known by an entity's name or as a concept."""

from dataclasses import dataclass
from uuid import UUID

from django.db.models import Q, QuerySet
from django.db.models.functions import Length
from django.utils import timezone

from accounts.principal import Principal, Scope
from accounts.tenancy import enter_team
from memory import access
from memory.access import namespaces
from memory.access.visibility import readable_mentions
from memory.changes.history import RETIRED, Change
from memory.erasure import forgetting
from memory.graph import concepts, labels
from memory.models import LIVE, Engram, Mention, Session
from memory.reading import records
from memory.reading.records import Memory

SOURCE_ENTITY = "source_entity"
"""The metadata key for who observed an episode."""
MAX_VERSIONS = 500


@dataclass(frozen=True)
class Subject:
    name: str
    concept: UUID | None = None
    """None until a worker has joined one of its memories to the graph."""


def is_known(principal: Principal, entity: str) -> bool:
    with enter_team(principal.team_id):
        sessions = Session.objects.filter(
            namespace_id__in=namespaces.readable_ids(principal), actor=principal.actor
        )
        return (
            _about_or_from(principal, entity).exclude(status__in=RETIRED).exists()
            or sessions.filter(participants__contains=[entity]).exists()
        )


def forget_entity(principal: Principal, entity: str) -> forgetting.Removal:
    principal.require(Scope.WRITE, "forget memories")
    with enter_team(principal.team_id), Change(principal, "forgotten") as change:
        return forgetting.forget_own(change, _about_or_from(principal, entity))


def find_subject(principal: Principal, name: str) -> Subject | None:
    """By its exact name in any case, or else by the shortest name that holds this one."""
    with enter_team(principal.team_id):
        mentions = readable_mentions(principal, None).order_by(Length("label"), "id")
        engrams = _live(principal).order_by(Length("entity"), "id")
        for by_label, by_entity in [
            (Q(key=labels.key_of(name)), Q(entity__iexact=name)),
            (Q(label__icontains=name), Q(entity__icontains=name)),
        ]:
            if mention := mentions.filter(by_label).first():
                return Subject(mention.label, mention.concept_id)
            if engram := engrams.filter(by_entity).first():
                return Subject(engram.entity)
    return None


def memories_about(principal: Principal, subject: Subject, limit: int) -> list[Memory]:
    """Newest first."""
    with enter_team(principal.team_id):
        about = _naming(_live(principal), subject).order_by("-occurred_at", "-id")
        return records.load(principal, list(about.values_list("id", flat=True)[:limit]))


def versions_about(principal: Principal, concept_or_memory: UUID) -> list[Memory]:
    """In any status and oldest first, with all that they replaced and were replaced by."""
    with enter_team(principal.team_id):
        visible = access.visible(principal, None)
        mentions = readable_mentions(principal, None)
        name = concepts.names_of(mentions, [concept_or_memory]).get(concept_or_memory, "")
        about = _naming(visible, Subject(name, concept_or_memory))
        reached = about | visible.filter(uuid=concept_or_memory)
        ids: set[int] = set()
        while len(ids) < MAX_VERSIONS and (
            new := set(reached.order_by("-id").values_list("id", flat=True)[:MAX_VERSIONS]) - ids
        ):
            ids |= new
            successors = visible.filter(id__in=new).values("superseded_by")
            reached = visible.filter(Q(superseded_by__in=new) | Q(id__in=successors))
        return records.load(principal, sorted(ids)[-MAX_VERSIONS:])


def _about_or_from(principal: Principal, entity: str) -> QuerySet[Engram]:
    observed = Q(**{f"metadata__{SOURCE_ENTITY}__iexact": entity})
    return access.visible(principal, None).filter(Q(entity__iexact=entity) | observed)


def _live(principal: Principal) -> QuerySet[Engram]:
    live = access.visible(principal, None).filter(status__in=LIVE)
    return live.exclude(expires_at__lte=timezone.now())


def _naming(engrams: QuerySet[Engram], subject: Subject) -> QuerySet[Engram]:
    """An extracted memory has no mentions of its own, so its document's stand in for them."""
    mentions = Mention.objects.filter(concept_id__in=[subject.concept] if subject.concept else [])
    naming = Q(id__in=mentions.exclude(engram=None).values("engram"))
    if subject.name:
        documents = mentions.exclude(document=None).values("document")
        naming |= Q(entity__iexact=subject.name)
        naming |= Q(document__in=documents, text__icontains=subject.name)
    return engrams.filter(naming)
