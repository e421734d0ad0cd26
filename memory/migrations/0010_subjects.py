from django.conf import settings
from django.contrib.postgres.operations import AddIndexConcurrently
from django.db import migrations, models


class Migration(migrations.Migration):
    atomic = False
    safe_because = (
        "The new columns have defaults, and every index is built concurrently. The new unique "
        "index is there before the old one goes, and is the same for rows without a subject."
    )

    dependencies = [
        ("accounts", "0008_subjects"),
        ("memory", "0009_briefing_indexes"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="namespace",
            name="subject",
            field=models.TextField(db_collation="C", db_default="", default=""),
        ),
        migrations.AddField(
            model_name="namespace",
            name="touched_at",
            field=models.DateTimeField(help_text="Roughly when a subject last used it.", null=True),
        ),
        migrations.AddField(
            model_name="use",
            name="subject",
            field=models.TextField(db_default="", default=""),
        ),
        AddIndexConcurrently(
            model_name="engram",
            index=models.Index(
                condition=models.Q(("expires_at__isnull", False), ("status", "active")),
                fields=["team", "expires_at"],
                name="engram_expiring",
            ),
        ),
        AddIndexConcurrently(
            model_name="engram",
            index=models.Index(
                condition=models.Q(("status", "forgotten")),
                fields=["team", "retired_at"],
                name="engram_forgotten",
            ),
        ),
        AddIndexConcurrently(
            model_name="namespace",
            index=models.Index(fields=["team", "touched_at"], name="namespace_touched"),
        ),
        AddIndexConcurrently(
            model_name="namespace",
            index=models.Index(
                condition=models.Q(("deleted_at__isnull", False)),
                fields=["team", "deleted_at"],
                name="namespace_deleted",
            ),
        ),
        AddIndexConcurrently(
            model_name="session",
            index=models.Index(
                condition=models.Q(("ended_at", None)),
                fields=["team", "active_at"],
                name="session_open",
            ),
        ),
        migrations.RunSQL(
            [
                "DROP INDEX CONCURRENTLY IF EXISTS one_namespace_per_subject",
                "CREATE UNIQUE INDEX CONCURRENTLY one_namespace_per_subject"
                " ON memory_namespace (team_id, subject, name, owner_id) NULLS NOT DISTINCT"
                " WHERE deleted_at IS NULL",
            ],
            "DROP INDEX CONCURRENTLY one_namespace_per_subject",
            state_operations=[
                migrations.AddConstraint(
                    model_name="namespace",
                    constraint=models.UniqueConstraint(
                        condition=models.Q(("deleted_at", None)),
                        fields=("team", "subject", "name", "owner"),
                        name="one_namespace_per_subject",
                        nulls_distinct=False,
                    ),
                ),
            ],
        ),
        migrations.RemoveConstraint(
            model_name="namespace",
            name="one_namespace_per_name",
        ),
    ]
