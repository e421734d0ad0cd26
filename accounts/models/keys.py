import uuid

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from accounts.models.teams import Membership, Team
from accounts.principal import Scope


class ApiKey(models.Model):
    """A personal key ends with its membership. A service key has none, and is the team's."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    team = models.ForeignKey(Team, models.CASCADE, related_name="keys")
    membership = models.ForeignKey(Membership, models.CASCADE, null=True, related_name="keys")
    name = models.CharField(max_length=100, help_text="The client name on what the key writes.")
    prefix = models.CharField(max_length=12, help_text="Enough of the key to recognise it.")
    digest = models.CharField(max_length=64, unique=True)
    scope = models.CharField(max_length=10, choices=Scope)
    namespaces = ArrayField(models.TextField(), null=True, help_text="Null allows all.")
    subject = models.TextField(default="", db_default="", help_text="An end user, if it is bound.")
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField(null=True)
    revoked_at = models.DateTimeField(null=True)
    last_used_at = models.DateTimeField(null=True)

    @property
    def state(self) -> str:
        if self.revoked_at:
            return "revoked"
        return "expired" if self.expires_at and self.expires_at <= timezone.now() else "active"
