import django.db.models.deletion
from django.db import migrations, models

PLANS = {
    "free": (10_000, 500_000, 5, 600),
    "team": (250_000, 10_000_000, 50, 6_000),
    "unlimited": (None, None, None, None),
}


def add_plans(apps, schema_editor):
    plan = apps.get_model("accounts", "Plan")
    plan.objects.bulk_create(plan(name, *quotas) for name, quotas in PLANS.items())


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0002_isolate_by_team"),
    ]

    operations = [
        migrations.CreateModel(
            name="Plan",
            fields=[
                ("name", models.SlugField(max_length=20, primary_key=True, serialize=False)),
                ("memories", models.PositiveIntegerField(blank=True, null=True)),
                (
                    "ingested_words",
                    models.PositiveIntegerField(blank=True, help_text="In a month.", null=True),
                ),
                ("members", models.PositiveIntegerField(blank=True, null=True)),
                ("requests_a_minute", models.PositiveIntegerField(blank=True, null=True)),
            ],
        ),
        migrations.RunPython(add_plans, migrations.RunPython.noop),
        migrations.AddField(
            model_name="team",
            name="counted_through",
            field=models.UUIDField(help_text="The newest memory that was counted.", null=True),
        ),
        migrations.AddField(
            model_name="team",
            name="memories_counted",
            field=models.PositiveIntegerField(db_default=0, default=0),
        ),
        migrations.AlterField(
            model_name="team",
            name="plan",
            field=models.ForeignKey(
                db_column="plan",
                default="free",
                on_delete=django.db.models.deletion.PROTECT,
                to="accounts.plan",
            ),
        ),
    ]
