"""A job as callers see it."""

from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from django.db.models import QuerySet
from pydantic import BaseModel, Field

from accounts.base.errors import NotFound
from accounts.base.inputs import Input
from accounts.base.paging import Page
from accounts.namespace_names import EVERY, NamespaceOrEvery
from accounts.principal import Principal
from accounts.tenancy import enter_team
from ingest.jobs import import_reports
from ingest.jobs.import_reports import ImportReport
from ingest.models import Import, Job, JobStatus
from memory import access
from memory.access.visibility import Sight, readable_mentions
from memory.kinds import Kind
from memory.text import fields

MAX_CONCEPTS = 100
MAX_MEMORIES = 1000


class JobListing(Input):
    namespace: NamespaceOrEvery | None = None
    status: JobStatus | None = None
    limit: fields.Limit = 50
    cursor: UUID | None = None


class JobSummary(BaseModel):
    id: UUID
    type: Literal["ingest", "import"]
    status: JobStatus
    progress: float = Field(description="From 0 to 1, by chunk.")
    error: str | None
    namespace: str
    subject: str | None = None
    ontology: str
    filename: str
    session: str | None
    words: int = Field(description="Without what an earlier job of the session had read.")
    chunks: int
    attempts: int
    epoch: int | None
    notes: list[str]
    llm_tokens: int
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None
    dry_run: bool = False
    topic: str = ""


class JobConcept(BaseModel):
    id: UUID
    label: str
    evidence: list[str]


class JobMemory(BaseModel):
    id: UUID
    text: str
    kind: Kind
    entity: str


class LeftOut(BaseModel):
    text: str
    reason: str


class JobReport(JobSummary):
    concepts: list[JobConcept] = Field(description="Most salient first.")
    memories: list[JobMemory] = Field(description="Those that were new.")
    open_items: list[str]
    left_out: list[LeftOut]
    imported: ImportReport | None = Field(description="For an import, what became of its rows.")


class JobPage(Page[JobSummary]):
    pass


def get_job(principal: Principal, job_id: UUID) -> JobReport:
    with enter_team(principal.team_id):
        return _progress_only(principal, job_id) or report(
            principal, find(visible_jobs(principal), job_id)
        )


def about_own_job(principal: Principal, job_id: UUID) -> Principal:
    """For a door whose contract names a job by its id alone: its sender, about its subject."""
    with enter_team(principal.team_id):
        subject = _sent(principal, job_id).values_list("document__namespace__subject").first()
    return principal if principal.subject or not subject else principal.about(subject[0] or None)


def _sent(principal: Principal, job_id: UUID) -> QuerySet[Job]:
    return Job.objects.filter(
        document__uuid=job_id, document__actor=principal.actor, document__key_id=principal.key_id
    )


def _progress_only(principal: Principal, job_id: UUID) -> JobReport | None:
    """Its sender may follow a subject's job without naming the subject, but sees none of it."""
    sent = _sent(principal, job_id)
    job = None if principal.subject else sent.exclude(document__namespace__subject="").first()
    if job is None:
        return None
    notes = ["This job is a subject's. Give the subject to see what it holds."]
    blank: dict[str, Any] = {"subject": None, "session": None, "notes": notes}
    blank |= dict.fromkeys(("filename", "ontology", "topic"), "")
    empty: dict[str, Any] = {
        name: [] for name in ("concepts", "memories", "open_items", "left_out")
    }
    return JobReport(**dict(summary(job)) | blank | empty, imported=None)


def get_summary(principal: Principal, job_id: UUID) -> JobSummary:
    with enter_team(principal.team_id):
        return summary(find(visible_jobs(principal), job_id))


def list_jobs(principal: Principal, listing: JobListing) -> JobPage:
    with enter_team(principal.team_id):
        jobs = visible_jobs(principal, listing.namespace or EVERY).order_by("-document__uuid")
        if listing.status:
            jobs = jobs.filter(status=listing.status)
        if listing.cursor:
            jobs = jobs.filter(document__uuid__lt=listing.cursor)
        return JobPage.of(
            jobs[: listing.limit + 1],
            listing.limit,
            cursor=lambda job: job.document.uuid,
            show=lambda rows: map(summary, rows),
        )


def visible_jobs(principal: Principal, namespace: str = EVERY) -> QuerySet[Job]:
    sight = Sight.of(principal.alone(), [namespace], reviewing=True, field="namespace")
    jobs = Job.objects.filter(sight.document("document__"))
    return jobs.select_related("document__namespace", "document__session", "imported")


def find(jobs: QuerySet[Job], job_id: UUID) -> Job:
    job = jobs.filter(document__uuid=job_id).first()
    if job is None:
        raise NotFound("There is no job with this id.", field="id")
    return job


def import_of(job: Job) -> Import | None:
    return getattr(job, "imported", None)


def summary(job: Job) -> JobSummary:
    document, imported = job.document, import_of(job)
    is_dry_run = imported is not None and imported.dry_run
    return JobSummary(
        id=document.uuid,
        type="import" if imported else "ingest",
        status=JobStatus(job.status),
        progress=round(job.steps_done / job.steps, 4),
        error=job.error or None,
        namespace=imported.namespace if imported and is_dry_run else document.namespace.name,
        subject=document.namespace.subject or None,
        ontology=document.ontology,
        filename=document.filename,
        session=document.session.key if document.session else None,
        words=document.words,
        chunks=job.steps,
        attempts=job.attempts,
        epoch=document.epoch,
        notes=job.notes,
        llm_tokens=job.llm_tokens,
        created_at=document.created_at,
        started_at=job.started_at,
        finished_at=job.finished_at,
        dry_run=is_dry_run,
        topic=document.topic,
    )


def report(principal: Principal, job: Job) -> JobReport:
    if imported := import_of(job):
        mentions = readable_mentions(principal).filter(id__in=_first(imported, "mention"))
        engrams = access.visible(principal).filter(id__in=_first(imported, "memory"))
    else:
        mentions = job.document.mentions.all()
        engrams = access.visible(principal).filter(document=job.document)
    mentions = mentions.filter(is_alias=False).order_by("-salience", "id")
    return JobReport(
        **dict(summary(job)),
        concepts=[
            JobConcept(id=mention.concept_id, label=mention.label, evidence=mention.quotes)
            for mention in mentions[:MAX_CONCEPTS]
        ],
        memories=[
            JobMemory(
                id=engram.uuid, text=engram.text, kind=Kind(engram.kind), entity=engram.entity
            )
            for engram in engrams.order_by("id")[:MAX_MEMORIES]
        ],
        open_items=job.document.open_items,
        left_out=job.document.left_out,
        imported=import_reports.report(principal, imported) if imported else None,
    )


def _first(imported: Import, row_type: str) -> list[int]:
    return list(imported.created(row_type)[:MAX_MEMORIES])
