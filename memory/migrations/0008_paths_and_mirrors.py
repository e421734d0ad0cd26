import django.contrib.postgres.fields
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0006_setbacks"),
        ("memory", "0007_cues_and_term_versions"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="engram",
            name="generality",
            field=models.FloatField(help_text="How likely it is to be a standing rule.", null=True),
        ),
        migrations.AddField(
            model_name="engram",
            name="mirror_digest",
            field=models.BigIntegerField(help_text="Of what its file last said.", null=True),
        ),
        migrations.AddField(
            model_name="engram",
            name="paths",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.TextField(), db_default=[], default=list, size=None
            ),
        ),
        migrations.AddField(
            model_name="engram",
            name="place",
            field=models.PositiveIntegerField(
                help_text="Among the rules of a mirrored file.", null=True
            ),
        ),
        migrations.AddField(
            model_name="engram",
            name="standing",
            field=models.BooleanField(help_text="As it was stated, if it was.", null=True),
        ),
    ]
