from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.functions import RandomUUID
from django.db import models
from django.db.models.functions import Now
from django.utils import timezone
from uuid6 import uuid7

from accounts.models import Team, TenantModel


class EventType(models.TextChoices):
    ADDED = "memory.added", "A memory is added"
    CHANGED = "memory.changed", "A memory is changed, moved or restored"
    RETIRED = "memory.retired", "A memory is archived, superseded or forgotten"
    PURGED = "memory.purged", "A memory is erased for good"
    CONFLICT = "conflict.raised", "Two memories conflict"
    JOB_ENDED = "job.ended", "A job ends"


class Webhook(TenantModel):
    """An address that is told of a team's events."""

    uuid = models.UUIDField(default=uuid7, unique=True)
    sealed_url = models.BinaryField(help_text="Many an address is itself a credential.")
    host = models.TextField(help_text="What the audit log and mail call it.")
    events = ArrayField(models.TextField())
    salt = models.TextField(help_text="Its secret is made from this and the service's key.")
    former_salt = models.TextField(blank=True)
    rotated_at = models.DateTimeField(null=True)
    off_because = models.TextField(blank=True, help_text="Empty while it is on.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["team"], name="webhook_of_team")]


class Delivery(TenantModel):
    """One event for one webhook. Triggers write these; see `memory.webhooks`."""

    class Status(models.TextChoices):
        PENDING = "pending"
        DELIVERED = "delivered"
        FAILED = "failed"

    uuid = models.UUIDField(db_default=RandomUUID(), unique=True)
    # With a constraint, deleting a webhook could fail a write that was under way.
    webhook = models.ForeignKey(
        Webhook, models.DO_NOTHING, related_name="deliveries", db_index=False, db_constraint=False
    )
    type = models.TextField()
    data = models.JSONField()
    part_id = models.BigIntegerField(
        null=True, help_text="A subject's namespace row, so that no name outlives its erasure."
    )
    status = models.CharField(max_length=10, choices=Status, db_default=Status.PENDING)
    attempts = models.JSONField(db_default=[], help_text="The latest ones.")
    created_at = models.DateTimeField(db_default=Now())

    class Meta:
        indexes = [
            models.Index(fields=["team", "webhook", "-id"], name="delivery_newest"),
            models.Index(fields=["team", "created_at"], name="delivery_by_time"),
        ]


class DeliveryTicket(models.Model):
    """A pending delivery's place in the queue. Workers read it before entering a team."""

    delivery = models.OneToOneField(Delivery, models.CASCADE, primary_key=True)
    team = models.ForeignKey(Team, models.CASCADE, "+", db_index=False, db_constraint=False)
    webhook_id = models.BigIntegerField()
    due_at = models.DateTimeField(db_default=Now())
    tries = models.PositiveIntegerField(db_default=0)

    class Meta:
        indexes = [models.Index(fields=["webhook_id", "due_at"], name="delivery_due")]


class WebhookLine(models.Model):
    """How a webhook that is on is faring, and who is sending to it. Read before entering a team."""

    webhook = models.OneToOneField(Webhook, models.CASCADE, primary_key=True, related_name="line")
    team = models.ForeignKey(Team, models.CASCADE, related_name="+", db_constraint=False)
    rests_until = models.DateTimeField(default=timezone.now)
    lease_until = models.DateTimeField(null=True)
    failures = models.PositiveIntegerField(default=0, help_text="Turns in a row with no success.")
    failing_since = models.DateTimeField(null=True)
