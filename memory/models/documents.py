from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone
from uuid6 import uuid7

from accounts.models import Attributed, TenantModel
from memory.models.namespaces import Namespace, Session


class Document(Attributed):
    """Text that was handed over for ingestion, kept as chunks."""

    uuid = models.UUIDField(default=uuid7, unique=True)
    namespace = models.ForeignKey(Namespace, models.CASCADE)
    actor = models.CharField(max_length=50)
    session = models.ForeignKey(Session, models.SET_NULL, null=True)
    ontology = models.TextField()
    filename = models.TextField(blank=True)
    digest = models.CharField(max_length=64, help_text="SHA-256 of the whole text as sent.")
    length = models.PositiveIntegerField(help_text="Characters in the whole text as sent.")
    continues = models.ForeignKey(
        "self",
        models.SET_NULL,
        null=True,
        related_name="+",
        help_text="An earlier document that this one began with. Only the rest is stored here.",
    )
    words = models.PositiveIntegerField()
    approved = models.BooleanField(default=True, help_text="If not, only its sender sees it.")
    topic = models.TextField(blank=True)
    open_items = ArrayField(models.TextField(), default=list)
    left_out = models.JSONField(default=list)
    epoch = models.PositiveIntegerField(null=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [
            models.Index(fields=["team", "namespace", "digest"], name="document_same_text"),
            models.Index(fields=["team", "epoch"], name="document_by_epoch"),
        ]


class Chunk(TenantModel):
    document = models.ForeignKey(Document, models.CASCADE, related_name="chunks", db_index=False)
    number = models.PositiveIntegerField()
    text = models.TextField()
    terms = ArrayField(models.BigIntegerField(), default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["document", "number"], name="one_chunk")]
