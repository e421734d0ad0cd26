"""What became of an import's rows, as callers see it."""

from datetime import datetime

from django.db.models import Q, QuerySet
from pydantic import BaseModel, Field

from accounts.namespace_names import PRIVATE
from accounts.principal import Principal
from ingest.models import RETIRED_COUNT, Import, ImportRow, JobStatus, Outcome

MAX_LISTED = 1000
MAX_QUOTED_CHARS = 500


class RowReport(BaseModel):
    line: int = Field(description="In a workbook or a database, the row.")
    item: int = Field(description="Its place among the file's records, from 1.")
    outcome: Outcome
    reason: str
    namespace: str
    text: str | None = Field(description="Only in a dry run, and only for its sender.")


class ImportReport(BaseModel):
    format: str
    dry_run: bool = Field(description="If so, the counts say what would happen.")
    sync: bool = False
    created: int = Field(description="Memories.")
    updated: int = Field(0, description="Mirrored memories that the file has changed.")
    retired: int = Field(0, description="Mirrored memories that have left the file.")
    skipped: int = Field(description="Memories that were there already, or were removed before.")
    refused: int = Field(description="Bad rows of any type.")
    also_created: dict[str, int] = Field(description="Sessions, documents, concepts and the like.")
    rows: list[RowReport] = Field(description=f"Up to {MAX_LISTED} of each outcome, in order.")
    undone_at: datetime | None
    can_be_imported: bool = Field(False, exclude=True)


def report(principal: Principal, imported: Import) -> ImportReport:
    created = dict(imported.counts.get(Outcome.CREATED, {}))
    refused = imported.counts.get(Outcome.REFUSED, {})
    return ImportReport(
        format=imported.format,
        dry_run=imported.dry_run,
        created=created.pop("memory", 0),
        sync=imported.sync,
        updated=imported.counts.get(Outcome.UPDATED, {}).get("memory", 0),
        retired=imported.counts.get(RETIRED_COUNT, {}).get("memory", 0),
        skipped=imported.counts.get(Outcome.SKIPPED, {}).get("memory", 0),
        refused=sum(refused.values()),
        also_created=created,
        rows=_rows(principal, imported, list(refused)),
        undone_at=imported.undone_at,
        can_be_imported=imported.keeps_rows
        and imported.job.status == JobStatus.COMPLETED
        and imported.job.document.actor == principal.actor,
    )


def _rows(principal: Principal, imported: Import, refused_types: list[str]) -> list[RowReport]:
    is_sender = imported.job.document.actor == principal.actor
    rows: QuerySet[ImportRow] = imported.rows.all()
    if not is_sender:
        rows = rows.exclude(namespace__startswith=PRIVATE)
    if (
        principal.allowed_namespaces is not None
        and imported.job.document.key_id != principal.key_id
    ):
        rows = rows.filter(namespace__in=principal.allowed_namespaces)
    wanted = [
        Q(type="memory", outcome=Outcome.CREATED),
        Q(type="memory", outcome=Outcome.UPDATED),
        Q(type="memory", outcome=Outcome.SKIPPED),
        Q(type__in=refused_types, outcome=Outcome.REFUSED),
    ]
    columns = ("line", "item", "outcome", "reason", "namespace", "data")
    listed = [
        row
        for one in wanted
        for row in rows.filter(one).order_by("id").values(*columns)[:MAX_LISTED]
    ]
    for row in listed:
        text = (row.pop("data") or {}).get("text")
        if row["outcome"] == Outcome.REFUSED and not (is_sender or row["namespace"]):
            row["reason"] = "It may be private, so only its sender is told why."
        row["text"] = text[:MAX_QUOTED_CHARS] if text and is_sender else None
    return sorted(map(RowReport.model_validate, listed), key=lambda row: row.item)
