from django.db import migrations

from accounts.migration_operations import IsolateByTeam


class Migration(migrations.Migration):
    dependencies = [("ingest", "0001_initial")]

    operations = [IsolateByTeam("ingest_job")]
