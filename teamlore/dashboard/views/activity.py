"""Sessions, and the jobs that read what agents and people hand over."""

from uuid import UUID

from django.http import HttpResponse

from accounts.base.errors import Invalid
from ingest.documents.inputs import NewIngest
from ingest.documents.submitting import submit
from ingest.documents.uploads import read_document
from ingest.jobs import control, reports
from ingest.models import JobStatus
from memory.organising import policies
from memory.reports import activity
from memory.reports.sessions import get_session
from teamlore.dashboard.pages import Visit, page

PAGE = 30


@page("GET")
def sessions(visit: Visit) -> HttpResponse:
    listing = activity.SessionListing.parse(visit.fields("cursor"))
    found = activity.list_sessions(visit.principal, listing)
    return visit.show(
        "sessions", sessions=found.results, next_page=visit.next_page(found.next_cursor)
    )


@page("GET")
def session(visit: Visit, id: UUID) -> HttpResponse:
    return visit.show("session", session=get_session(visit.principal, id))


@page("GET")
def jobs(visit: Visit) -> HttpResponse:
    listing = reports.JobListing.parse(visit.fields("cursor") | {"limit": PAGE})
    found = reports.list_jobs(visit.principal, listing)
    return visit.show(
        "jobs",
        jobs=found.results,
        changeable=control.changeable(visit.principal, [job.id for job in found.results]),
        under_way=any(job.status in ("queued", "running") for job in found.results),
        next_page=visit.next_page(found.next_cursor),
        namespaces=policies.list_namespaces(visit.principal).results,
    )


@page("GET")
def job(visit: Visit, id: UUID) -> HttpResponse:
    found = reports.get_job(visit.principal, id)
    return visit.show("job", job=found, changeable=control.changeable(visit.principal, [id]))


@page("POST")
def ingest(visit: Visit) -> HttpResponse:
    fields = visit.fields("text", "namespace")
    if file := visit.request.FILES.get("file"):
        if "text" in fields:
            raise Invalid("Paste a text or choose a file, not both.", field="file")
        fields |= {"text": read_document(file.file or file), "filename": file.name}
    submitted = submit(visit.principal, NewIngest.parse(fields))
    message = "This text was handed over before." if submitted.duplicate else "Handed over."
    redacted = " Secrets were removed from it." if submitted.redactions else ""
    return visit.done(message + redacted, to=visit.url("job", submitted.id))


@page("POST")
def approve(visit: Visit, id: UUID) -> HttpResponse:
    control.approve_job(visit.principal, id)
    return visit.done("Approved.")


@page("POST")
def cancel(visit: Visit, id: UUID) -> HttpResponse:
    control.cancel_job(visit.principal, id)
    return visit.done("Cancelled. What it had stored stays.")


@page("POST")
def retry(visit: Visit, id: UUID) -> HttpResponse:
    waits = control.retry_job(visit.principal, id).status == JobStatus.AWAITING_APPROVAL
    return visit.done("It starts again once an admin approves it." if waits else "Started again.")
