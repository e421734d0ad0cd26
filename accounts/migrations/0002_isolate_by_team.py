from django.db import migrations

from accounts.migration_operations import IsolateByTeam


class Migration(migrations.Migration):
    dependencies = [("accounts", "0001_initial")]

    operations = [IsolateByTeam("accounts_auditentry"), IsolateByTeam("accounts_storedreply")]
