"""One step of an import: a batch of rows of one type, stored in the team's open transaction."""

from collections.abc import Callable
from typing import Any

from accounts.base import sql
from accounts.base.errors import Invalid, QuotaFull
from ingest.importing.storing import graph, memories, mirroring, relations, sources
from ingest.importing.storing.step import Step
from ingest.interchange import records
from ingest.jobs.import_reports import MAX_LISTED
from ingest.models import Import, ImportRow, Job, Outcome
from memory.access import quota
from memory.graph import linking

_STORE: dict[str, Callable[[Step, list[Any]], None]] = {
    "namespace": sources.store_namespaces,
    "session": sources.store_sessions,
    "document": sources.store_documents,
    "memory": memories.store,
    "link": relations.store_links,
    "flag": relations.store_flags,
    "concept": graph.store_concepts,
    "mention": graph.store_mentions,
    "edge": graph.store_edges,
}
_SETTLE = """
    UPDATE ingest_importrow r
    SET outcome = new.outcome, reason = new.reason, target_id = new.target_id,
        concept_id = new.concept_id,
        data = CASE WHEN %s THEN r.data
                    WHEN new.shown THEN jsonb_build_object(
                'text', r.data -> 'text', 'subject', r.data -> 'subject'
            ) END
    FROM unnest(%s::bigint[], %s::text[], %s::text[], %s::bigint[], %s::uuid[], %s::bool[])
    new(id, outcome, reason, target_id, concept_id, shown)
    WHERE r.id = new.id
"""


def store_step(job: Job) -> None:
    # Under this lock, a purge cannot change the rows between their reading and their storing.
    job.imported = imported = Import.objects.select_for_update(no_key=True).get(job=job)
    waiting = imported.rows.filter(outcome=Outcome.WAITING).order_by("id")
    rows = list(waiting if imported.sync else waiting.filter(step=job.steps_done))
    parsed: list[Any] = [(row, record) for row in rows if (record := _record_of(row))]
    if rows or imported.sync:
        store = mirroring.store if imported.sync else _STORE[rows[0].type]
        store(Step(imported), parsed)
        _settle(imported, rows)
    job.steps_done += 1
    if job.is_done:
        _conclude(job)


def _record_of(row: ImportRow) -> records.Record | None:
    try:
        return records.TYPES[row.type].parse(row.data)
    except Invalid as error:  # The marker of a secret or of a purge has made a field too long.
        row.settle(Outcome.REFUSED, str(error))
        return None


def _settle(imported: Import, rows: list[ImportRow]) -> None:
    """Only a dry run keeps any text: of the rows that its report lists, or to import them."""
    values = []
    for row in rows:
        imported.count([row])
        is_listed = imported.counts[row.outcome][row.type] <= MAX_LISTED
        shown = imported.dry_run and row.type == "memory" and is_listed
        values.append((row.id, str(row.outcome), row.reason, row.target_id, row.concept_id, shown))
    if values:
        sql.execute(_SETTLE, [imported.keeps_rows, *map(list, zip(*values, strict=True))])
    imported.save(update_fields=["counts"])


def _conclude(job: Job) -> None:
    imported = job.imported
    # Nothing refers to these any more, and they are most of an export's rows.
    reported = list(imported.created("mention")[:MAX_LISTED])
    spent = imported.rows.filter(type__in=["link", "flag", "concept", "mention", "edge"])
    spent = spent.exclude(outcome=Outcome.REFUSED).exclude(type="mention", target_id__in=reported)
    if not imported.keeps_rows:
        spent.delete()
    if not imported.dry_run:
        if not imported.sync or Outcome.CREATED in imported.counts:
            linking.open_epoch(job.document)
        return
    try:
        quota.require_room(job.team_id, imported.counts.get(Outcome.CREATED, {}).get("memory", 0))
    except QuotaFull as error:
        job.notes.append(str(error))
