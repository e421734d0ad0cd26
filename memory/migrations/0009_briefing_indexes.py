from django.contrib.postgres.operations import AddIndexConcurrently
from django.db import migrations, models


class Migration(migrations.Migration):
    atomic = False

    dependencies = [("memory", "0008_paths_and_mirrors")]

    operations = [
        AddIndexConcurrently(
            model_name="engram",
            index=models.Index(
                condition=models.Q(("generality__gte", 0.05)),
                fields=["team", "namespace", "generality"],
                name="engram_general",
            ),
        ),
        AddIndexConcurrently(
            model_name="engram",
            index=models.Index(
                condition=models.Q(
                    ("standing", True),
                    models.Q(("paths", []), _negated=True),
                    ("mirror_digest__isnull", False),
                    _connector="OR",
                ),
                fields=["team", "namespace"],
                name="engram_marked",
            ),
        ),
        AddIndexConcurrently(
            model_name="engram",
            index=models.Index(
                condition=models.Q(("heading", ""), _negated=True),
                fields=["team", "namespace"],
                name="engram_filed",
            ),
        ),
        AddIndexConcurrently(
            model_name="engram",
            index=models.Index(
                condition=models.Q(("unconfirmed", True)),
                fields=["team", "namespace", "kind", "occurred_at"],
                name="engram_unconfirmed",
            ),
        ),
    ]
