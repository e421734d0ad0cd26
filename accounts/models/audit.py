from django.conf import settings
from django.db import models
from django.utils import timezone

from accounts.models.teams import TenantModel
from accounts.principal import Principal, Scope, granted_scopes


class Attributed(TenantModel):
    """A row that says who acted. With neither a user nor a key, it was the service itself."""

    user = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.DO_NOTHING,
        null=True,
        related_name="+",
        db_index=False,
        db_constraint=False,  # History outlives accounts.
    )
    key_id = models.UUIDField(null=True)
    client = models.CharField(max_length=255, blank=True)

    class Meta:
        abstract = True

    def as_writer(self) -> Principal:
        """For work that follows from this row. It goes on even if the key was revoked since."""
        scopes = granted_scopes(Scope.WRITE, role=None)
        return Principal(self.team_id, scopes, self.client, self.user_id, key_id=self.key_id)


class AuditEntry(Attributed):
    """A change to the team itself: its members, keys and policies. It holds no memory's text."""

    action = models.CharField(max_length=40)
    target = models.CharField(max_length=100, blank=True)
    target_name = models.TextField(blank=True, db_default="", help_text="As it was named then.")
    author_name = models.TextField(blank=True, db_default="")
    changes = models.JSONField(default=dict, db_default={}, help_text="By name, [from, to].")
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["team", "-id"], name="audit_newest")]
