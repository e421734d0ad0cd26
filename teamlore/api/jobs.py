from uuid import UUID

from rest_framework.views import APIView

from accounts.principal import Principal
from ingest.documents import rereading
from ingest.documents.inputs import NewIngest
from ingest.documents.rereading import RereadRequest
from ingest.documents.submitting import Submitted, submit
from ingest.jobs import control, reports
from ingest.jobs.reports import JobReport
from teamlore.api.endpoint import endpoint
from teamlore.api.paging import LinkedPage


class JobList(LinkedPage[reports.JobSummary]):
    pass


class IngestView(APIView):
    @endpoint("ingest", {202: Submitted}, body=NewIngest, idempotent=True, for_subjects=True)
    def post(self, principal: Principal, new: NewIngest) -> Submitted:
        """Hand over a summary or a document, from which a worker takes concepts and memories."""
        return submit(principal, new)


class JobsView(APIView):
    @endpoint("list_jobs", {200: JobList}, query=reports.JobListing, for_subjects=True)
    def get(self, principal: Principal, listing: reports.JobListing) -> JobList:
        """List jobs, newest first."""
        return JobList.of(reports.list_jobs(principal, listing), self.request)


class JobView(APIView):
    @endpoint("get_job", {200: JobReport}, for_subjects=True)
    def get(self, principal: Principal, id: UUID) -> JobReport:
        """A job's progress, and what it has produced and left out."""
        return reports.get_job(principal, id)


class ApproveJobView(APIView):
    @endpoint("approve_job", {200: JobReport}, idempotent=True, for_subjects=True)
    def post(self, principal: Principal, id: UUID) -> JobReport:
        """Start a job that its namespace's policy held."""
        return control.approve_job(principal, id)


class CancelJobView(APIView):
    @endpoint("cancel_job", {200: JobReport}, idempotent=True, for_subjects=True)
    def post(self, principal: Principal, id: UUID) -> JobReport:
        """Stop a job. What it has stored stays."""
        return control.cancel_job(principal, id)


class RetryJobView(APIView):
    @endpoint("retry_job", {200: JobReport}, idempotent=True, for_subjects=True)
    def post(self, principal: Principal, id: UUID) -> JobReport:
        """Carry on with a failed or cancelled job, from the chunk where it stopped."""
        return control.retry_job(principal, id)


class RereadView(APIView):
    @endpoint("reread_namespace", {200: rereading.Reread}, body=RereadRequest, idempotent=True)
    def post(self, principal: Principal, request: RereadRequest) -> rereading.Reread:
        """Read again the ingests that version 0.1 read, and retire what nobody has vouched for."""
        return rereading.reread(principal, request)


class UndoRereadView(APIView):
    @endpoint("undo_reread", {200: rereading.RereadUndone}, body=rereading.Target, idempotent=True)
    def post(self, principal: Principal, target: rereading.Target) -> rereading.RereadUndone:
        """Undo a namespace's latest reading."""
        return rereading.undo_reread(principal, target)
