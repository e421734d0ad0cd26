from django.db import models
from django.utils import timezone

from accounts.models import Attributed, TenantModel
from memory.models.engrams import Engram


class Version(TenantModel):
    """A memory's earlier content."""

    engram = models.ForeignKey(Engram, models.CASCADE, related_name="versions", db_index=False)
    number = models.PositiveIntegerField()
    content = models.JSONField()
    replaced_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["engram", "number"], name="one_version")]
        indexes = [models.Index(fields=["team", "replaced_at"], name="version_by_time")]


class Event(Attributed):
    """Who did what to a memory. It holds ids and states, never text, so it outlives a purge."""

    change = models.UUIDField(help_text="Shared by the events of one action, and undone together.")
    action = models.CharField(max_length=30)
    memory = models.UUIDField()
    before = models.JSONField(default=dict)
    after = models.JSONField(default=dict)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [
            models.Index(fields=["team", "memory"], name="event_of_memory"),
            models.Index(fields=["team", "change"], name="event_of_change"),
        ]


class Flag(Attributed):
    """A doubt about a memory that a person should settle."""

    class Reason(models.TextChoices):
        CONFLICT = "conflict"
        DUPLICATE = "duplicate"
        DISPUTED = "disputed"
        STALE = "stale"
        PROPOSED = "proposed"

    WITHHOLDING = models.Q(~models.Q(details__has_key="waits"), reason="disputed", settled_at=None)
    """The disputes that keep a memory out of briefings, and do not wait for an admin to agree."""

    engram = models.ForeignKey(Engram, models.CASCADE, related_name="flags")
    other = models.ForeignKey(Engram, models.CASCADE, null=True, related_name="flags_by_others")
    reason = models.CharField(max_length=20, choices=Reason)
    details = models.JSONField(default=dict, help_text="The changed files, or the proposed change.")
    raised_at = models.DateTimeField(default=timezone.now)
    settled_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(
                fields=["team", "reason"], condition=models.Q(settled_at=None), name="flag_open"
            )
        ]
