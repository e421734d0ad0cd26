from typing import cast

from django.http import StreamingHttpResponse
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.views import APIView

from accounts.base.inputs import Input
from accounts.principal import Principal
from ingest.exporting import ExportRequest, export
from memory.organising import subjects
from memory.organising.subjects import Erased, OneSubject, SubjectListing
from teamlore.api.endpoint import PROBLEM_RESPONSES, endpoint
from teamlore.api.paging import LinkedPage
from teamlore.api.parsing import parse_query
from teamlore.api.transfer import DownloadView, as_download


class SubjectList(LinkedPage[subjects.SubjectSummary]):
    pass


class SubjectsView(APIView):
    @endpoint("list_subjects", {200: SubjectList}, query=SubjectListing)
    def get(self, principal: Principal, listing: SubjectListing) -> SubjectList:
        """The end users that anything is stored for."""
        return SubjectList.of(subjects.list_subjects(principal, listing), self.request)


class SubjectView(APIView):
    @endpoint("erase_subject", {200: Erased}, for_subjects=True)
    def delete(self, principal: Principal, name: str) -> Erased:
        """Erase all that is stored for one end user. This cannot be undone."""
        return subjects.erase_subject(principal, OneSubject.parse({"subject": name}))


class SubjectExportView(DownloadView):
    @extend_schema(
        operation_id="export_subject",
        responses={(200, "application/x-ndjson"): OpenApiTypes.STR, **PROBLEM_RESPONSES},
    )
    def get(self, request: Request, name: str) -> StreamingHttpResponse:
        """All that is stored for one end user, as JSON Lines."""
        Input.parse(parse_query(request))
        wanted = ExportRequest.parse({"subject": name})
        return as_download(export(cast(Principal, request.auth), wanted))


urlpatterns = [
    path("subjects", SubjectsView.as_view()),
    path("subjects/<path:name>/export", SubjectExportView.as_view()),
    path("subjects/<path:name>", SubjectView.as_view()),
]
