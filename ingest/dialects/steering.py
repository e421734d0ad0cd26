"""Jobs for callers who steer them: hold one, release it, repeat it, or remove its record."""

import enum
from uuid import UUID

from accounts import audit
from accounts.base.errors import Conflict
from accounts.principal import Principal, Scope
from accounts.tenancy import enter_team
from ingest.documents import submitting
from ingest.documents.inputs import NewIngest, cleaned
from ingest.documents.submitting import Submitted
from ingest.jobs import control, reports
from ingest.models import Job, JobStatus, Ticket
from memory.access import namespaces


class Approval(enum.Enum):
    BY_POLICY = enum.auto()
    WITHHELD = enum.auto()
    """It waits for its sender, or for an admin if the namespace's policy would hold it too."""
    AS_SESSION = enum.auto()
    """No policy holds what an agent hands over at the end of a session."""


def submit(
    principal: Principal, new: NewIngest, approval: Approval, *, force: bool = False
) -> Submitted:
    """Here a text is a duplicate only within its ontology."""
    principal = principal.about(new.subject)
    with enter_team(principal.team_id):
        submitted = submitting.submit(principal, new, restart=False)
        job = _find(principal, submitted.id)
        if job.vetoed:  # Neither force nor another ontology gets round an admin.
            if job.status in control.STOPPED:
                control.restart(principal, job)
        elif submitted.duplicate:
            twin = None if force else _same_in_ontology(principal, job, new)
            job = twin or _repeat(principal, job, new)
            submitted.duplicate = twin is not None
        if approval is Approval.WITHHELD and not submitted.duplicate:
            _set_waiting(job, True)
        elif approval is Approval.AS_SESSION and _waits_for(job, principal):
            _set_waiting(job, False)
        return submitted.model_copy(update=dict(reports.report(principal, job)))


def approve(principal: Principal, job_id: UUID) -> None:
    principal.require(Scope.WRITE, "approve a job")
    with enter_team(principal.team_id):
        job = _find(principal, job_id)
        if job.status != JobStatus.AWAITING_APPROVAL:
            raise Conflict(f"This job is {job.status}, not awaiting_approval.", field="job_id")
        limit = job.document.namespace.approve_above_words
        if _waits_for(job, principal) and not 0 < limit < job.document.words:
            audit.record(principal, "job.approved", job_id)
            _set_waiting(job, False)
        else:
            control.approve_job(principal, job_id)


def delete(principal: Principal, job_id: UUID, *, force: bool) -> None:
    """Only the record of the work goes. Its text, concepts and memories stay."""
    principal.require(Scope.WRITE, "delete a job")
    with enter_team(principal.team_id):
        job = _find(principal, job_id)
        if job.vetoed:
            principal.require(Scope.ADMIN, "delete a job that an admin cancelled")
        if job.document.actor != principal.actor:
            principal.require(Scope.ADMIN, "delete someone else's job")
        if reports.import_of(job):
            raise Conflict("An import's record stays, so that it can be undone.", field="job_id")
        if job.status in control.UNFINISHED and not force:
            raise Conflict(f"This job is {job.status}; cancel it, or give force.", field="job_id")
        if job.status != JobStatus.COMPLETED:  # A longer text must not take this one as read.
            job.document.digest = ""
            job.document.save(update_fields=["digest"])
        audit.record(principal, "job.deleted", job_id)
        job.delete()


def place_in_queue(principal: Principal, job_id: UUID) -> int:
    """Among the jobs that the caller may see, from 1."""
    with enter_team(principal.team_id):
        queued = reports.visible_jobs(principal).filter(status=JobStatus.QUEUED)
        return queued.filter(document__uuid__lt=job_id).count() + 1


def _find(principal: Principal, job_id: UUID) -> Job:
    return reports.find(reports.visible_jobs(principal).select_for_update(of=["self"]), job_id)


def _same_in_ontology(principal: Principal, job: Job, new: NewIngest) -> Job | None:
    same = reports.visible_jobs(principal).filter(
        document__namespace_id=job.document.namespace_id,
        document__digest=job.document.digest,
        document__ontology=cleaned(new)[0].ontology or principal.signature,
    )
    return same.exclude(status__in=control.STOPPED).first()


def _repeat(principal: Principal, job: Job, new: NewIngest) -> Job:
    space = namespaces.space_of(job.document.namespace)
    return submitting.create_job(principal, space, cleaned(new)[0], job.document.digest)


def _waits_for(job: Job, principal: Principal) -> bool:
    is_own = job.document.actor == principal.actor and not job.vetoed
    return is_own and job.status == JobStatus.AWAITING_APPROVAL


def _set_waiting(job: Job, waiting: bool) -> None:
    Ticket.objects.filter(job=job).delete()
    job.needs_approval = waiting
    control.start(job)
