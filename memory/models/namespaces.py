import uuid
from typing import Any

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from accounts.models import Attributed, TenantModel


class Namespace(TenantModel):
    """A project or topic. One with an owner is that person's `@me`, or is under it.

    A row with a subject is that end user's part of the namespace of the same name. So whatever is
    kept apart by namespace, from postings to duplicates, is kept apart by subject too.
    """

    class Review(models.TextChoices):
        OPEN = "open"
        FIRST = "review_first"

    name = models.TextField()
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    subject = models.TextField(default="", db_default="", db_collation="C")
    aliases = ArrayField(models.TextField(), default=list)
    created_at = models.DateTimeField(default=timezone.now)
    touched_at = models.DateTimeField(null=True, help_text="Roughly when a subject last used it.")
    deleted_at = models.DateTimeField(null=True)

    review = models.CharField(max_length=20, choices=Review, default=Review.OPEN)
    half_life_days = models.JSONField(default=dict, help_text="Overrides, by kind.")
    retention_days = models.PositiveIntegerField(default=0, help_text="0 keeps memories for good.")
    approve_above_words = models.PositiveIntegerField(default=0, help_text="0 approves all.")

    class Meta:
        indexes = [
            models.Index(fields=["team", "name"], name="namespace_by_name"),
            models.Index(fields=["team", "touched_at"], name="namespace_touched"),
            models.Index(
                fields=["team", "deleted_at"],
                condition=models.Q(deleted_at__isnull=False),
                name="namespace_deleted",
            ),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["team", "subject", "name", "owner"],
                condition=models.Q(deleted_at=None),
                nulls_distinct=False,
                name="one_namespace_per_subject",
            )
        ]

    @property
    def is_private(self) -> bool:
        return self.owner_id is not None

    @property
    def is_personal(self) -> bool:
        """Whether it is one person's, a member's or an end user's, and so no admin's to review."""
        return self.is_private or bool(self.subject)

    def parts(self) -> "models.QuerySet[Namespace]":
        """Its subjects' rows."""
        same = {"team_id": self.team_id, "name": self.name, "deleted_at": self.deleted_at}
        return Namespace.objects.filter(**same).exclude(subject="")

    def with_parts(self) -> list[int]:
        return [self.id, *self.parts().values_list("id", flat=True)]

    def inherited(self) -> dict[str, Any]:
        """What those rows copy. Nobody reviews an end user's memories, so review is not in it."""
        names = ("name", "aliases", "deleted_at", "half_life_days", "retention_days")
        return {name: getattr(self, name) for name in names}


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
        indexes = [
            models.Index(fields=["team", "namespace", "-active_at"], name="session_latest"),
            models.Index(
                fields=["team", "active_at"], condition=models.Q(ended_at=None), name="session_open"
            ),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["team", "namespace", "actor", "key"], name="one_session_per_key"
            )
        ]
