"""Read again what the first extractor read, and retire what it made that nobody has vouched for."""

from datetime import datetime

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from pydantic import BaseModel, Field

from accounts import audit
from accounts.base.inputs import Input
from accounts.namespace_names import NamespaceName
from accounts.principal import Principal, Scope
from accounts.tenancy import enter_team
from ingest.jobs import control
from ingest.models import Job, JobStatus, Rereading
from memory import access
from memory.access import namespaces
from memory.changes.history import REREAD, Change, has_faded
from memory.models import LIVE, Document, Engram, Event, Origin, Reinforcement, Status
from memory.models.documents import SENTENCE_EXTRACTOR
from memory.text import fields

MAX_JOBS = 200
EXAMPLES = 20


class Target(Input):
    name: NamespaceName


class RereadRequest(Target):
    dry_run: fields.Switch = Field(False, description="Only say what would happen.")


class Reread(BaseModel):
    dry_run: bool
    jobs: int = Field(description="Those that are read again.")
    jobs_left: int = Field(description=f"Ask again for those beyond {MAX_JOBS}.")
    retired: int = Field(description="Archived. One that is picked again comes back.")
    kept: int = Field(description="Edited, approved, pinned, saved again or found helpful.")
    examples: list[str] = Field(description="Some of the retired.")


class RereadUndone(BaseModel):
    restored: int
    retired: int = Field(description="What the new reading added, unless someone vouched for it.")


def reread(principal: Principal, request: RereadRequest) -> Reread:
    principal.require(Scope.ADMIN, "have ingests read again")
    with enter_team(principal.team_id):
        namespaces.hold_still(principal.team_id)
        namespace_id = _namespace_id(principal, request)
        old = Job.objects.filter(
            document__namespace_id=namespace_id,
            document__extractor=SENTENCE_EXTRACTOR,
            status=JobStatus.COMPLETED,
            imported=None,
        )
        jobs = list(old.select_for_update(of=["self"]).order_by("id")[:MAX_JOBS])
        made = access.visible(principal).filter(
            document__in=[job.document_id for job in jobs], status__in=LIVE
        )
        doomed = list(access.locked(_unvouched(made)))
        report = Reread(
            dry_run=request.dry_run,
            jobs=len(jobs),
            jobs_left=old.count() - len(jobs),
            retired=len(doomed),
            kept=made.count() - len(doomed),
            examples=[one.text for one in doomed[:: len(doomed) // EXAMPLES + 1]],
        )
        if jobs and not request.dry_run:
            _start(principal, namespace_id, jobs, doomed)
            audit.record(principal, "namespace.reread", namespace_id, request.name)
    return report


def undo_reread(principal: Principal, target: Target) -> RereadUndone:
    """The namespace's latest. A memory that someone has changed since is left alone."""
    principal.require(Scope.ADMIN, "undo a reading")
    with enter_team(principal.team_id), Change(principal, REREAD) as change:
        namespaces.hold_still(principal.team_id)
        if (rereading := _standing(principal, target).select_for_update().last()) is None:
            return RereadUndone(restored=0, retired=0)
        _stop(rereading)
        audit.record(principal, "namespace.reread_undone", rereading.namespace_id, target.name)
        added = _unvouched(_changed(principal, rereading, "created").filter(status__in=LIVE))
        retired = change.set_state(access.locked(added), status=Status.ARCHIVED)
        archived = _changed(principal, rereading, REREAD).filter(status=Status.ARCHIVED)
        back = [one for one in access.locked(archived) if has_faded(one)]
        for status in LIVE:
            same = [one for one in back if one.live_status == status]
            change.set_state(same, "restored", status=status)
    return RereadUndone(restored=len(back), retired=retired)


def latest_reading(principal: Principal, target: Target) -> datetime | None:
    """When the one that an undo would take back was started."""
    principal.require(Scope.ADMIN, "undo a reading")
    with enter_team(principal.team_id):
        return _standing(principal, target).values_list("created_at", flat=True).last()


def _standing(principal: Principal, target: Target) -> QuerySet[Rereading]:
    namespace_id = _namespace_id(principal, target)
    return Rereading.objects.filter(namespace_id=namespace_id, undone_at=None).order_by("id")


def _namespace_id(principal: Principal, target: Target) -> int:
    return next(iter(namespaces.readable_ids(principal, [target.name])), 0)


def _unvouched(engrams: QuerySet[Engram]) -> QuerySet[Engram]:
    helped = Reinforcement.objects.filter(engram=OuterRef("pk"), cause=Reinforcement.Cause.HELPFUL)
    return engrams.filter(
        ~Exists(helped), origin=Origin.EXTRACTED, version=1, reviewed=False, pinned=False
    )


def _start(principal: Principal, namespace_id: int, jobs: list[Job], doomed: list[Engram]) -> None:
    rereading = Rereading.objects.create(namespace_id=namespace_id, **principal.attribution)
    with Change(principal, REREAD, rereading.uuid) as change:
        change.set_state(doomed, status=Status.ARCHIVED)
    for job in jobs:
        job.rereading, job.steps_done, job.notes = rereading, 0, []
        control.start(job)


def _stop(rereading: Rereading) -> None:
    rereading.undone_at = timezone.now()
    rereading.save(update_fields=["undone_at"])
    jobs = list(rereading.jobs.select_for_update().order_by("id"))
    for job in jobs:
        job.rereading, job.steps_done = None, job.steps
        control.finish(job, JobStatus.COMPLETED)
    Document.objects.filter(job__in=jobs).update(extractor=SENTENCE_EXTRACTOR)


def _changed(principal: Principal, rereading: Rereading, action: str) -> QuerySet[Engram]:
    events = Event.objects.filter(change=rereading.uuid, action=action)
    return access.visible(principal).filter(uuid__in=events.values("memory"))
