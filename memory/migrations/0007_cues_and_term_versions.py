import django.contrib.postgres.fields
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("memory", "0006_origins_and_excerpts"),
    ]

    operations = [
        migrations.AddField(
            model_name="engram",
            name="cues",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.TextField(), db_default=[], default=list, size=None
            ),
        ),
        migrations.AddField(
            model_name="engram",
            name="learned_cues",
            field=models.JSONField(db_default=[], default=list, help_text="`LearnedCue`s."),
        ),
        migrations.AddField(
            model_name="indexstate",
            name="terms_cursor",
            field=models.UUIDField(null=True),
        ),
        migrations.AddField(
            model_name="indexstate",
            name="terms_version",
            field=models.PositiveSmallIntegerField(db_default=0, default=0),
        ),
        migrations.AddField(
            model_name="use",
            name="weak_ids",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.BigIntegerField(),
                db_default=[],
                default=list,
                help_text="Shown, but not relevant.",
                size=None,
            ),
        ),
    ]
