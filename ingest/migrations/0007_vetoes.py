from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("ingest", "0006_sync"),
    ]

    operations = [
        migrations.AddField(
            model_name="job",
            name="vetoed",
            field=models.BooleanField(
                db_default=False,
                default=False,
                help_text="An admin cancelled it, so only one starts it.",
            ),
        ),
    ]
