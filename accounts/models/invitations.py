import uuid

from django.db import models
from django.utils import timezone

from accounts.models.teams import Membership
from accounts.principal import Role


class Invitation(models.Model):
    """A way into the inviter's team. It ends with the inviter's membership."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    inviter = models.ForeignKey(Membership, models.CASCADE, related_name="+")
    email = models.EmailField(blank=True, help_text="With none, anyone with the link may join.")
    role = models.CharField(max_length=10, choices=Role)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()
