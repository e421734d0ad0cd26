import django.contrib.postgres.fields
import django.db.models.deletion
from django.db import migrations, models

from accounts.migration_operations import IsolateByTeam


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0003_plans"),
        ("ingest", "0002_isolate_by_team"),
    ]

    operations = [
        migrations.CreateModel(
            name="Import",
            fields=[
                (
                    "job",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="imported",
                        serialize=False,
                        to="ingest.job",
                    ),
                ),
                ("format", models.CharField(max_length=20)),
                (
                    "namespace",
                    models.TextField(help_text="As it was asked for; a dry run does not make it."),
                ),
                ("dry_run", models.BooleanField()),
                ("as_admin", models.BooleanField()),
                (
                    "allowed_namespaces",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), null=True, size=None
                    ),
                ),
                (
                    "counts",
                    models.JSONField(
                        default=dict, help_text="By outcome, and then by type of row."
                    ),
                ),
                ("undone_at", models.DateTimeField(null=True)),
                (
                    "team",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="accounts.team",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="ImportRow",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("step", models.PositiveIntegerField(null=True)),
                ("line", models.PositiveIntegerField()),
                (
                    "item",
                    models.PositiveIntegerField(help_text="Its place among the file's records."),
                ),
                ("type", models.CharField(max_length=20)),
                ("namespace", models.TextField(blank=True)),
                (
                    "data",
                    models.JSONField(
                        help_text="Redacted, and dropped once it has been stored.", null=True
                    ),
                ),
                ("fingerprint", models.BigIntegerField(null=True)),
                (
                    "identity",
                    models.BigIntegerField(
                        help_text="Equal for repeats within the file.", null=True
                    ),
                ),
                (
                    "ref",
                    models.BigIntegerField(help_text="A hash of its id in the file.", null=True),
                ),
                (
                    "outcome",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("created", "Created"),
                            ("skipped", "Skipped"),
                            ("refused", "Refused"),
                        ],
                        default="waiting",
                        max_length=10,
                    ),
                ),
                ("reason", models.TextField(blank=True)),
                (
                    "target_id",
                    models.BigIntegerField(
                        help_text="The row that it became or repeats.", null=True
                    ),
                ),
                ("concept_id", models.UUIDField(help_text="The same, for a concept.", null=True)),
                (
                    "owner",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rows",
                        to="ingest.import",
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="accounts.team",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["owner", "step"], name="import_row_by_step"),
                    models.Index(
                        condition=models.Q(("outcome", "waiting"), _negated=True),
                        fields=["owner", "type", "outcome", "target_id"],
                        name="import_row_by_outcome",
                    ),
                    models.Index(
                        condition=models.Q(("ref__isnull", False)),
                        fields=["owner", "ref"],
                        name="import_row_by_ref",
                    ),
                    models.Index(
                        condition=models.Q(("identity__isnull", False)),
                        fields=["owner", "identity"],
                        name="import_row_by_identity",
                    ),
                    models.Index(
                        condition=models.Q(("data__isnull", False)),
                        fields=["team"],
                        name="import_row_with_text",
                    ),
                ],
            },
        ),
        IsolateByTeam("ingest_import"),
        IsolateByTeam("ingest_importrow"),
    ]
