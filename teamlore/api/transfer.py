from typing import cast
from uuid import UUID

from django.http import HttpRequest, StreamingHttpResponse
from django.urls import path
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request
from rest_framework.views import APIView

from accounts.principal import Principal
from ingest.exporting import Export, ExportRequest, export
from ingest.importing import ImportOptions, ImportUndone, submit_import, undo_import
from ingest.importing.mirrors import MirrorListing, Mirrors, list_mirrors
from ingest.jobs.reports import JobReport
from teamlore.api.endpoint import PROBLEM_RESPONSES, endpoint, query_parameters
from teamlore.api.parsing import parse_query

_EXPORTED = ("application/x-ndjson", "text/markdown", "text/csv")


class ImportView(APIView):
    @endpoint("import_file", {202: JobReport}, query=ImportOptions, upload=True, for_subjects=True)
    def post(self, principal: Principal, options: ImportOptions, file: HttpRequest) -> JobReport:
        """Bring in memory from a file, whose format is told from its content."""
        return submit_import(principal, options, file)


class UndoImportView(APIView):
    @endpoint("undo_import", {200: ImportUndone}, idempotent=True, for_subjects=True)
    def post(self, principal: Principal, id: UUID) -> ImportUndone:
        """Stop an import, and forget all that it has added."""
        return undo_import(principal, id)


class MirrorsView(APIView):
    @endpoint("list_mirrors", {200: Mirrors}, query=MirrorListing)
    def get(self, principal: Principal, listing: MirrorListing) -> Mirrors:
        """The files that a namespace mirrors."""
        return list_mirrors(principal, listing)


class DownloadView(APIView):
    def perform_content_negotiation(
        self, request: Request, force: bool = False
    ) -> tuple[BaseRenderer, str]:
        """`format` chooses the media type, whatever the client says that it accepts."""
        return super().perform_content_negotiation(request, force=True)


class ExportView(DownloadView):
    @extend_schema(
        operation_id="export",
        parameters=query_parameters(ExportRequest),
        responses={**{(200, one): OpenApiTypes.STR for one in _EXPORTED}, **PROBLEM_RESPONSES},
    )
    def get(self, request: Request) -> StreamingHttpResponse:
        """Take out a namespace, or all that you may read."""
        wanted = ExportRequest.parse(parse_query(request))
        return as_download(export(cast(Principal, request.auth), wanted))


def as_download(exported: Export) -> StreamingHttpResponse:
    disposition = content_disposition_header(True, exported.filename)
    headers = {"Content-Disposition": disposition, "Cache-Control": "no-store"}
    return StreamingHttpResponse(exported.parts, exported.media_type, headers=headers)


urlpatterns = [
    path("import", ImportView.as_view()),
    path("jobs/<uuid:id>/undo", UndoImportView.as_view()),
    path("mirrors", MirrorsView.as_view()),
    path("export", ExportView.as_view()),
]
