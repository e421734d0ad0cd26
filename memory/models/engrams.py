from typing import TypedDict

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone
from uuid6 import uuid7

from accounts.models import Attributed
from accounts.principal import Principal
from memory.kinds import Kind
from memory.models.documents import Document
from memory.models.namespaces import Namespace, Session


class Status(models.TextChoices):
    ACTIVE = "active"
    PENDING = "pending"
    ARCHIVED = "archived"
    SUPERSEDED = "superseded"
    FORGOTTEN = "forgotten"


LIVE = (Status.ACTIVE, Status.PENDING)


class Origin(models.TextChoices):
    SAVED = "saved"
    IMPORTED = "imported"
    EXTRACTED = "extracted"


class LearnedCue(TypedDict):
    """A query for which someone found a memory helpful."""

    text: str
    actor: str
    reinforcement: int | None
    """The feedback that it came with, and is undone with."""


class Engram(Attributed):
    """One memory. Callers know it by `uuid`; the narrow `id` keeps the search index small."""

    uuid = models.UUIDField(default=uuid7, help_text="Ordered by time, so lists page by it.")
    namespace = models.ForeignKey(Namespace, models.PROTECT, db_index=False)
    actor = models.CharField(max_length=50)

    text = models.TextField()
    fingerprint = models.BigIntegerField(help_text="Equal for texts that certainly say the same.")
    kind = models.CharField(max_length=20, choices=Kind)
    entity = models.TextField(blank=True)
    heading = models.TextField(blank=True)
    tags = ArrayField(models.TextField(), default=list)
    cues = ArrayField(models.TextField(), default=list, db_default=[])
    learned_cues = models.JSONField(default=list, db_default=[], help_text="`LearnedCue`s.")
    paths = ArrayField(models.TextField(), default=list, db_default=[])
    confidence = models.FloatField(default=1.0)
    metadata = models.JSONField(default=dict)
    source = models.TextField(blank=True)
    occurred_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField(null=True)
    version = models.PositiveIntegerField(default=1)

    status = models.CharField(max_length=20, choices=Status, default=Status.ACTIVE)
    origin = models.CharField(
        max_length=20, choices=Origin, default=Origin.SAVED, db_default=Origin.SAVED
    )
    unconfirmed = models.BooleanField(
        default=False, db_default=False, help_text="Extracted, and nobody has vouched for it yet."
    )
    pinned = models.BooleanField(default=False)
    standing = models.BooleanField(null=True, help_text="As it was stated, if it was.")
    generality = models.FloatField(null=True, help_text="How likely it is to be a standing rule.")
    mirror_digest = models.BigIntegerField(null=True, help_text="Of what its file last said.")
    place = models.PositiveIntegerField(null=True, help_text="Among the rules of a mirrored file.")
    reviewed = models.BooleanField(default=False)
    held = models.BooleanField(
        default=False, help_text="Never approved, so hidden from teammates in any status."
    )
    superseded_by = models.ForeignKey(
        "self", models.SET_NULL, null=True, related_name="supersedes", db_index=False
    )
    recorded_at = models.DateTimeField(default=timezone.now)
    updated_at = models.DateTimeField(default=timezone.now)
    learned_at = models.DateTimeField(default=timezone.now, help_text="It ages from here.")
    retired_at = models.DateTimeField(null=True, help_text="When it stopped being believed.")

    session = models.ForeignKey(Session, models.SET_NULL, null=True, db_index=False)
    position = models.PositiveIntegerField(null=True)
    document = models.ForeignKey(Document, models.SET_NULL, null=True, db_index=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["team", "uuid"], name="engram_by_uuid")]
        indexes = [
            models.Index(fields=["team", "namespace", "fingerprint"], name="engram_same_text"),
            models.Index(
                fields=["team", "namespace", "kind", "occurred_at"], name="engram_by_kind"
            ),
            models.Index(
                fields=["team", "namespace", "kind", "occurred_at"],
                condition=models.Q(pinned=True),
                name="engram_pinned",
            ),
            models.Index(
                fields=["team", "uuid"],
                condition=models.Q(status=Status.ACTIVE, reviewed=False)
                & ~models.Q(kind=Kind.EPISODE),
                name="engram_unreviewed",
            ),
            models.Index(
                fields=["team", "uuid"],
                condition=models.Q(status=Status.PENDING),
                name="engram_pending",
            ),
            models.Index(
                fields=["team", "namespace", "generality"],
                condition=models.Q(generality__gte=0.05),
                name="engram_general",
            ),
            models.Index(
                fields=["team", "id"], condition=models.Q(generality=None), name="engram_unjudged"
            ),
            models.Index(
                fields=["team", "namespace"],
                condition=models.Q(standing=True)
                | ~models.Q(paths=[])
                | models.Q(mirror_digest__isnull=False),
                name="engram_marked",
            ),
            models.Index(
                fields=["team", "namespace"], condition=~models.Q(heading=""), name="engram_filed"
            ),
            models.Index(
                fields=["team", "namespace", "kind", "occurred_at"],
                condition=models.Q(unconfirmed=True),
                name="engram_unconfirmed",
            ),
            # The Overview counts from this alone, without reading a row.
            models.Index(
                fields=["team", "recorded_at"],
                include=["namespace", "status", "held", "actor"],
                name="engram_census",
            ),
            models.Index(
                fields=["team", "expires_at"],
                condition=models.Q(status=Status.ACTIVE, expires_at__isnull=False),
                name="engram_expiring",
            ),
            models.Index(
                fields=["team", "retired_at"],
                condition=models.Q(status=Status.FORGOTTEN),
                name="engram_forgotten",
            ),
            models.Index(
                fields=["session", "position"],
                condition=models.Q(session__isnull=False),
                name="engram_in_session",
            ),
            models.Index(
                fields=["document"],
                condition=models.Q(document__isnull=False),
                name="engram_from_document",
            ),
            models.Index(
                fields=["superseded_by"],
                condition=models.Q(superseded_by__isnull=False),
                name="engram_successor",
            ),
        ]

    def as_writer(self) -> Principal:
        return super().as_writer().about(self.namespace.subject or None)

    @property
    def live_status(self) -> Status:
        """The status that it returns to when it is restored."""
        return Status.PENDING if self.held else Status.ACTIVE

    @property
    def has_expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()
