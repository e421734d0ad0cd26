"""Search the text of ingested documents, which recall leaves alone unless it is asked."""

from datetime import datetime
from uuid import UUID

from django.db.models import QuerySet
from django.db.models.expressions import RawSQL
from django.utils import timezone
from pgvector import HalfVector
from pgvector.django import MaxInnerProduct
from pydantic import BaseModel, Field

from accounts.base import sql
from accounts.base.errors import NotFound
from accounts.base.inputs import Input
from accounts.base.paging import Results
from accounts.principal import Principal
from accounts.tenancy import enter_team
from memory.access.namespaces import NamespaceNames
from memory.access.visibility import readable_documents
from memory.models import Document, Excerpt
from memory.sources import ranking
from memory.text import fields
from memory.text.encoding import get_encoder
from memory.text.subjects import OptionalSubject

NEWEST_DOCUMENTS = 2000
"""Excerpts are scanned, so a search reaches back no further than this."""
SHORTLIST = 40
_SHARED_TERMS = "(SELECT count(*) FROM unnest(%s::bigint[]) term WHERE term = ANY(terms))"


class SourceSearch(Input):
    query: fields.Text
    namespaces: NamespaceNames | None = None
    subject: OptionalSubject = None
    ontology: fields.Name | None = None
    limit: fields.Limit = 5


class SourcePassage(BaseModel):
    id: UUID = Field(description="Give it as `passage` when saving, to make a memory of it.")
    text: str
    score: float
    job: UUID
    date: datetime
    chunk: int
    filename: str
    ontology: str
    namespace: str


class SourcePassages(Results[SourcePassage]):
    pass


def search_sources(principal: Principal, search: SourceSearch) -> SourcePassages:
    with enter_team(principal.team_id):
        documents = readable_documents(principal.about(search.subject), search.namespaces)
        if search.ontology:
            documents = documents.filter(ontology=search.ontology)
        return SourcePassages(results=best_passages(documents, search.query, search.limit))


def best_passages(
    documents: QuerySet[Document],
    query: str,
    limit: int,
    min_score: float = ranking.RELATED,
    period: ranking.Period | None = None,
) -> list[SourcePassage]:
    """Call this inside the team."""
    question = ranking.Question.of(query, period)
    documents = documents.exclude(expires_at__lte=timezone.now())
    within = documents.order_by("-id").values("id")[:NEWEST_DOCUMENTS]
    shortlist = _shortlist(Excerpt.objects.filter(document__in=within), question, limit)
    return [_as_passage(*one) for one in ranking.best(question, shortlist, limit, min_score)]


def get_passage(principal: Principal, passage_id: UUID) -> SourcePassage:
    with enter_team(principal.team_id):
        excerpts = Excerpt.objects.filter(document__in=readable_documents(principal))
        if excerpt := excerpts.filter(uuid=passage_id).first():
            return _as_passage(excerpt, 1)
    raise NotFound("There is no such passage; search the sources again.", field="passage")


def _shortlist(
    excerpts: QuerySet[Excerpt], question: ranking.Question, limit: int
) -> list[Excerpt]:
    """The nearest by meaning, and those that share the most words."""
    nearest = excerpts.filter(model=get_encoder().model_id).order_by(
        MaxInnerProduct("vector", HalfVector(question.vector))
    )
    sharing = excerpts.filter(terms__overlap=question.term_ids).order_by(
        RawSQL(_SHARED_TERMS, [sql.array(question.term_ids)]).desc(), "-id"
    )
    size = max(SHORTLIST, limit)
    ids = {one for best in (nearest, sharing) for one in best.values_list("id", flat=True)[:size]}
    found = Excerpt.objects.filter(id__in=ids).select_related("document__namespace")
    return list(found.defer("document__left_out").order_by("-id"))


def _as_passage(excerpt: Excerpt, score: float) -> SourcePassage:
    document = excerpt.document
    return SourcePassage(
        id=excerpt.uuid,
        text=excerpt.text,
        score=round(score, 4),
        job=document.uuid,
        date=document.date,
        chunk=excerpt.chunk,
        filename=document.filename,
        ontology=document.ontology,
        namespace=document.namespace.name,
    )
