from django.db import migrations

_FIELDS = [
    "text",
    "kind",
    "entity",
    "heading",
    "tags",
    "cues",
    "paths",
    "confidence",
    "metadata",
    "source",
    "occurred_at",
    "expires_at",
    "namespace_id",
    "status",
    "pinned",
    "standing",
    "reviewed",
    "origin",
    "unconfirmed",
    "superseded_by_id",
]
_CHANGED = ", ".join(
    f"CASE WHEN OLD.{name} IS DISTINCT FROM NEW.{name} THEN '{name.removesuffix('_id')}' END"
    for name in _FIELDS
)

_CREATE = [
    # All that a team without webhooks pays for a write.
    """
    CREATE FUNCTION has_webhooks(team bigint) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
    BEGIN
        RETURN EXISTS (SELECT FROM memory_webhook WHERE team_id = team AND off_because = '');
    END $$
    """,
    """
    CREATE FUNCTION announce(event text, place bigint, details jsonb) RETURNS void
    LANGUAGE plpgsql AS $$
    BEGIN
        WITH written AS (
            INSERT INTO memory_delivery (team_id, webhook_id, type, data, part_id)
            SELECT w.team_id, w.id, event, details || jsonb_build_object('namespace', n.name),
                   CASE WHEN n.subject <> '' THEN n.id END
            FROM memory_namespace n JOIN memory_webhook w USING (team_id)
            WHERE n.id = place AND n.owner_id IS NULL
            AND w.off_because = '' AND event = ANY(w.events)
            RETURNING id, team_id, webhook_id
        )
        INSERT INTO memory_deliveryticket (delivery_id, team_id, webhook_id) SELECT * FROM written;
    END $$
    """,
    """
    CREATE FUNCTION memory_as_event(e memory_engram, changed text[]) RETURNS jsonb
    LANGUAGE plpgsql STABLE AS $$
    BEGIN
        RETURN jsonb_build_object(
            'id', e.uuid, 'status', e.status, 'version', e.version, 'changed', changed,
            'superseded_by', (SELECT uuid FROM memory_engram WHERE id = e.superseded_by_id)
        );
    END $$
    """,
    f"""
    CREATE FUNCTION announce_memory() RETURNS trigger LANGUAGE plpgsql AS $$
    DECLARE
        changed text[];
    BEGIN
        IF TG_OP = 'INSERT' THEN
            PERFORM announce('memory.added', NEW.namespace_id, memory_as_event(NEW, '{{}}'));
        ELSIF TG_OP = 'DELETE' THEN
            PERFORM announce('memory.purged', OLD.namespace_id, jsonb_build_object('id', OLD.uuid));
        ELSE
            changed := array_remove(ARRAY[{_CHANGED}], NULL);
            IF changed <> '{{}}' THEN
                PERFORM announce(
                    CASE WHEN NEW.status <> OLD.status AND NEW.status NOT IN ('active', 'pending')
                         THEN 'memory.retired' ELSE 'memory.changed' END,
                    NEW.namespace_id, memory_as_event(NEW, changed)
                );
            END IF;
            -- A flag stays open while one of its pair is retired, and counts again on its return.
            IF NEW.status IN ('active', 'pending') AND OLD.status NOT IN ('active', 'pending') THEN
                PERFORM announce(
                    'conflict.raised', NEW.namespace_id, jsonb_build_object('id', NEW.uuid, 'other', uuid)
                ) FROM memory_engram WHERE status IN ('active', 'pending') AND id IN (
                    SELECT CASE WHEN engram_id = NEW.id THEN other_id ELSE engram_id END FROM memory_flag
                    WHERE (engram_id = NEW.id OR other_id = NEW.id)
                    AND reason = 'conflict' AND settled_at IS NULL
                );
            END IF;
        END IF;
        RETURN NULL;
    END $$
    """,
    f"""
    CREATE TRIGGER announce_write AFTER INSERT OR UPDATE OF {", ".join(_FIELDS)} ON memory_engram
    FOR EACH ROW WHEN (has_webhooks(NEW.team_id)) EXECUTE FUNCTION announce_memory()
    """,
    """
    CREATE TRIGGER announce_purge AFTER DELETE ON memory_engram
    FOR EACH ROW WHEN (has_webhooks(OLD.team_id)) EXECUTE FUNCTION announce_memory()
    """,
    # Renaming, deleting or restoring a namespace writes to none of its memories.
    """
    CREATE FUNCTION announce_namespace() RETURNS trigger LANGUAGE plpgsql AS $$
    BEGIN
        IF NEW.deleted_at IS NULL OR OLD.deleted_at IS NULL THEN
            PERFORM announce(
                CASE WHEN NEW.deleted_at IS NULL THEN 'memory.changed' ELSE 'memory.retired' END,
                NEW.id,
                memory_as_event(e, '{namespace}')
                || CASE WHEN NEW.deleted_at IS NULL THEN '{}' ELSE '{"status": "deleted"}' END::jsonb
            ) FROM memory_engram e
            WHERE team_id = NEW.team_id AND namespace_id = NEW.id AND status IN ('active', 'pending');
        END IF;
        RETURN NULL;
    END $$
    """,
    """
    CREATE TRIGGER announce AFTER UPDATE OF name, deleted_at ON memory_namespace FOR EACH ROW
    WHEN ((OLD.name, OLD.deleted_at) IS DISTINCT FROM (NEW.name, NEW.deleted_at)
          AND has_webhooks(NEW.team_id))
    EXECUTE FUNCTION announce_namespace()
    """,
    """
    CREATE FUNCTION announce_conflict() RETURNS trigger LANGUAGE plpgsql AS $$
    BEGIN
        IF TG_OP = 'INSERT' OR OLD.settled_at IS NOT NULL THEN
            PERFORM announce(
                'conflict.raised', e.namespace_id, jsonb_build_object('id', e.uuid, 'other', o.uuid)
            ) FROM memory_engram e, memory_engram o WHERE e.id = NEW.engram_id AND o.id = NEW.other_id;
        END IF;
        RETURN NULL;
    END $$
    """,
    """
    CREATE TRIGGER announce AFTER INSERT OR UPDATE OF settled_at ON memory_flag FOR EACH ROW
    WHEN (NEW.reason = 'conflict' AND NEW.settled_at IS NULL AND has_webhooks(NEW.team_id))
    EXECUTE FUNCTION announce_conflict()
    """,
]
_DROP = """
    DROP FUNCTION announce_conflict, announce_namespace, announce_memory, memory_as_event, announce,
    has_webhooks CASCADE
"""


class Migration(migrations.Migration):
    dependencies = [("memory", "0012_webhooks")]
    safe_because = "It rewrites no row, and the triggers write only to tables that are new."

    operations = [migrations.RunSQL([*_CREATE], _DROP)]
