"""Join directly written memories to the graph."""

import logging

from django.db.models import Min

from accounts.models import Team
from accounts.principal import signature
from accounts.tenancy import enter_team
from ingest.extraction import ExtractedConcept, Extraction, extract_concepts
from ingest.extraction.results import MAX_LABEL_CHARS, MAX_QUOTE_CHARS
from memory.graph import labels, linking
from memory.graph.queue import lock_graph, remove_mentions
from memory.kinds import Kind
from memory.models import Engram, Mention, UnlinkedEngram

BATCH = 20
MAX_READ_CHARS = 4000

logger = logging.getLogger(__name__)


def waiting_teams() -> list[int]:
    teams = UnlinkedEngram.objects.values("team_id").annotate(first=Min("id")).order_by("first")
    return [row["team_id"] for row in teams]


def link_batch(team_id: int) -> bool:
    """Returns whether this worker found anything to do."""
    with enter_team(team_id):
        queued = UnlinkedEngram.objects.filter(team_id=team_id).order_by("id")
        waiting = list(queued.select_for_update(skip_locked=True)[:BATCH])
        engrams = Engram.objects.filter(id__in=[one.engram_id for one in waiting])
        found = {
            engram: _extract(engram)
            for engram in engrams.exclude(kind=Kind.EPISODE).select_related("user").order_by("id")
        }
        if found:
            lock_graph(team_id)
            # One that was purged or moved in the meantime is no longer among these.
            present = set(engrams.values_list("id", "namespace_id"))
            remove_mentions(Mention.objects.filter(engram__in=list(found)))
            epoch = Team.objects.get(id=team_id).epoch
            for engram, extraction in found.items():
                if (engram.id, engram.namespace_id) in present:
                    linking.link(_source(engram, epoch), extraction.concepts, extraction.relations)
        queued.filter(id__in=[one.id for one in waiting]).delete()
    return bool(waiting)


def _extract(engram: Engram) -> Extraction:
    """The entity that its writer named is a concept of the memory too."""
    try:
        extraction = extract_concepts(engram.text[:MAX_READ_CHARS])
    except Exception:  # One text must not hold up all that are queued behind it.
        logger.exception("No concepts could be taken from memory %s.", engram.uuid)
        extraction = Extraction()
    concepts = extraction.concepts
    named = {labels.key_of(concept.label) for concept in concepts}
    if 0 < len(engram.entity) <= MAX_LABEL_CHARS and labels.key_of(engram.entity) not in named:
        concepts += (ExtractedConcept(engram.entity, (), (engram.text[:MAX_QUOTE_CHARS],), 0.5),)
    linking.encode_ahead(concepts)
    return Extraction(concepts=concepts, relations=extraction.relations)


def _source(engram: Engram, epoch: int) -> linking.Source:
    ontology = signature(engram.client, engram.user.email if engram.user else None)
    return linking.Source(
        engram.team_id, engram.namespace_id, ontology, engram_id=engram.id, epoch=epoch
    )
