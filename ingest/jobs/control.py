"""Approve, cancel and retry jobs."""

from collections.abc import Collection
from uuid import UUID

from django.utils import timezone

from accounts import audit
from accounts.base import sql
from accounts.base.errors import Conflict
from accounts.principal import Principal, Scope
from accounts.tenancy import enter_team
from ingest.jobs import queue, reports
from ingest.models import Import, Job, JobStatus, Ticket

STOPPED = (JobStatus.FAILED, JobStatus.CANCELLED)
UNFINISHED = (JobStatus.AWAITING_APPROVAL, JobStatus.QUEUED, JobStatus.RUNNING)

_QUEUE_IMPORTED = """
    INSERT INTO memory_unlinkedengram (team_id, engram_id)
    SELECT r.team_id, e.id FROM ingest_importrow r, LATERAL (
        SELECT id FROM memory_engram
        WHERE id = r.target_id AND kind <> 'episode' AND document_id IS NULL
        AND NOT EXISTS (SELECT FROM memory_mention WHERE engram_id = r.target_id OFFSET 0) OFFSET 0
    ) e
    WHERE r.owner_id = %s AND r.type = 'memory' AND r.outcome = 'created' ORDER BY e.id
"""


def approve_job(principal: Principal, job_id: UUID) -> reports.JobReport:
    """Start a held job. For a completed one under review, show teammates its concepts and text."""
    principal.require(Scope.ADMIN, "approve a job")
    with enter_team(principal.team_id):
        job = lock(
            principal, job_id, [JobStatus.AWAITING_APPROVAL, JobStatus.COMPLETED], "approved"
        )
        if job.status == JobStatus.COMPLETED:
            job.document.approved = True
            job.document.save(update_fields=["approved"])
        else:
            job.needs_approval = job.vetoed = False
            start(job)
        return reports.report(principal, job)


def cancel_job(principal: Principal, job_id: UUID) -> reports.JobReport:
    """The chunks that were done stay done, and a retry goes on from there."""
    with enter_team(principal.team_id):
        job = lock(principal, job_id, UNFINISHED, "cancelled")
        job.vetoed |= job.document.actor != principal.actor
        finish(job, JobStatus.CANCELLED)
        return reports.report(principal, job)


def retry_job(principal: Principal, job_id: UUID) -> reports.JobReport:
    with enter_team(principal.team_id):
        job = lock(principal, job_id, STOPPED, "retried")
        if (imported := reports.import_of(job)) and imported.undone_at:
            raise Conflict("This import was undone; send the file again.", field="id")
        restart(principal, job)
        return reports.report(principal, job)


def restart(principal: Principal, job: Job) -> None:
    job.vetoed &= Scope.ADMIN not in principal.scopes
    start(job)


def start(job: Job) -> None:
    waits = job.needs_approval or job.vetoed
    job.status = JobStatus.AWAITING_APPROVAL if waits else JobStatus.QUEUED
    job.error, job.finished_at = "", None
    job.save()
    if not waits:
        queue.enqueue(job)


def finish(job: Job, status: JobStatus, error: str = "") -> None:
    job.status, job.error, job.finished_at = status, error, timezone.now()
    job.save()
    Ticket.objects.filter(job=job).delete()
    if imported := reports.import_of(job):
        _queue_for_linking(imported)


def _queue_for_linking(imported: Import) -> None:
    """Only once the import has stopped, since linking costs more than all the rest of it."""
    if not (imported.dry_run or imported.undone_at):
        sql.execute(_QUEUE_IMPORTED, [imported.pk])


def changeable(principal: Principal, job_ids: Collection[UUID]) -> set[UUID]:
    """Those that `lock` would let the caller cancel, retry or undo."""
    if Scope.WRITE not in principal.scopes:
        return set()
    if Scope.ADMIN in principal.scopes:
        return set(job_ids)
    with enter_team(principal.team_id):
        own = Job.objects.filter(document__uuid__in=job_ids, document__actor=principal.actor)
        return set(own.values_list("document__uuid", flat=True))


def lock(principal: Principal, job_id: UUID, states: Collection[str], action: str) -> Job:
    principal.require(Scope.WRITE, "change a job")
    job = reports.find(reports.visible_jobs(principal).select_for_update(of=["self"]), job_id)
    if job.document.actor != principal.actor:
        principal.require(Scope.ADMIN, "change someone else's job")
    if job.status not in states:
        raise Conflict(
            f"This job is {job.status}; only one that is {' or '.join(states)} can be {action}.",
            field="id",
        )
    audit.record(principal, f"job.{action}", job_id)
    return job
