import django.db.models.deletion
from django.db import migrations, models

from accounts.migration_operations import IsolateByTeam


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0003_plans"),
        ("memory", "0003_recent_concepts"),
    ]

    operations = [
        migrations.AddField(
            model_name="session",
            name="state",
            field=models.JSONField(
                db_default={}, default=dict, help_text="Such as a default scope."
            ),
        ),
        migrations.CreateModel(
            name="ClientSettings",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("actor", models.CharField(max_length=50)),
                ("client", models.CharField(max_length=255)),
                ("values", models.JSONField(default=dict)),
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
                "constraints": [
                    models.UniqueConstraint(
                        fields=("team", "actor", "client"), name="one_client_settings"
                    )
                ],
            },
        ),
        IsolateByTeam("memory_clientsettings"),
    ]
