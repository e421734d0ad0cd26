"""An application's end users, for admins."""

from django.http import HttpResponse, StreamingHttpResponse

from accounts.base.errors import Invalid
from ingest.exporting import ExportRequest, export
from memory.organising import consequences, subjects
from memory.organising.subjects import OneSubject, SubjectListing
from memory.reading.listing import MemoryListing
from teamlore.api.transfer import as_download
from teamlore.dashboard.pages import Visit, counted, page

PAGE = 30


@page("GET")
def listing(visit: Visit) -> HttpResponse:
    wanted = SubjectListing.parse(visit.fields("starting", "cursor") | {"limit": PAGE})
    found = subjects.list_subjects(visit.principal, wanted)
    return visit.show(
        "subjects", subjects=found.results, next_page=visit.next_page(found.next_cursor)
    )


@page("GET")
def one(visit: Visit) -> HttpResponse:
    wanted = MemoryListing.parse(visit.fields("cursor") | {"limit": PAGE})
    named = OneSubject.parse(visit.fields("subject"))
    found = subjects.browse(visit.principal, named, wanted)
    return visit.show(
        "subject",
        subject=named.subject,
        memories=found.results,
        held=consequences.of_erasing_subject(visit.principal, named.subject),
        next_page=visit.next_page(found.next_cursor),
    )


@page("GET")
def download(visit: Visit) -> StreamingHttpResponse:
    named = OneSubject.parse(visit.fields("subject"))
    return as_download(export(visit.principal, ExportRequest(subject=named.subject)))


@page("POST")
def erase(visit: Visit) -> HttpResponse:
    named = OneSubject.parse(visit.fields("subject"))
    if visit.given.get("confirm") != named.subject:
        raise Invalid("Type the subject exactly as it is shown.", field="confirm")
    erased = subjects.erase_subject(visit.principal, named)
    return visit.done(f"Erased, with {counted(erased.memories)}.", to=visit.url("subjects"))
