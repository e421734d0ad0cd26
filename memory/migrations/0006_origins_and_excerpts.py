import django.contrib.postgres.fields
import django.db.models.deletion
import pgvector.django.halfvec
import uuid6
from django.db import migrations, models

from accounts.migration_operations import IsolateByTeam


class Migration(migrations.Migration):
    safe_because = "It adds tables, and columns with defaults. The altered column only gains one."

    dependencies = [
        ("accounts", "0005_cache"),
        ("memory", "0005_inbox_indexes"),
    ]

    operations = [
        # The column stays for one release, since the previous one still reads and writes it.
        migrations.AlterField(
            model_name="chunk",
            name="terms",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.BigIntegerField(), db_default=[], default=list, size=None
            ),
        ),
        migrations.SeparateDatabaseAndState(
            state_operations=[migrations.RemoveField(model_name="chunk", name="terms")]
        ),
        migrations.AddField(
            model_name="document",
            name="extractor",
            field=models.PositiveSmallIntegerField(
                db_default=1, default=2, help_text="Which one read it last."
            ),
        ),
        migrations.AddField(
            model_name="document",
            name="metadata",
            field=models.JSONField(db_default={}, default=dict),
        ),
        migrations.AddField(
            model_name="document",
            name="occurred_at",
            field=models.DateTimeField(help_text="If its sender said when.", null=True),
        ),
        migrations.AddField(
            model_name="document",
            name="tags",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.TextField(), db_default=[], default=list, size=None
            ),
        ),
        migrations.AddField(
            model_name="engram",
            name="origin",
            field=models.CharField(
                choices=[("saved", "Saved"), ("imported", "Imported"), ("extracted", "Extracted")],
                db_default="saved",
                default="saved",
                max_length=20,
            ),
        ),
        migrations.AddField(
            model_name="engram",
            name="unconfirmed",
            field=models.BooleanField(
                db_default=False,
                default=False,
                help_text="Extracted, and nobody has vouched for it yet.",
            ),
        ),
        migrations.CreateModel(
            name="Excerpt",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("uuid", models.UUIDField(default=uuid6.uuid7, unique=True)),
                ("chunk", models.PositiveIntegerField()),
                ("text", models.TextField()),
                (
                    "worth",
                    models.FloatField(help_text="How likely it is to hold something that lasts."),
                ),
                (
                    "terms",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.BigIntegerField(), size=None
                    ),
                ),
                ("model", models.BigIntegerField()),
                ("vector", pgvector.django.halfvec.HalfVectorField()),
                ("token_signs", models.BinaryField()),
                (
                    "document",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="excerpts",
                        to="memory.document",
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
                "abstract": False,
            },
        ),
        IsolateByTeam("memory_excerpt"),
        migrations.CreateModel(
            name="UnindexedDocument",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("document_id", models.BigIntegerField(unique=True)),
                ("chunks_done", models.PositiveIntegerField(default=0)),
                (
                    "team",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="accounts.team",
                    ),
                ),
            ],
        ),
    ]
