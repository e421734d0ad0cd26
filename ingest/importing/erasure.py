"""Take text out of imports: the rows that wait for a worker, and what a dry run shows."""

from datetime import timedelta
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone

from accounts.namespace_names import PRIVATE
from accounts.principal import Principal
from accounts.tenancy import enter_team
from ingest.models import Import, ImportRow, Outcome
from memory.erasure.traces import MARKER, Traces
from memory.models import Document
from memory.text.comparison import fingerprint

DRY_RUNS_KEPT = timedelta(days=1)


def cut_from_imports(
    principal: Principal, private: bool, texts: set[str], traces: Traces, **_: Any
) -> None:
    fingerprints = {fingerprint(text) for text in texts}
    suspect = Q(fingerprint__in=fingerprints) | traces.maybe_in("data", is_json=True)
    rows = _within_reach(principal, private).filter(suspect)
    owners = Import.objects.filter(pk__in=set(rows.values_list("owner_id", flat=True)))
    # A step holds this lock from reading its rows until it has stored them.
    for imported in owners.order_by("pk").select_for_update(no_key=True):
        for row in rows.filter(owner=imported):
            if (
                data := traces.cut_from_json(row.data)
            ) != row.data or row.fingerprint in fingerprints:
                _replace(imported, row, None if row.fingerprint in fingerprints else data)
        imported.save(update_fields=["counts"])


def drop_subject(principal: Principal) -> int:
    """Its rows in the imports of many subjects. Their graph rows name none, so all those go, and
    a worker links the other memories instead."""
    rows = ImportRow.objects.filter(team_id=principal.team_id, data__isnull=False)
    own = rows.filter(data__subject=principal.subject)
    owners, count = set(own.values_list("owner_id", flat=True)), own.count()
    graph = rows.filter(owner__in=owners, type__in=["concept", "mention", "edge", "flag"])
    for imported in Import.objects.filter(pk__in=owners).order_by("pk"):
        for row in (own | graph).filter(owner=imported).iterator():
            _replace(imported, row, None)
        imported.save(update_fields=["counts"])
    return count


def drop_old_dry_runs(team_id: int) -> None:
    with enter_team(team_id):
        Document.objects.filter(
            job__imported__dry_run=True, created_at__lt=timezone.now() - DRY_RUNS_KEPT
        ).delete()


def _within_reach(principal: Principal, private: bool) -> QuerySet[ImportRow]:
    """A private purge does not cut into the team's rows. Those of the graph name no namespace."""
    rows = ImportRow.objects.filter(team_id=principal.team_id, data__isnull=False)
    own = Q(owner__job__document__actor=principal.actor)
    if subject := principal.subject:
        return rows.filter(
            Q(data__subject=subject) | Q(owner__job__document__namespace__subject=subject)
        )
    if private:
        return rows.filter(own, Q(namespace__startswith=PRIVATE) | Q(namespace=""))
    if principal.allowed_namespaces is not None:
        rows = rows.filter(namespace__in=[*principal.allowed_namespaces, ""])
    return rows.filter(own | ~Q(namespace__startswith=PRIVATE))


def _replace(imported: Import, row: ImportRow, data: dict[str, Any] | None) -> None:
    """A memory or a document keeps what else it says. A part of the graph only quoted it."""
    says_more = data and any(map(str.isalnum, data.get("text", "more").replace(MARKER, "")))
    if says_more and row.namespace:
        row.data = data
    else:
        row.data = None
        if row.outcome == Outcome.WAITING:
            row.settle(Outcome.SKIPPED, "It was purged while it waited.")
            imported.count([row])
    row.save()
