"""Where the graph came from: documents, their passages, their epochs and their ontologies."""

from datetime import datetime
from uuid import UUID

from django.db.models import Count, Exists, Max, OuterRef, Q, QuerySet
from pydantic import BaseModel

from accounts.base.errors import NotFound
from accounts.base.inputs import EndInstant, Input, Instant
from accounts.principal import Principal
from accounts.tenancy import enter_team
from memory.access.visibility import readable_documents, readable_mentions
from memory.graph import concepts
from memory.models import Chunk, Document, Edge, Mention
from memory.text import fields

MAX_FILES = 100
MAX_CONCEPTS = 10


class Contribution(BaseModel):
    """What some documents or memories gave the graph, as far as the caller may read it."""

    concepts: int
    chunks: int
    quotes: int
    links: int


class DocumentContribution(Contribution):
    new_concepts: int


class OntologyDetails(Contribution):
    name: str
    epoch: int
    files: int
    latest_files: list[str]


class Passage(BaseModel):
    text: str
    filename: str
    ontology: str


class EpochListing(Input):
    since: Instant | None = None
    until: EndInstant | None = None
    actor: fields.Name | None = None
    """An email address, or the name of a client."""
    below: int | None = None


class Epoch(BaseModel):
    number: int
    at: datetime
    actor: str
    ontology: str


def get_passage(principal: Principal, document_id: UUID, number: int) -> Passage:
    with enter_team(principal.team_id):
        documents = readable_documents(principal).filter(uuid=document_id)
        chunk = Chunk.objects.filter(document__in=documents, number=number).first()
        if chunk is None:
            raise NotFound("There is no source with this id.", field="source_id")
        document = chunk.document
        return Passage(text=chunk.text, filename=document.filename, ontology=document.ontology)


def chunk_quoted(principal: Principal, document_id: UUID, quote: str) -> int:
    """The number of the chunk that a quote is from."""
    with enter_team(principal.team_id):
        documents = readable_documents(principal).filter(uuid=document_id)
        chunks = Chunk.objects.filter(document__in=documents, text__contains=quote[:40])
        return chunks.order_by("number").values_list("number", flat=True).first() or 0


def main_concepts(principal: Principal, document_id: UUID) -> list[concepts.ConceptName]:
    with enter_team(principal.team_id):
        own = readable_mentions(principal).filter(document__uuid=document_id)
        salient = own.filter(is_alias=False).order_by("-salience", "id")[:MAX_CONCEPTS]
        return [concepts.ConceptName(id=one.concept_id, label=one.label) for one in salient]


def of_document(principal: Principal, document_id: UUID) -> DocumentContribution:
    with enter_team(principal.team_id):
        mentions = readable_mentions(principal)
        own = mentions.filter(document__uuid=document_id, is_alias=False)
        earlier = mentions.filter(concept=OuterRef("concept"), id__lt=OuterRef("id"))
        documents = readable_documents(principal).filter(uuid=document_id)
        return DocumentContribution(
            **dict(_contribution(mentions, own, documents)),
            new_concepts=own.filter(~Exists(earlier)).count(),
        )


def get_ontology(principal: Principal, name: str) -> OntologyDetails:
    with enter_team(principal.team_id):
        mentions = readable_mentions(principal, None)
        own, documents = (
            mentions.filter(ontology=name),
            readable_documents(principal, None).filter(ontology=name),
        )
        epochs = [rows.aggregate(latest=Max("epoch"))["latest"] for rows in (own, documents)]
        if epochs == [None, None]:
            raise NotFound("There is no ontology of this name.", field="ontology_name")
        filenames = documents.order_by("-epoch").values_list("filename", flat=True)
        return OntologyDetails(
            **dict(_contribution(mentions, own, documents)),
            name=name,
            epoch=max(epoch or 0 for epoch in epochs),
            files=documents.count(),
            latest_files=list(filenames[:MAX_FILES]),
        )


def chunks_by_ontology(principal: Principal) -> dict[str, int]:
    with enter_team(principal.team_id):
        return dict(
            readable_documents(principal, None).values_list("ontology").annotate(Count("chunks"))
        )


def list_epochs(principal: Principal, listing: EpochListing, limit: int) -> list[Epoch]:
    """Newest first. Each is the completion of one document."""
    given = {
        "created_at__gte": listing.since,
        "created_at__lte": listing.until,
        "epoch__lt": listing.below,
    }
    with enter_team(principal.team_id):
        documents = readable_documents(principal, None).filter(
            **{k: v for k, v in given.items() if v}
        )
        if listing.actor:
            documents = documents.filter(Q(user__email=listing.actor) | Q(client=listing.actor))
        rows = documents.order_by("-epoch").values_list(
            "epoch", "created_at", "user__email", "client", "ontology"
        )
        return [
            Epoch(number=number or 0, at=at, actor=email or client, ontology=ontology)
            for number, at, email, client, ontology in rows[:limit]
        ]


def _contribution(
    readable: QuerySet[Mention], own: QuerySet[Mention], documents: QuerySet[Document]
) -> Contribution:
    return Contribution(
        concepts=own.values("concept").distinct().count(),
        quotes=concepts.count_quotes(own),
        chunks=Chunk.objects.filter(document__in=documents).count(),
        links=Edge.objects.filter(source__in=own, target__in=readable).count(),
    )
