from django.db import migrations

_CREATE = [
    # A preview of an import changes nothing, and is not filed where the import would go.
    """
    CREATE FUNCTION announce_job() RETURNS trigger LANGUAGE plpgsql AS $$
    BEGIN
        PERFORM announce(
            'job.ended', d.namespace_id, jsonb_build_object('id', d.uuid, 'status', NEW.status)
        ) FROM memory_document d WHERE d.id = NEW.document_id
        AND NOT EXISTS (SELECT FROM ingest_import WHERE job_id = NEW.id AND dry_run);
        RETURN NULL;
    END $$
    """,
    """
    CREATE TRIGGER announce AFTER UPDATE OF status ON ingest_job FOR EACH ROW
    WHEN (NEW.status <> OLD.status AND NEW.status IN ('completed', 'failed', 'cancelled')
          AND has_webhooks(NEW.team_id))
    EXECUTE FUNCTION announce_job()
    """,
]


class Migration(migrations.Migration):
    dependencies = [("ingest", "0007_vetoes"), ("memory", "0013_webhook_triggers")]
    safe_because = "It rewrites no row, and the trigger writes only to tables that are new."

    operations = [migrations.RunSQL([*_CREATE], "DROP FUNCTION announce_job CASCADE")]
