"""Join directly written memories to the graph."""

from collections.abc import Sequence
from functools import partial
from itertools import chain

from django.db.models import Min

from accounts import setbacks
from accounts.base import locks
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


def waiting_teams() -> list[int]:
    teams = UnlinkedEngram.objects.values("team_id").annotate(first=Min("id")).order_by("first")
    return [row["team_id"] for row in teams]


def link_batch(team_id: int) -> bool:
    """Returns whether this worker found anything to do."""
    rows = setbacks.Rows("linking", team_id)
    with enter_team(team_id):
        # A second worker could only wait for the graph, perhaps until its lock timed out.
        if not locks.take_if_free(locks.OfTeam.LINKING, team_id):
            return False
        queued = UnlinkedEngram.objects.filter(team_id=team_id).order_by("id")
        due = queued.exclude(engram_id__in=rows.resting).select_for_update(skip_locked=True)
        waiting = list(due[:BATCH])
        ids = sorted({one.engram_id for one in waiting})
        linked = set(chain(*rows.each(ids, partial(_link, team_id))))
        queued.filter(id__in=[one.id for one in waiting if one.engram_id in linked]).delete()
    return bool(waiting)


def _link(team_id: int, ids: Sequence[int]) -> Sequence[int]:
    engrams = Engram.objects.filter(id__in=ids)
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
    return ids


def _extract(engram: Engram) -> Extraction:
    """The entity that its writer named is a concept of the memory too."""
    extraction = extract_concepts(engram.text[:MAX_READ_CHARS])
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
