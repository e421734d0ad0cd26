from uuid import UUID

from django.http import HttpResponse, HttpResponseBase

from accounts.base.errors import Invalid
from ingest import exporting, importing
from ingest.importing import previews
from memory.organising import policies
from teamlore.api.transfer import as_download
from teamlore.dashboard.pages import Visit, counted, page


@page("GET")
def transfer(visit: Visit) -> HttpResponse:
    return visit.show("transfer", namespaces=policies.list_namespaces(visit.principal).results)


@page("POST")
def import_file(visit: Visit) -> HttpResponse:
    file = visit.request.FILES.get("file")
    if file is None:
        raise Invalid("Choose a file.", field="file")
    fields = visit.fields("namespace", "dry_run", "date_order") | {"filename": file.name}
    job = importing.submit_import(visit.principal, importing.ImportOptions.parse(fields), file)
    return visit.done("The file was read.", to=visit.url("job", job.id))


@page("POST")
def import_previewed(visit: Visit, id: UUID) -> HttpResponse:
    job = previews.import_previewed(visit.principal, id)
    return visit.done(f"Importing into {job.namespace}.", to=visit.url("job", id))


@page("POST")
def undo_import(visit: Visit, id: UUID) -> HttpResponse:
    undone = importing.undo_import(visit.principal, id)
    kept = f" {counted(undone.kept)} had been edited or adopted, and stayed." if undone.kept else ""
    back = f" Restored {counted(undone.reverted)}." if undone.reverted else ""
    return visit.done(f"Forgot {counted(undone.forgotten)}.{back}{kept}")


@page("GET")
def export(visit: Visit) -> HttpResponseBase:
    chosen = visit.fields("namespace", "format", "unsettled", "retired")
    request = exporting.ExportRequest.parse({"unsettled": "omit"} | chosen)
    return as_download(exporting.export(visit.principal, request))
