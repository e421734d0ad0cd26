from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0002_isolate_by_team"),
        ("memory", "0002_isolate_by_team"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddIndex(
            model_name="document",
            index=models.Index(fields=["team", "epoch"], name="document_by_epoch"),
        ),
        migrations.AddIndex(
            model_name="mention",
            index=models.Index(
                condition=models.Q(("document", None)),
                fields=["team", "id"],
                name="mention_of_memories",
            ),
        ),
    ]
