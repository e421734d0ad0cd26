from django.core.management import call_command
from django.db import migrations


def create_table(apps, schema_editor):
    call_command("createcachetable", "accounts_cache", verbosity=0)


class Migration(migrations.Migration):
    safe_because = "It only makes a table."

    dependencies = [("accounts", "0004_invitations")]

    operations = [migrations.RunPython(create_table, migrations.RunPython.noop)]
