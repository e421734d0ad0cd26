"""Search the text of ingested documents, which recall leaves alone unless it is asked."""

from collections.abc import Collection
from uuid import UUID

from django.db.models import Exists, OuterRef, Q
from django.db.models.expressions import RawSQL
from pydantic import BaseModel

from accounts.base import sql
from accounts.base.inputs import Input
from accounts.principal import Principal
from accounts.tenancy import enter_team
from memory.access import namespaces
from memory.access.namespaces import NamespaceNames
from memory.models import Chunk, Document, Engram
from memory.search import passages
from memory.text import fields
from memory.text.encoding import get_encoder
from memory.text.terms import term_id, terms

MAX_TERMS = 48
_SHARED_TERMS = "(SELECT count(*) FROM unnest(%s::bigint[]) term WHERE term = ANY(terms))"


class SourceSearch(Input):
    query: fields.Text
    namespaces: NamespaceNames | None = None
    ontology: fields.Name | None = None
    limit: fields.Limit = 5


class SourcePassage(BaseModel):
    text: str
    job: UUID
    chunk: int
    filename: str
    ontology: str
    namespace: str


class SourcePassages(BaseModel):
    results: list[SourcePassage]


def term_ids(text: str) -> list[int]:
    return [term_id(term) for term in dict.fromkeys(terms(text))]


def follow_review(document_ids: Collection[int]) -> None:
    """A finished document is open to teammates once all its memories are, and no longer."""
    memories = Engram.objects.filter(document=OuterRef("pk"))
    finished = Document.objects.filter(Exists(memories), id__in=document_ids, epoch__isnull=False)
    finished.update(approved=~Exists(memories.filter(held=True)))


def search_sources(principal: Principal, search: SourceSearch) -> SourcePassages:
    """Keywords choose the chunks and a passage in each; meaning breaks the ties."""
    wanted = term_ids(search.query)[:MAX_TERMS]
    with enter_team(principal.team_id):
        chunks = Chunk.objects.filter(
            Q(document__approved=True) | Q(document__actor=principal.actor),
            document__namespace_id__in=namespaces.readable_ids(principal, search.namespaces),
            document__epoch__isnull=False,
            terms__overlap=wanted,
        )
        if search.ontology:
            chunks = chunks.filter(document__ontology=search.ontology)
        best = chunks.order_by(RawSQL(_SHARED_TERMS, [sql.array(wanted)]).desc(), "-id")
        found = [
            _best_passage(chunk, set(wanted))
            for chunk in best.select_related("document__namespace")[: search.limit + 10]
        ]
    encoder = get_encoder()
    asked = encoder.encode(search.query).vector
    found.sort(key=lambda pair: -pair[0] - float(encoder.encode(pair[1].text).vector @ asked))
    return SourcePassages(results=[passage for _, passage in found[: search.limit]])


def _best_passage(chunk: Chunk, wanted: set[int]) -> tuple[float, SourcePassage]:
    shares = {
        text: len(wanted.intersection(term_ids(text))) / len(wanted)
        for text in passages.split(chunk.text)
    }
    text = max(shares, key=shares.__getitem__)
    return shares[text], SourcePassage(
        text=text.strip(),
        job=chunk.document.uuid,
        chunk=chunk.number,
        filename=chunk.document.filename,
        ontology=chunk.document.ontology,
        namespace=chunk.document.namespace.name,
    )
