from django.contrib.postgres.operations import AddIndexConcurrently
from django.db import migrations, models


class Migration(migrations.Migration):
    atomic = False

    dependencies = [("memory", "0014_document_expiry")]

    operations = [
        AddIndexConcurrently(
            model_name="engram",
            index=models.Index(
                condition=models.Q(("generality", None)),
                fields=["team", "id"],
                name="engram_unjudged",
            ),
        ),
    ]
