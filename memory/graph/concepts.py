"""Read concepts. A caller sees only what the mentions that they may read support."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import datetime
from itertools import islice
from typing import Any
from uuid import UUID

from django.db.models import Count, F, Func, IntegerField, Max, QuerySet, Sum, Value
from django.db.models.functions import Cast
from pydantic import BaseModel, Field

from accounts.base import sql
from accounts.base.errors import NotFound
from accounts.base.inputs import Input
from accounts.base.paging import Results
from accounts.namespace_names import NamespaceOrEvery
from accounts.principal import Principal
from accounts.tenancy import enter_team
from memory.access.visibility import DOCUMENT, MEMORY, Sight, readable_mentions
from memory.graph import labels, meanings
from memory.models import Mention
from memory.models.graph import SignsField
from memory.text import fields
from memory.text.encoding import Vector, get_encoder

MAX_EVIDENCE = 20
MIN_SIMILARITY = 0.35
OF_EVIDENCE = ("namespace", "document", "engram")
# Enough recent mentions to fill a page of distinct concepts, without reading the whole graph.
_MENTIONS_PER_CONCEPT = 20
_LABELLED = """m.namespace_id + 0 = ANY(%(namespaces)s::bigint[])
    AND NOT m.is_alias AND m.epoch IS NOT NULL"""
_RECENT_LABELS = f"""
    (SELECT m.* FROM (
        SELECT id FROM memory_document d WHERE team_id = %(team)s AND epoch IS NOT NULL
        AND namespace_id + 0 = ANY(%(namespaces)s::bigint[]) AND {DOCUMENT.sql("d")}
        ORDER BY epoch DESC OFFSET 0
    ) d, LATERAL (
        SELECT concept_id, label, epoch FROM memory_mention m
        WHERE document_id = d.id AND {_LABELLED} ORDER BY salience DESC, id LIMIT %(most)s
    ) m LIMIT %(most)s)
    UNION ALL
    (SELECT concept_id, label, epoch FROM memory_mention m
    WHERE team_id = %(team)s AND document_id IS NULL AND {_LABELLED} AND EXISTS (
        SELECT FROM memory_engram e WHERE e.id = m.engram_id
        AND e.status IN ('active', 'pending') AND {MEMORY.sql("e")} OFFSET 0
    ) ORDER BY id DESC LIMIT %(most)s)
"""


class ConceptListing(Input):
    query: fields.Name | None = Field(None, description="Search by meaning; else the most recent.")
    ontology: fields.Name | None = None
    namespace: NamespaceOrEvery | None = None
    limit: fields.Limit = 20


class ConceptName(BaseModel):
    id: UUID
    label: str


class ConceptSummary(ConceptName):
    ontology: str = Field(description="Of its latest mention.")
    epoch: int
    similarity: float | None = None


class ConceptList(Results[ConceptSummary]):
    pass


class Evidence(BaseModel):
    quote: str
    namespace: str
    ontology: str
    epoch: int
    at: datetime
    client: str
    filename: str | None
    job: UUID | None
    memory: UUID | None


class ConceptDetails(ConceptName):
    aliases: list[str]
    ontologies: list[str]
    epoch: int
    mentions: int
    evidence: list[Evidence]


class Ontology(BaseModel):
    name: str
    concepts: int
    documents: int
    epoch: int


class OntologyList(Results[Ontology]):
    pass


def list_concepts(principal: Principal, listing: ConceptListing) -> ConceptList:
    with enter_team(principal.team_id):
        mentions = readable_mentions(principal, [listing.namespace] if listing.namespace else None)
        if listing.ontology:
            mentions = mentions.filter(ontology=listing.ontology)
        if listing.query:
            return ConceptList(results=search(mentions, listing.query, listing.limit))
        return ConceptList(results=recent(mentions, listing.limit))


def get_concept(principal: Principal, concept_id: UUID) -> ConceptDetails:
    with enter_team(principal.team_id):
        return details(readable_mentions(principal), concept_id)


def list_ontologies(principal: Principal) -> OntologyList:
    with enter_team(principal.team_id):
        rows = (
            readable_mentions(principal, None)
            .values(name=F("ontology"))
            .annotate(
                concepts=Count("concept", distinct=True),
                documents=Count("document", distinct=True),
                latest=Max("epoch"),
            )
            .order_by("-latest", "name")
        )
        return OntologyList(results=[Ontology(**row, epoch=row["latest"]) for row in rows])


def recent(mentions: QuerySet[Mention], limit: int) -> list[ConceptSummary]:
    """A concept that is met again moves up. In an epoch, its document's concepts come first."""
    labelled, most = mentions.filter(is_alias=False), limit * _MENTIONS_PER_CONCEPT
    # Each of the two is read along an index, so neither sorts the whole graph.
    of_documents = labelled.filter(document__epoch__isnull=False).order_by(
        "-document__epoch", "-salience", "id"
    )
    of_memories = labelled.filter(document=None).order_by("-id")
    rows = [*_summarised(of_documents[:most]), *_summarised(of_memories[:most])]
    return _first_of_each(sorted(rows, key=lambda one: -(one.epoch or 0)), limit)


def recent_labels(sight: Sight, limit: int) -> list[str]:
    """Those of `recent`, from one prepared statement, since every briefing asks."""
    rows = sql.fetch(_RECENT_LABELS, sight.parameters | {"most": limit * _MENTIONS_PER_CONCEPT})
    first: dict[UUID, str] = {}
    for concept_id, label, _ in sorted(rows, key=lambda row: -row[2]):
        first.setdefault(concept_id, label)
    return list(first.values())[:limit]


def search(mentions: QuerySet[Mention], query: str, limit: int) -> list[ConceptSummary]:
    """One bit a dimension finds the near mentions, and their full vectors order them."""
    vector, key = meanings.vector_of(query), labels.key_of(query)
    named = _summarised(mentions.filter(key=key).order_by("-epoch")[:limit])
    found = _first_of_each([*named, *_nearest(mentions, vector, limit * 5)], limit * 2)
    for concept in found:
        cosine = float(meanings.vector_of(concept.label) @ vector)
        concept.similarity = 1.0 if labels.key_of(concept.label) == key else round(cosine, 3)
    found = [concept for concept in found if (concept.similarity or 0) >= MIN_SIMILARITY]
    label_of = names_of(mentions, [concept.id for concept in found])
    for concept in found:
        concept.label = label_of.get(concept.id, concept.label)  # It may have matched an alias.
    return sorted(found, key=lambda concept: -(concept.similarity or 0))[:limit]


def details(mentions: QuerySet[Mention], concept_id: UUID) -> ConceptDetails:
    own = mentions.filter(concept_id=concept_id)
    label = names_of(mentions, [concept_id]).get(concept_id)
    if label is None:
        raise NotFound("There is no concept with this id.", field="id")
    quoted = own.filter(is_alias=False)
    latest = list(quoted.select_related(*OF_EVIDENCE).order_by("-epoch", "-id")[:MAX_EVIDENCE])
    return ConceptDetails(
        id=concept_id,
        label=label,
        aliases=sorted(set(own.values_list("label", flat=True).distinct()) - {label}),
        ontologies=sorted(own.values_list("ontology", flat=True).distinct()),
        epoch=latest[0].epoch or 0,
        mentions=quoted.count(),
        evidence=[evidence(one, quote) for one in latest for quote in one.quotes][:MAX_EVIDENCE],
    )


def names_of(mentions: QuerySet[Mention], concept_ids: Iterable[UUID]) -> dict[UUID, str]:
    """Each concept's most used label."""
    rows = mentions.filter(concept_id__in=list(concept_ids), is_alias=False)
    uses: dict[UUID, Counter[str]] = defaultdict(Counter)
    counted = rows.values_list("concept_id", "label").annotate(Count("id")).order_by("label")
    for concept_id, label, count in counted:
        uses[concept_id][label] = count
    return {concept_id: counts.most_common(1)[0][0] for concept_id, counts in uses.items()}


def count_quotes(mentions: QuerySet[Mention]) -> int:
    return mentions.aggregate(total=Sum("quotes__len", default=0))["total"]


def _nearest(mentions: QuerySet[Mention], vector: Vector, count: int) -> list[Any]:
    asked = Cast(Value(meanings.signs(vector)), SignsField())
    distance = Func(
        "meaning", asked, function="bit_count", arg_joiner=" # ", output_field=IntegerField()
    )
    model = get_encoder().model_id
    # Nearly always enough of the team's nearest may be read, and the rest need not be checked.
    of_team = Mention.objects.filter(model=model).order_by(distance)[: count * 5]
    likely = mentions.filter(sql.among("id", of_team.values_list("id", flat=True)))
    near = _summarised(likely.order_by(distance)[:count])
    if len(near) < count:
        return _summarised(mentions.filter(model=model).order_by(distance)[:count])
    return near


def _summarised(mentions: QuerySet[Mention]) -> list[Any]:
    return list(mentions.values_list("concept_id", "label", "ontology", "epoch", named=True))


def _first_of_each(rows: Iterable[Any], limit: int) -> list[ConceptSummary]:
    first: dict[UUID, Any] = {}
    for row in rows:
        first.setdefault(row.concept_id, row)
    return [
        ConceptSummary(
            id=one.concept_id, label=one.label, ontology=one.ontology, epoch=one.epoch or 0
        )
        for one in islice(first.values(), limit)
    ]


def evidence(mention: Mention, quote: str) -> Evidence:
    return Evidence(
        quote=quote,
        namespace=mention.namespace.name,
        ontology=mention.ontology,
        epoch=mention.epoch or 0,
        at=mention.created_at,
        client=source.client if (source := mention.document or mention.engram) else "",
        filename=mention.document.filename if mention.document else None,
        job=mention.document.uuid if mention.document else None,
        memory=mention.engram.uuid if mention.engram else None,
    )
