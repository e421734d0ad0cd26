from django.db import models

from accounts.models import TenantModel


class ClientSettings(TenantModel):
    """What one client of one caller has set in the URL that it connects to."""

    actor = models.CharField(max_length=50)
    client = models.CharField(max_length=255)
    values = models.JSONField(default=dict)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["team", "actor", "client"], name="one_client_settings")
        ]
