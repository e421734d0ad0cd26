"""An application's end users: list them, find whose a memory is, and erase one."""

from collections import Counter
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import Count, Max, Min, QuerySet
from pydantic import BaseModel, Field

from accounts import audit
from accounts.base.errors import NotFound
from accounts.base.inputs import Input
from accounts.base.paging import Page
from accounts.principal import Principal, Scope
from accounts.subject_names import SubjectName
from accounts.tenancy import enter_team
from memory.access import namespaces
from memory.erasure import purging, replies
from memory.erasure.signals import erasing_subject
from memory.graph.queue import remove_mentions
from memory.models import LIVE, Document, Engram, Mention, Namespace, Use
from memory.reading.listing import MemoryListing, MemoryPage, list_memories
from memory.text import fields
from memory.text.subjects import Subject

BATCH = 500


class SubjectListing(Input):
    starting: SubjectName | None = Field(None, description="Only those that begin with this.")
    limit: fields.Limit = 50
    cursor: SubjectName | None = None


class OneSubject(Input):
    subject: Subject


class SubjectSummary(BaseModel):
    subject: str
    memories: int = Field(description="In use.")
    created_at: datetime
    active_at: datetime = Field(description="To within about an hour.")


class SubjectPage(Page[SubjectSummary]):
    pass


class Erased(BaseModel):
    memories: int
    documents: int
    queries: int


def list_subjects(principal: Principal, listing: SubjectListing) -> SubjectPage:
    """In the order of their names' code points."""
    principal.require(Scope.ADMIN, "list subjects")
    with enter_team(principal.team_id):
        parts = _parts(principal).filter(subject__gt=listing.cursor or "")
        if listing.starting:
            parts = parts.filter(
                subject__gte=listing.starting, subject__startswith=listing.starting
            )
        return SubjectPage.of(
            _by_subject(parts)[: listing.limit + 1],
            listing.limit,
            cursor=lambda row: row["subject"],
            show=lambda page: _summaries(parts, page),
        )


def numbered(principal: Principal, span: slice, without: str) -> tuple[int, list[SubjectSummary]]:
    """For a door that pages by number: how many there are, and these of them."""
    principal.require(Scope.ADMIN, "list subjects")
    with enter_team(principal.team_id):
        parts = _parts(principal).exclude(subject__in=["", without])
        rows = _by_subject(parts)
        return rows.count(), _summaries(parts, list(rows[span]))


def browse(principal: Principal, one: OneSubject, listing: MemoryListing) -> MemoryPage:
    """The subject's own memories, without the shared ones."""
    principal.require(Scope.ADMIN, "browse by subject")
    return list_memories(principal.about(one.subject).alone(), listing)


def about_memory(principal: Principal, memory_id: UUID) -> Principal:
    """For a door whose contract names a memory by its id alone: the caller, about its subject."""
    with enter_team(principal.team_id):
        engrams = Engram.objects.filter(team_id=principal.team_id, uuid=memory_id)
        subject = engrams.values_list("namespace__subject", flat=True).first()
    return principal if principal.subject else principal.about(subject or None)


def erase_subject(principal: Principal, one: OneSubject) -> Erased:
    """In one transaction and alone, so that no write or job under way leaves anything behind."""
    principal = principal.about(one.subject)
    principal.require(Scope.WRITE, "erase a subject")
    if not (principal.is_bound and principal.allowed_namespaces is None):
        principal.require_oversight("erase a subject")
    with enter_team(principal.team_id):
        namespaces.hold_still(principal.team_id, to_reorganise=True)
        waiting = any(found for _, found in erasing_subject.send(Namespace, principal=principal))
        parts = Namespace.objects.filter(team_id=principal.team_id, subject=one.subject)
        ids = list(parts.values_list("id", flat=True))
        queries, _ = Use.objects.filter(team_id=principal.team_id, subject=one.subject).delete()
        if not (ids or queries or waiting):
            raise NotFound("Nothing is stored for this subject.", field="subject")
        engrams = Engram.objects.filter(team_id=principal.team_id, namespace_id__in=ids)
        documents = Document.objects.filter(team_id=principal.team_id, namespace_id__in=ids)
        erased = Erased(memories=engrams.count(), documents=documents.count(), queries=queries)
        while batch := list(engrams.select_related("namespace")[:BATCH]):
            purging.delete(principal, batch, for_good=[])
        remove_mentions(Mention.objects.filter(team_id=principal.team_id, namespace_id__in=ids))
        parts.delete()  # With their documents, jobs and sessions.
        replies.blank(replies.replies_about(one.subject))
        audit.record(principal, "subject.erased")
    return erased


def _parts(principal: Principal) -> QuerySet[Namespace]:
    parts = Namespace.objects.filter(team_id=principal.team_id, deleted_at=None)
    allowed = principal.allowed_namespaces
    return parts if allowed is None else parts.filter(name__in=allowed)


def _by_subject(parts: QuerySet[Namespace]) -> QuerySet[Namespace, Any]:
    rows = parts.values("subject").annotate(first=Min("created_at"), last=Max("touched_at"))
    return rows.order_by("subject")


def _summaries(parts: QuerySet[Namespace], rows: list[Any]) -> list[SubjectSummary]:
    listed = parts.filter(subject__in=[row["subject"] for row in rows])
    subject_of = dict(listed.values_list("id", "subject"))
    live = Engram.objects.filter(namespace_id__in=subject_of, status__in=LIVE)
    memories: Counter[str] = Counter()
    for part, count in live.values_list("namespace_id").annotate(Count("id")):
        memories[subject_of[part]] += count
    return [
        SubjectSummary(
            subject=row["subject"],
            memories=memories[row["subject"]],
            created_at=row["first"],
            active_at=row["last"],
        )
        for row in rows
    ]
