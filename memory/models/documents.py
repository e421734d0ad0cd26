from datetime import datetime

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone
from pgvector.django import HalfVectorField
from uuid6 import uuid7

from accounts.models import Attributed, Team, TenantModel
from accounts.principal import Principal
from memory.models.namespaces import Namespace, Session

SENTENCE_EXTRACTOR, LESSON_EXTRACTOR, PERSON_EXTRACTOR = 1, 2, 3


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
    tags = ArrayField(models.TextField(), default=list, db_default=[])
    metadata = models.JSONField(default=dict, db_default={})
    occurred_at = models.DateTimeField(null=True, help_text="If its sender said when.")
    expires_at = models.DateTimeField(null=True, help_text="For its memories and passages.")
    extractor = models.PositiveSmallIntegerField(
        default=LESSON_EXTRACTOR, db_default=SENTENCE_EXTRACTOR, help_text="Which one read it last."
    )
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

    def as_writer(self) -> Principal:
        return super().as_writer().about(self.namespace.subject or None)

    @property
    def is_about_a_person(self) -> bool:
        return self.extractor == PERSON_EXTRACTOR

    @property
    def date(self) -> datetime:
        return self.occurred_at or self.created_at


class Chunk(TenantModel):
    document = models.ForeignKey(Document, models.CASCADE, related_name="chunks", db_index=False)
    number = models.PositiveIntegerField()
    text = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["document", "number"], name="one_chunk")]


class Excerpt(TenantModel):
    """A searchable passage of a document. It is derived, and can be made again at any time."""

    uuid = models.UUIDField(default=uuid7, unique=True)
    document = models.ForeignKey(Document, models.CASCADE, related_name="excerpts")
    chunk = models.PositiveIntegerField()
    text = models.TextField()
    worth = models.FloatField(help_text="How likely it is to hold something that lasts.")
    terms = ArrayField(models.BigIntegerField())
    model = models.BigIntegerField()
    vector = HalfVectorField()
    token_signs = models.BinaryField()


class UnindexedDocument(models.Model):
    """A document that waits for a worker to make its excerpts. A queue, so it holds no text."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="+", db_constraint=False)
    document_id = models.BigIntegerField(unique=True)
    chunks_done = models.PositiveIntegerField(default=0)
