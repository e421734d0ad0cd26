"""Keep namespaces in order: expiry, retention, idle sessions, and what was deleted."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from django.db.models import F, Q, QuerySet, Value
from django.utils import timezone

from accounts import idempotency, members, setbacks
from accounts.base.batches import ids_of, in_batches
from accounts.models import AuditEntry, Membership, StoredReply
from accounts.principal import Principal
from accounts.tenancy import enter_team
from memory import access
from memory.access import quota
from memory.access.namespaces import hold_still
from memory.changes.history import Change
from memory.erasure import purging
from memory.graph.queue import remove_mentions
from memory.lifecycle import retention
from memory.lifecycle.runs import Done
from memory.models import Document, Engram, Mention, Namespace, Session, Status, Use
from memory.writing.sessions import IDLE_SESSION

UNDO_PERIOD = timedelta(days=30)
USES_KEPT = timedelta(days=30)
BATCH = 500


def run(team_id: int) -> Done:
    """Only namespaces in which something is due are visited."""
    with enter_team(team_id):
        due = Namespace.objects.filter(deleted_at=None).in_bulk(_with_something_due(team_id))
    rows = setbacks.Rows("upkeep", team_id)
    return {
        one: done
        for one in sorted(due)
        for done in rows.each([one], lambda ids: _keep_up(due[ids[0]]))
    }


def _with_something_due(team_id: int) -> set[int]:
    now = timezone.now()
    expired = Q(status=Status.ACTIVE, expires_at__lte=now)
    forgotten = Q(status=Status.FORGOTTEN, retired_at__lt=now - UNDO_PERIOD)
    kept_from = Value(now) - F("namespace__retention_days") * timedelta(days=1)
    due: list[QuerySet[Any]] = [
        Engram.objects.filter(expired),
        Engram.objects.filter(forgotten),
        Session.objects.filter(ended_at=None, active_at__lt=now - IDLE_SESSION),
    ]
    shared = Namespace.objects.filter(team_id=team_id, subject="", deleted_at=None)
    if shared.filter(retention_days__gt=0).exists():
        retaining = Q(namespace__retention_days__gt=0)
        due += [
            Engram.objects.filter(retaining, recorded_at__lt=kept_from, pinned=False),
            Document.objects.filter(retaining, created_at__lt=kept_from),
            Session.objects.filter(retaining, active_at__lt=kept_from),
        ]
    ids = (rows.filter(team_id=team_id).values_list("namespace_id", flat=True) for rows in due)
    return {one for each in ids for one in each.distinct()}


def _keep_up(namespace: Namespace) -> Counter[str]:
    now = timezone.now()
    engrams = Engram.objects.filter(namespace=namespace)
    done = Counter(
        expired=_archive_expired(namespace, engrams, now),
        purged=_purge(
            namespace, engrams.filter(status=Status.FORGOTTEN, retired_at__lt=now - UNDO_PERIOD)
        ),
    )
    if namespace.retention_days:
        done["past_retention"] = _apply_retention(namespace)
    with enter_team(namespace.team_id):
        idle = Session.objects.filter(namespace=namespace, active_at__lt=now - IDLE_SESSION)
        done["sessions_closed"] = idle.filter(ended_at=None).update(ended_at=F("active_at"))
    return done


def tidy_team(team_id: int) -> None:
    now = timezone.now()
    with enter_team(team_id):
        Use.objects.filter(applied=True, at__lt=now - USES_KEPT).delete()
        StoredReply.objects.filter(created_at__lt=now - idempotency.KEPT_FOR).delete()
        deleted = list(Namespace.objects.filter(deleted_at__lt=now - UNDO_PERIOD))
        deleted += _left_behind(team_id, now - UNDO_PERIOD)
    by_id = {namespace.id: namespace for namespace in deleted}
    rows = setbacks.Rows("namespace_removal", team_id)
    for namespace_id in by_id:
        rows.each([namespace_id], lambda ids: _remove_namespace(by_id[ids[0]]))
    quota.recount(team_id)


def _left_behind(team_id: int, cutoff: datetime) -> list[Namespace]:
    """The private namespaces of people who left before the cutoff and have not come back."""
    departures = AuditEntry.objects.filter(action=members.DEPARTED, at__gte=cutoff)
    lately = [int(user_id) for user_id in departures.values_list("target", flat=True)]
    present = Membership.objects.filter(team_id=team_id).values("user_id")
    private = Namespace.objects.filter(subject="", deleted_at=None).exclude(owner=None)
    return list(private.exclude(owner__in=present).exclude(owner__in=lately))


def _archive_expired(namespace: Namespace, engrams: QuerySet[Engram], now: datetime) -> int:
    expired, total = engrams.filter(status=Status.ACTIVE, expires_at__lte=now), 0
    while True:
        with (
            enter_team(namespace.team_id),
            Change(Principal.operator(namespace.team_id), "expired") as change,
        ):
            count = change.set_state(access.locked(expired)[:BATCH], status=Status.ARCHIVED)
        if not count:
            return total
        total += count


def _apply_retention(namespace: Namespace) -> int:
    """Documents go first, which saves cutting the memories' text out of them."""
    old = retention.overdue([namespace.id], namespace.retention_days)
    _remove_documents(namespace, old.documents)
    with enter_team(namespace.team_id):
        old.sessions.delete()
    return _purge(namespace, old.memories, may_return=True)


def _remove_namespace(namespace: Namespace) -> None:
    _remove_documents(namespace, Document.objects.filter(namespace=namespace))
    _purge(namespace, Engram.objects.filter(namespace=namespace), may_return=True)
    with enter_team(namespace.team_id):
        Namespace.objects.filter(id=namespace.id).delete()


def _remove_documents(namespace: Namespace, documents: QuerySet[Document]) -> None:
    while True:
        with enter_team(namespace.team_id):
            ids = list(documents.select_for_update().values_list("id", flat=True)[:20])
            if not ids:
                return
            remove_mentions(Mention.objects.filter(document_id__in=ids))
            Document.objects.filter(id__in=ids).delete()


def _purge(namespace: Namespace, engrams: QuerySet[Engram], *, may_return: bool = False) -> int:
    def purge(ids: Sequence[int]) -> int:
        with enter_team(namespace.team_id):
            hold_still(namespace.team_id)
            sources = Document.objects.filter(id__in=engrams.filter(id__in=ids).values("document"))
            list(sources.order_by("id").select_for_update(no_key=True).values_list("id"))
            if batch := list(access.locked(engrams.filter(id__in=ids))):
                purging.purge_on_schedule(namespace, batch, may_return=may_return)
        return len(batch)

    with enter_team(namespace.team_id):
        ids = ids_of(engrams.order_by("id"))
    rows = setbacks.Rows("purging", namespace.team_id)
    return sum(sum(rows.each(batch, purge)) for batch in in_batches(ids, BATCH))
