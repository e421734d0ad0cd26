import uuid

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from accounts.models import Attributed, TenantModel


class Namespace(TenantModel):
    """A project or topic. One with an owner is that person's `@me`."""

    class Review(models.TextChoices):
        OPEN = "open"
        FIRST = "review_first"

    name = models.TextField()
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    aliases = ArrayField(models.TextField(), default=list)
    created_at = models.DateTimeField(default=timezone.now)
    deleted_at = models.DateTimeField(null=True)

    review = models.CharField(max_length=20, choices=Review, default=Review.OPEN)
    half_life_days = models.JSONField(default=dict, help_text="Overrides, by kind.")
    retention_days = models.PositiveIntegerField(default=0, help_text="0 keeps memories for good.")
    approve_above_words = models.PositiveIntegerField(default=0, help_text="0 approves all.")

    class Meta:
        indexes = [models.Index(fields=["team", "name"], name="namespace_by_name")]
        constraints = [
            models.UniqueConstraint(
                fields=["team", "name", "owner"],
                condition=models.Q(deleted_at=None),
                nulls_distinct=False,
                name="one_namespace_per_name",
            )
        ]

    @property
    def is_private(self) -> bool:
        return self.owner_id is not None


class Session(Attributed):
    """One stretch of one caller's work in one namespace."""

    uuid = models.UUIDField(default=uuid.uuid4, unique=True)
    namespace = models.ForeignKey(Namespace, models.CASCADE, db_index=False)
    actor = models.CharField(max_length=50)
    key = models.TextField(help_text="The caller's own name for the session.")
    length = models.PositiveIntegerField(default=0, help_text="Positions handed out so far.")
    participants = ArrayField(models.TextField(), default=list)
    summary = models.TextField(blank=True)
    open_items = ArrayField(models.TextField(), default=list)
    outcome = models.CharField(max_length=20, blank=True)
    state = models.JSONField(default=dict, db_default={}, help_text="Such as a default scope.")
    started_at = models.DateTimeField(default=timezone.now)
    active_at = models.DateTimeField(default=timezone.now)
    ended_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["team", "namespace", "-active_at"], name="session_latest")]
        constraints = [
            models.UniqueConstraint(
                fields=["team", "namespace", "actor", "key"], name="one_session_per_key"
            )
        ]
