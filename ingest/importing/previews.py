"""Import what a preview has read, without the file being sent again."""

from uuid import UUID

from django.db.models import Count

from accounts.base.errors import Conflict, Forbidden
from accounts.principal import Principal, Scope
from accounts.tenancy import enter_team
from ingest.jobs import control, reports
from ingest.models import JobStatus, Outcome
from memory.access import namespaces, quota


def import_previewed(principal: Principal, job_id: UUID) -> reports.JobReport:
    """The preview's job runs once more, for real, with the rights that its sender has now."""
    with enter_team(principal.team_id):
        namespaces.hold_still(principal.team_id)
        job = control.lock(principal, job_id, [JobStatus.COMPLETED], "imported")
        imported, document = reports.import_of(job), job.document
        if imported is None or not imported.keeps_rows:
            raise Conflict("This is no preview, or it has been imported already.", field="id")
        if document.actor != principal.actor:
            raise Forbidden("Only whoever previewed a file can import it.")
        quota.require_room(principal.team_id, 1)
        document.namespace_id = namespaces.writable(principal, imported.namespace).id
        document.save(update_fields=["namespace_id"])

        unread = imported.rows.filter(data__isnull=True)
        unread.exclude(outcome=Outcome.REFUSED).delete()  # Purged since.
        refused = dict(unread.values_list("type").annotate(Count("id")))
        imported.rows.filter(data__isnull=False).update(
            outcome=Outcome.WAITING, reason="", target_id=None, concept_id=None
        )
        imported.counts = {Outcome.REFUSED.value: refused} if refused else {}
        imported.dry_run, imported.as_admin = False, Scope.ADMIN in principal.scopes
        imported.save()

        limit = document.namespace.approve_above_words
        job.steps_done, job.needs_approval = 0, not imported.as_admin and 0 < limit < document.words
        control.start(job)
        return reports.report(principal, job)
