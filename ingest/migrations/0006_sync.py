from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("ingest", "0005_backfill_origins"),
    ]

    operations = [
        migrations.AddField(
            model_name="import",
            name="sync",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AlterField(
            model_name="importrow",
            name="outcome",
            field=models.CharField(
                choices=[
                    ("waiting", "Waiting"),
                    ("created", "Created"),
                    ("updated", "Updated"),
                    ("skipped", "Skipped"),
                    ("refused", "Refused"),
                ],
                default="waiting",
                max_length=10,
            ),
        ),
    ]
