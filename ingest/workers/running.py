"""Run one step of one job: a chunk's results and its progress commit together, or neither."""

import logging
import threading
from contextlib import suppress

from django.db import DatabaseError
from django.utils import timezone

from accounts import setbacks
from accounts.base import background, deadlocks
from accounts.base.errors import QuotaFull
from accounts.setbacks import MAX_TRIES
from accounts.tenancy import enter_team
from ingest.documents import steps
from ingest.importing import storing
from ingest.jobs import control, queue, reports
from ingest.models import Job, JobStatus
from ingest.workers import indexing
from memory.access import namespaces

# A worker has more threads than this, so bulk work never occupies them all.
_bulk_slots = threading.Semaphore(2)

logger = logging.getLogger(__name__)


def run_next_step() -> bool:
    """Returns whether there was one."""
    has_slot = _bulk_slots.acquire(blocking=False)
    try:
        claimed = queue.claim(bulk_too=has_slot)
        if claimed:
            run_guarded(claimed)
        return claimed is not None
    finally:
        if has_slot:
            _bulk_slots.release()


def run_guarded(claimed: queue.Claim) -> None:
    try:
        if claimed.tries > MAX_TRIES:
            _give_up_or_postpone(claimed, "the worker stopped each time that it read this text")
        else:
            _run_within_quota(claimed)
    except Exception as error:
        logger.exception("Job %s failed on try %s.", claimed.job_id, claimed.tries)
        with suppress(DatabaseError):  # Then the lease runs out, which has the same effect.
            _give_up_or_postpone(claimed, type(error).__name__)


def _run_within_quota(claimed: queue.Claim) -> None:
    try:
        with queue.heartbeat(claimed):
            deadlocks.retrying(lambda: _run(claimed), repeatable=True)
    except QuotaFull as error:  # Trying again would not help until someone makes room.
        _fail(claimed, f"{error} Then retry the job.")


def _run(claimed: queue.Claim) -> None:
    with enter_team(claimed.team_id):
        if (job := _lock_if_still_ours(claimed)) is None:
            return
        job.attempts += claimed.tries > 1 or job.status == JobStatus.QUEUED
        job.status, job.started_at = JobStatus.RUNNING, job.started_at or timezone.now()
        job.save()
        step = None if reports.import_of(job) else steps.read(job)
    findings = steps.work_out(step) if step else None
    with enter_team(claimed.team_id):
        if (job := _lock_if_still_ours(claimed)) is None:
            return
        if job.document.namespace.deleted_at:
            control.finish(job, JobStatus.CANCELLED, "Its namespace was deleted.")
            return
        if step and findings:
            steps.store(job, step, findings)
        else:
            storing.store_step(job)
        if job.is_done:
            control.finish(job, JobStatus.COMPLETED)
            setbacks.clear("jobs", job.team_id, job.id)
        else:
            job.save()
            queue.release(claimed)
    if step is None and job.is_done:
        _index_imported(claimed.team_id)


def _index_imported(team_id: int) -> None:
    """So that a small import's texts are found as it ends. The next sweep does the rest."""
    for _ in background.time_slice():
        if not indexing.index_window(team_id):
            return


def _fail(claimed: queue.Claim, error: str) -> None:
    with enter_team(claimed.team_id):
        if job := _lock_if_still_ours(claimed):
            control.finish(job, JobStatus.FAILED, error)


def _give_up_or_postpone(claimed: queue.Claim, cause: str) -> None:
    with enter_team(claimed.team_id):
        if (job := _lock_if_still_ours(claimed)) is None:
            return
        if claimed.tries < MAX_TRIES:
            queue.postpone(claimed)
        else:
            error = f"Chunk {job.steps_done + 1} failed {MAX_TRIES} times ({cause}); retry the job."
            control.finish(job, JobStatus.FAILED, error)
            setbacks.record("jobs", job.team_id, job.id, MAX_TRIES, cause)


def _lock_if_still_ours(claimed: queue.Claim) -> Job | None:
    """The job before its ticket, which is the order in which a cancellation takes them."""
    namespaces.hold_still(claimed.team_id)
    jobs = Job.objects.select_for_update(of=["self", "document"], no_key=True).filter(
        id=claimed.job_id
    )
    job = jobs.select_related("document__namespace", "document__session").first()
    return job if job and claimed.ticket.select_for_update().first() else None
