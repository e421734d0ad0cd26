import django.contrib.postgres.fields
import django.contrib.postgres.functions
import django.db.models.deletion
import django.db.models.functions.datetime
import django.utils.timezone
import uuid6
from django.db import migrations, models

from accounts.migration_operations import IsolateByTeam


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0008_subjects"),
        ("memory", "0011_overview_indexes"),
    ]

    operations = [
        migrations.CreateModel(
            name="Webhook",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("uuid", models.UUIDField(default=uuid6.uuid7, unique=True)),
                (
                    "sealed_url",
                    models.BinaryField(help_text="Many an address is itself a credential."),
                ),
                ("host", models.TextField(help_text="What the audit log and mail call it.")),
                (
                    "events",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), size=None
                    ),
                ),
                (
                    "salt",
                    models.TextField(
                        help_text="Its secret is made from this and the service's key."
                    ),
                ),
                ("former_salt", models.TextField(blank=True)),
                ("rotated_at", models.DateTimeField(null=True)),
                ("off_because", models.TextField(blank=True, help_text="Empty while it is on.")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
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
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "uuid",
                    models.UUIDField(
                        db_default=django.contrib.postgres.functions.RandomUUID(), unique=True
                    ),
                ),
                ("type", models.TextField()),
                ("data", models.JSONField()),
                (
                    "part_id",
                    models.BigIntegerField(
                        help_text="A subject's namespace row, so that no name outlives its erasure.",
                        null=True,
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "Pending"),
                            ("delivered", "Delivered"),
                            ("failed", "Failed"),
                        ],
                        db_default="pending",
                        max_length=10,
                    ),
                ),
                ("attempts", models.JSONField(db_default=[], help_text="The latest ones.")),
                (
                    "created_at",
                    models.DateTimeField(db_default=django.db.models.functions.datetime.Now()),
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
                (
                    "webhook",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="deliveries",
                        to="memory.webhook",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="DeliveryTicket",
            fields=[
                (
                    "delivery",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="memory.delivery",
                    ),
                ),
                ("webhook_id", models.BigIntegerField()),
                (
                    "due_at",
                    models.DateTimeField(db_default=django.db.models.functions.datetime.Now()),
                ),
                ("tries", models.PositiveIntegerField(db_default=0)),
                (
                    "team",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="accounts.team",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="WebhookLine",
            fields=[
                (
                    "webhook",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="line",
                        serialize=False,
                        to="memory.webhook",
                    ),
                ),
                ("rests_until", models.DateTimeField(default=django.utils.timezone.now)),
                ("lease_until", models.DateTimeField(null=True)),
                (
                    "failures",
                    models.PositiveIntegerField(
                        default=0, help_text="Turns in a row with no success."
                    ),
                ),
                ("failing_since", models.DateTimeField(null=True)),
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
        migrations.AddIndex(
            model_name="webhook",
            index=models.Index(fields=["team"], name="webhook_of_team"),
        ),
        migrations.AddIndex(
            model_name="delivery",
            index=models.Index(fields=["team", "webhook", "-id"], name="delivery_newest"),
        ),
        migrations.AddIndex(
            model_name="delivery",
            index=models.Index(fields=["team", "created_at"], name="delivery_by_time"),
        ),
        migrations.AddIndex(
            model_name="deliveryticket",
            index=models.Index(fields=["webhook_id", "due_at"], name="delivery_due"),
        ),
        IsolateByTeam("memory_webhook"),
        IsolateByTeam("memory_delivery"),
    ]
