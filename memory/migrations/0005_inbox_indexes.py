from django.conf import settings
from django.contrib.postgres.operations import AddIndexConcurrently
from django.db import migrations, models


class Migration(migrations.Migration):
    atomic = False

    dependencies = [
        ("accounts", "0005_cache"),
        ("memory", "0004_client_settings"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        AddIndexConcurrently(
            model_name="engram",
            index=models.Index(
                condition=models.Q(
                    ("reviewed", False),
                    ("status", "active"),
                    models.Q(("kind", "episode"), _negated=True),
                ),
                fields=["team", "uuid"],
                name="engram_unreviewed",
            ),
        ),
        AddIndexConcurrently(
            model_name="engram",
            index=models.Index(
                condition=models.Q(("status", "pending")),
                fields=["team", "uuid"],
                name="engram_pending",
            ),
        ),
    ]
