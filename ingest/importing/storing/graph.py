"""Store an import's concepts, mentions and edges."""

from uuid import uuid4

from django.utils import timezone

from accounts.base import sql
from accounts.namespace_names import EVERY
from ingest.importing.storing.step import NOT_NEW, THERE_ALREADY, Rows, Step
from ingest.interchange.reach import Reach
from ingest.interchange.records import ConceptRecord, EdgeRecord, MentionRecord
from ingest.models import Outcome
from memory.graph import labels, meanings
from memory.graph.queue import lock_graph
from memory.models import Concept, Document, Edge, Engram, Mention
from memory.text.encoding import get_encoder

_KNOWN = """
    SELECT wanted.key, m.* FROM unnest(%s::text[]) wanted(key), LATERAL (
        SELECT concept_id FROM memory_mention WHERE team_id = %s AND key = wanted.key COLLATE "C"
        LIMIT 1
    ) m
"""
_NAMESPACES = """
    SELECT o.* FROM unnest(%s::bigint[]) wanted(id),
    LATERAL (SELECT id, namespace_id FROM {table} WHERE id = wanted.id OFFSET 0) o
"""
_MENTIONED = """
    SELECT m.* FROM unnest(%s::bigint[]) wanted(id),
    LATERAL (SELECT engram_id, key FROM memory_mention WHERE engram_id = wanted.id OFFSET 0) m
"""


def store_concepts(step: Step, rows: Rows[ConceptRecord]) -> None:
    """One that the team has under the same label stays the one. A new one is made by a mention."""
    keys = [labels.key_of(record.label) for _, record in rows]
    known = dict(sql.fetch(_KNOWN, [keys, step.team_id]))
    # The report must not tell of a concept that only a private namespace has.
    readable = Reach(step.sender, EVERY).mentions().filter(concept_id__in=known.values())
    seen = set(readable.values_list("concept_id", flat=True).distinct())
    for (row, _), key in zip(rows, keys, strict=True):
        row.concept_id = known.get(key) or uuid4()
        if row.concept_id in seen:
            row.settle(Outcome.SKIPPED, THERE_ALREADY)
        else:
            row.settle(Outcome.CREATED)


def store_mentions(step: Step, rows: Rows[MentionRecord]) -> None:
    concepts = step.earlier("concept", (record.concept for _, record in rows))
    engrams = step.created(Engram, "memory", (record.memory for _, record in rows))
    documents = step.created(Document, "document", (record.document for _, record in rows))
    made = []
    for row, record in rows:
        concept_id = concepts[record.concept].concept_id
        if concept_id is None or not (record.memory in engrams or record.document in documents):
            row.settle(Outcome.SKIPPED, NOT_NEW)
        elif step.dry_run:
            row.settle(Outcome.CREATED)
        else:
            mention = _mention(step, record)
            mention.concept_id, mention.engram_id = concept_id, engrams.get(record.memory)
            mention.document_id = None if mention.engram_id else documents[record.document]
            made.append((row, mention))
    if made:
        _insert(step, [mention for _, mention in made])
        step.reach_epoch(mention.epoch for _, mention in made)
    for row, mention in made:
        row.settle(Outcome.CREATED if mention.id else Outcome.SKIPPED, target_id=mention.id)


def _mention(step: Step, record: MentionRecord) -> Mention:
    encoder = get_encoder()
    if record.model == f"{encoder.model_id:x}" and len(record.meaning) * 4 == encoder.dimensions:
        meaning = f"{int(record.meaning, 16):0{encoder.dimensions}b}"
    else:
        meaning = meanings.signs(meanings.meaning_of(record.label, record.quotes))
    return Mention(
        **record.model_dump(
            include={"label", "is_alias", "quotes", "salience", "ontology", "epoch"}
        ),
        team_id=step.team_id,
        key=labels.key_of(record.label),
        created_at=record.created_at or timezone.now(),
        model=encoder.model_id,
        meaning=meaning,
    )


def _insert(step: Step, mentions: list[Mention]) -> None:
    lock_graph(step.team_id)
    engram_ids = sql.array({one.engram_id for one in mentions if one.engram_id})
    document_ids = sql.array({one.document_id for one in mentions if one.document_id})
    of_engram = dict(sql.fetch(_NAMESPACES.format(table="memory_engram"), [engram_ids]))
    of_document = dict(sql.fetch(_NAMESPACES.format(table="memory_document"), [document_ids]))
    # While an import is stopped, a worker links its memories by itself.
    linked = set(sql.fetch(_MENTIONED, [engram_ids]))
    new = [one for one in mentions if (one.engram_id, one.key) not in linked]
    for one in new:
        one.namespace_id = of_engram.get(one.engram_id) or of_document[one.document_id]
    concepts = (Concept(id=one, team_id=step.team_id) for one in {one.concept_id for one in new})
    Concept.objects.bulk_create(concepts, ignore_conflicts=True)
    Mention.objects.bulk_create(new)


def store_edges(step: Step, rows: Rows[EdgeRecord]) -> None:
    lock_graph(step.team_id)
    ends = (ref for _, edge in rows for ref in (edge.source, edge.target))
    mentions = step.created(Mention, "mention", ends)
    edges = []
    for row, edge in rows:
        if edge.source not in mentions or edge.target not in mentions:
            row.settle(Outcome.SKIPPED, NOT_NEW)
            continue
        row.settle(Outcome.CREATED)
        edges.append(
            Edge(
                team_id=step.team_id,
                source_id=mentions[edge.source],
                target_id=mentions[edge.target],
                type=edge.relation,
                confidence=edge.confidence,
                quote=edge.quote,
            )
        )
    if not step.dry_run:
        Edge.objects.bulk_create(edges, ignore_conflicts=True)
