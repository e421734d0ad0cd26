"""Undo a whole import."""

from uuid import UUID

from django.db.models import Exists, OuterRef, Q
from django.utils import timezone
from pydantic import BaseModel, Field

from accounts.base.errors import Conflict
from accounts.namespace_names import EVERY
from accounts.principal import Principal, Scope
from accounts.tenancy import enter_team
from ingest.jobs import control, reports
from ingest.models import Import, JobStatus
from memory import access
from memory.access import namespaces
from memory.changes.history import ADOPTED, IMPORT_UNDONE, Change, is_imported
from memory.changes.proposing import needs_approval
from memory.changes.undo import undo
from memory.graph.queue import remove_mentions
from memory.models import Document, Engram, Event, Mention, Reinforcement, Session, Status

BATCH = 2000


class ImportUndone(BaseModel):
    forgotten: int = Field(description="Memories. They can be restored for 30 days.")
    kept: int = Field(
        description="Those edited or adopted since, and those that you may not forget."
    )
    reverted: int = Field(0, description="Those that it had changed or replaced, now as before.")
    change: UUID = Field(description="Undo this to have the memories back.")


def undo_import(principal: Principal, job_id: UUID) -> ImportUndone:
    """Stops it if need be, forgets its memories, and removes its documents and sessions."""
    with enter_team(principal.team_id), Change(principal, IMPORT_UNDONE) as change:
        namespaces.hold_still(principal.team_id)
        job = control.lock(principal, job_id, JobStatus.values, "undone")
        imported = reports.import_of(job)
        if imported is None or imported.dry_run:
            raise Conflict("Only a real import can be undone this way.", field="id")
        if imported.undone_at:
            raise Conflict("This import was undone already.", field="id")
        imported.undone_at = timezone.now()
        imported.save(update_fields=["undone_at"])
        if job.status in control.UNFINISHED:
            control.finish(job, JobStatus.CANCELLED)
        if imported.sync:
            imported.rows.filter(data__isnull=False).delete()
            return _undo_sync(change, imported)
        ids, forgotten, kept, back = list(imported.created("memory")), 0, 0, 0
        for start in range(0, len(ids), BATCH):
            batch = ids[start : start + BATCH]
            forgotten += _forget(change, batch)
            kept += Engram.objects.filter(id__in=batch).exclude(status=Status.FORGOTTEN).count()
        for start in range(0, len(ids), BATCH):
            back += _restore_replaced(change, ids[start : start + BATCH])
        _remove_sources(principal, imported)
        imported.rows.filter(data__isnull=False).delete()
    return ImportUndone(forgotten=forgotten, kept=kept, reverted=back, change=change.id)


def _undo_sync(change: Change, imported: Import) -> ImportUndone:
    sync = imported.job.document.uuid
    if not Event.objects.filter(change=sync).exists():
        return ImportUndone(forgotten=0, kept=0, change=change.id)
    undone = undo(change.principal, sync, IMPORT_UNDONE)
    added = Engram.objects.filter(id__in=imported.created("memory"))
    forgotten = added.exclude(uuid__in=undone.skipped).count()
    return ImportUndone(
        forgotten=forgotten,
        kept=len(undone.skipped),
        reverted=undone.undone - forgotten,
        change=undone.change,
    )


def _forget(change: Change, ids: list[int]) -> int:
    """A memory that was edited or adopted since is left alone, so that no later work is lost."""
    principal = change.principal
    created = access.locked(access.visible(principal).filter(id__in=ids))
    engrams = [one for one in created if _may_forget(principal, one)]
    vouched = _vouched_for(engrams)
    untouched = [one for one in engrams if one.uuid not in vouched]
    # What is forgotten already needs the event too, or it would keep a new import from adding it.
    for engram in untouched:
        if engram.status == Status.FORGOTTEN:
            change.note(engram, {"status": engram.status}, {"status": engram.status})
    count = change.set_state(untouched, status=Status.FORGOTTEN)
    change.flush()
    return count


def _vouched_for(engrams: list[Engram]) -> set[UUID]:
    """Edited, saved again or found helpful here. The file's own history does not count."""
    events = Event.objects.filter(
        Q(after__has_key="version") | Q(action__in=[ADOPTED, Reinforcement.Cause.HELPFUL]),
        memory__in=[one.uuid for one in engrams],
    )
    rows = events.values_list("memory", "change")
    return {memory for memory, change_id in rows if not is_imported(change_id)}


def _restore_replaced(change: Change, ids: list[int]) -> int:
    """What gave way to a memory that has now gone."""
    replaced = access.visible(change.principal).filter(
        status=Status.SUPERSEDED, superseded_by__in=ids, superseded_by__status=Status.FORGOTTEN
    )
    older = [one for one in access.locked(replaced) if _may_forget(change.principal, one)]
    for engram in older:
        change.set_state([engram], "restored", status=engram.live_status, superseded_by_id=None)
    return len(older)


def _may_forget(principal: Principal, engram: Engram) -> bool:
    """What the team has pinned or approved is the admins' to take away."""
    if Scope.ADMIN in principal.scopes or engram.namespace.is_private:
        return True
    return not (engram.pinned or needs_approval(principal, engram))


def _remove_sources(principal: Principal, imported: Import) -> None:
    """Those that a memory which stays has a use for stay too."""
    standing = Engram.objects.exclude(status=Status.FORGOTTEN)
    reach = Q(namespace_id__in=namespaces.readable_ids(principal, [EVERY]))
    if Scope.ADMIN not in principal.scopes:
        reach &= Q(actor=principal.actor)
    documents = Document.objects.filter(
        reach,
        ~Exists(standing.filter(document=OuterRef("pk"))),
        id__in=imported.created("document"),
    )
    sessions = Session.objects.filter(
        reach,
        ~Exists(standing.filter(session=OuterRef("pk"))),
        ~Exists(Document.objects.filter(session=OuterRef("pk"))),
        id__in=imported.created("session"),
    )
    remove_mentions(Mention.objects.filter(document__in=documents))
    documents.delete()
    sessions.delete()
