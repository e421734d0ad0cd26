"""Say where each memory came from, and queue the ingested texts for indexing."""

from typing import Any

from django.db import migrations, transaction

BATCH = 2000

_NEXT_IDS = "SELECT id FROM memory_engram WHERE team_id = %s AND id > %s ORDER BY id LIMIT %s"
_EXTRACTED = """
    UPDATE memory_engram e SET origin = 'extracted', unconfirmed = NOT (
        e.reviewed OR e.pinned OR e.version > 1 OR e.document_id IS NULL OR EXISTS (
            SELECT FROM memory_reinforcement WHERE engram_id = e.id AND cause <> 'irrelevant'
        )
    )
    WHERE e.id = ANY(%(ids)s) AND (
        e.document_id IS NOT NULL OR EXISTS (SELECT FROM memory_derivation WHERE engram_id = e.id)
    )
"""
# What our own export brought was saved or extracted on the server that it came from.
_IMPORTED = """
    UPDATE memory_engram SET origin = 'imported' WHERE origin = 'saved' AND id IN (
        SELECT r.target_id FROM ingest_import i JOIN ingest_importrow r ON r.owner_id = i.job_id
        WHERE i.format <> 'teamlore' AND r.type = 'memory' AND r.outcome = 'created'
        AND r.target_id = ANY(%(ids)s)
    )
"""
_QUEUE_DOCUMENTS = """
    INSERT INTO memory_unindexeddocument (team_id, document_id, chunks_done)
    SELECT team_id, id, 0 FROM memory_document d
    WHERE team_id = %s AND EXISTS (SELECT FROM memory_chunk WHERE document_id = d.id)
    ORDER BY id DESC ON CONFLICT DO NOTHING
"""


def backfill(apps: Any, editor: Any) -> None:
    for team_id in list(apps.get_model("accounts", "Team").objects.values_list("id", flat=True)):
        after: int | None = 0
        while after is not None:
            with transaction.atomic(), editor.connection.cursor() as cursor:
                after = _backfill_batch(cursor, team_id, after)


def _backfill_batch(cursor: Any, team_id: int, after: int) -> int | None:
    cursor.execute("SELECT set_config('teamlore.team_id', %s, true)", [str(team_id)])
    cursor.execute(_NEXT_IDS, [team_id, after, BATCH])
    ids: list[int] = [row[0] for row in cursor.fetchall()]
    if not ids:
        cursor.execute(_QUEUE_DOCUMENTS, [team_id])
        return None
    cursor.execute(_EXTRACTED, {"ids": ids})
    cursor.execute(_IMPORTED, {"ids": ids})
    return ids[-1]


class Migration(migrations.Migration):
    atomic = False
    safe_because = "It fills only new columns and a new table, in short batches, and can run again."

    dependencies = [("ingest", "0004_rereading")]

    operations = [migrations.RunPython(backfill, migrations.RunPython.noop)]
