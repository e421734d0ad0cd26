from django.db import migrations

from accounts.migration_operations import IsolateByTeam

TABLES = [
    "chunk",
    "concept",
    "document",
    "edge",
    "embedding",
    "engram",
    "event",
    "flag",
    "mention",
    "namespace",
    "posting",
    "session",
    "version",
    "activeday",
    "derivation",
    "filetree",
    "reinforcement",
    "strength",
    "taskrun",
    "tombstone",
    "use",
]


class Migration(migrations.Migration):
    dependencies = [("memory", "0001_initial")]

    operations = [
        *(IsolateByTeam(f"memory_{table}") for table in TABLES),
        # Every recall reads a hundred of these rows, so they stay whole and uncompressed.
        migrations.RunSQL(
            "ALTER TABLE memory_embedding ALTER vector SET STORAGE MAIN,"
            " ALTER token_signs SET STORAGE MAIN, SET (toast_tuple_target = 8160)",
            migrations.RunSQL.noop,
        ),
        # Postings are read from their index alone only on pages that a vacuum has visited.
        migrations.RunSQL(
            "ALTER TABLE memory_posting SET (autovacuum_vacuum_insert_scale_factor = 0.01)",
            migrations.RunSQL.noop,
        ),
    ]
