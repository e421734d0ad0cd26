"""Read a short conversation within its request, so that the next search finds what it taught."""

from django.conf import settings

from accounts.base.errors import QuotaFull
from accounts.principal import Principal
from accounts.tenancy import enter_team
from ingest.documents.inputs import NewIngest
from ingest.documents.submitting import submit
from ingest.jobs import queue, reports
from ingest.models import JobStatus
from ingest.workers import running

MAX_CHARS = 12_000
"""About half a second of encoding."""


def ingest_at_once(principal: Principal, new: NewIngest) -> reports.JobReport:
    """A longer one is left to a worker, and so is any that an LLM is to read."""
    size = sum(len(message.content or "") for message in new.messages or ())
    if size > MAX_CHARS or settings.LLM_BASE_URL:
        return submit(principal, new, once=False)
    with enter_team(principal.team_id):
        job_id = submit(principal, new, once=False).id
        claimed = queue.claim_own(reports.find(reports.visible_jobs(principal), job_id))
    running.run_guarded(claimed)
    job = reports.get_job(principal, job_id)
    if job.status == JobStatus.FAILED:  # Any other failure is tried again by a worker.
        raise QuotaFull(job.error or "")
    return job
