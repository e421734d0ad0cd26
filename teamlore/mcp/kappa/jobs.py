"""Submit a text, and follow its job."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from typing import Annotated, Literal
from uuid import UUID

from pydantic import Field

from accounts.base.inputs import Input
from accounts.principal import Principal
from ingest.dialects import steering
from ingest.dialects.steering import Approval
from ingest.documents.inputs import NewIngest
from ingest.jobs import control, reports
from ingest.models import JobStatus
from memory.dialects import contributions
from memory.text import fields
from teamlore.mcp.dialect import present
from teamlore.mcp.kappa.records import DEFAULT_FILENAME, count, inline, page, percent
from teamlore.mcp.tools import Json

_IGNORED = "Ignored: the service chooses."
_OUR_STATUS = {"pending": "queued", "approved": "queued", "processing": "running"}


class Text(Input):
    text: str
    ontology: fields.Name
    filename: fields.Source = DEFAULT_FILENAME
    auto_approve: fields.Switch = True
    force: fields.Switch = Field(False, description="Ingest it even if it was before.")
    processing_mode: Literal["serial", "parallel"] = Field("serial", description=_IGNORED)
    target_words: int = Field(1000, description=_IGNORED)
    overlap_words: int = Field(200, description=_IGNORED)


class OneJob(Input):
    job_id: UUID


class Deletion(OneJob):
    force: fields.Switch = False


class Listing(Input):
    status: fields.Name | None = Field(None, description=", ".join(JobStatus.values))
    limit: Annotated[int, *count(50, fields.MAX_RESULTS)] = 50


def ingest(principal: Principal, request: Text) -> Json:
    new = NewIngest.parse(request.model_dump(include={"text", "ontology", "filename"}))
    approval = Approval.BY_POLICY if request.auto_approve else Approval.WITHHELD
    job = steering.submit(principal, new, approval, force=request.force)
    if job.duplicate:
        return {
            "duplicate": True,
            "existing_job_id": job.id,
            "status": job.status,
            "created_at": job.created_at,
            "completed_at": job.finished_at,
            "result": _result(principal, job) or None,
            "message": "This text was saved to this ontology before.",
            "use_force": "Set force to true to ingest it again.",
        }
    waits = job.status == JobStatus.AWAITING_APPROVAL
    return {
        "job_id": job.id,
        "status": f"pending ({job.status})",
        "content_hash": f"sha256:{hashlib.sha256(request.text.encode()).hexdigest()}",
        "position": None if waits else steering.place_in_queue(principal, job.id),
        "message": "It waits for approval." if waits else "It is queued; follow it with job.",
    } | present(redactions=job.redactions)


def status(principal: Principal, one: OneJob) -> str:
    return page(_sections(principal, reports.get_summary(principal, one.job_id)))


def latest(principal: Principal, request: Listing) -> str:
    wanted = {"status": _OUR_STATUS.get(request.status or "", request.status)}
    listing = reports.JobListing.parse(wanted | {"limit": request.limit})
    jobs = reports.list_jobs(principal, listing).results
    lines = ["# Ingestion Jobs", f"Total: {len(jobs)} job(s)", "\n## Status Summary"]
    lines += [f"- {name}: {n}" for name, n in Counter(job.status for job in jobs).items()]
    lines.append("\n## Jobs")
    for job in jobs:
        lines += [
            f"\n### {inline(job.filename or DEFAULT_FILENAME)}",
            f"- **Job ID:** {job.id}",
            f"- **Status:** {job.status}",
            f"- **Ontology:** {inline(job.ontology)}",
        ]
    return page(lines)


def approve(principal: Principal, one: OneJob) -> Json:
    steering.approve(principal, one.job_id)
    return {"job_id": one.job_id, "status": "approved", "message": "The job is queued."}


def cancel(principal: Principal, one: OneJob) -> Json:
    control.cancel_job(principal, one.job_id)
    return {"job_id": one.job_id, "cancelled": True, "message": "The job was cancelled."}


def delete(principal: Principal, one: Deletion) -> Json:
    steering.delete(principal, one.job_id, force=one.force)
    message = "The job's record was deleted. Its text, concepts and memories stay."
    return {"job_id": one.job_id, "deleted": True, "message": message}


def _sections(principal: Principal, job: reports.JobSummary) -> Iterator[str]:
    job_type = "ingestion" if job.type == "ingest" else job.type
    yield from [f"# Job: {job.id}", f"Type: {job_type}", f"Status: {job.status}"]
    yield f"Ontology: {inline(job.ontology)}"
    if job.started_at:
        yield from ["\n## Progress", f"{percent(job.progress)} of {job.chunks} chunk(s)"]
    if job.status == JobStatus.AWAITING_APPROVAL:
        yield from ["\n## Cost Estimate", f"{job.words} words of the plan's monthly quota"]
    if result := _result(principal, job):
        yield "\n## Result"
        yield from (f"{name.replace('_', ' ').title()}: {n}" for name, n in result.items())
    if job.error:
        yield from ["\n## Error", job.error]
    yield "\n## Timeline"
    times = present(Created=job.created_at, Started=job.started_at, Completed=job.finished_at)
    yield from (f"{name}: {at.isoformat(timespec='seconds')}" for name, at in times.items())


def _result(principal: Principal, job: reports.JobSummary) -> Json:
    if job.status != JobStatus.COMPLETED or job.type != "ingest":
        return {}
    gave = contributions.of_document(principal, job.id)
    return {
        "concepts_created": gave.new_concepts,
        "concepts_linked": gave.concepts - gave.new_concepts,
        "sources_created": gave.chunks,
        "instances_created": gave.quotes,
        "relationships_created": gave.links,
        "chunks_processed": job.chunks,
    }
