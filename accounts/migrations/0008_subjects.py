from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0007_mail_and_audit_names"),
    ]

    operations = [
        migrations.AddField(
            model_name="apikey",
            name="subject",
            field=models.TextField(
                db_default="", default="", help_text="An end user, if it is bound."
            ),
        ),
    ]
