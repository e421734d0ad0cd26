from django.contrib.postgres.operations import AddIndexConcurrently
from django.db import migrations, models


class Migration(migrations.Migration):
    atomic = False

    dependencies = [("memory", "0010_subjects")]

    operations = [
        AddIndexConcurrently(
            model_name="engram",
            index=models.Index(
                fields=["team", "recorded_at"],
                include=("namespace", "status", "held", "actor"),
                name="engram_census",
            ),
        ),
        AddIndexConcurrently(
            model_name="use", index=models.Index(fields=["team", "at"], name="use_by_time")
        ),
    ]
