import uuid

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone
from pgvector.django import BitField

from accounts.models import Team, TenantModel
from memory.models.documents import Document
from memory.models.engrams import Engram
from memory.models.namespaces import Namespace


class SignsField(BitField):
    """A vector's signs, at whatever length the model has."""

    def db_type(self, connection: object) -> str:
        return "varbit"


class Concept(TenantModel):
    """Only an identity. All that a reader learns of it comes from mentions that they may read."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)


class Mention(TenantModel):
    """A concept as one document or one memory names it."""

    concept = models.ForeignKey(Concept, models.CASCADE, related_name="mentions")
    namespace = models.ForeignKey(Namespace, models.CASCADE, db_index=False)
    document = models.ForeignKey(Document, models.CASCADE, null=True, related_name="mentions")
    engram = models.ForeignKey(Engram, models.CASCADE, null=True, related_name="mentions")
    label = models.TextField()
    key = models.TextField(db_collation="C", help_text="Equal for spellings of one label.")
    is_alias = models.BooleanField(default=False)
    quotes = ArrayField(models.TextField(), default=list)
    salience = models.FloatField(default=0)
    ontology = models.TextField()
    epoch = models.PositiveIntegerField(null=True, help_text="Null until its job completes.")
    created_at = models.DateTimeField(default=timezone.now)
    model = models.BigIntegerField()
    meaning = SignsField(help_text="Of the label in its context.")

    class Meta:
        indexes = [
            models.Index(fields=["team", "key"], name="mention_by_key"),
            models.Index(fields=["team", "namespace", "epoch"], name="mention_by_epoch"),
            models.Index(
                fields=["team", "id"], condition=models.Q(document=None), name="mention_of_memories"
            ),
        ]


class Edge(TenantModel):
    """Reads "source type target". A reader sees it when they may read both mentions."""

    source = models.ForeignKey(Mention, models.CASCADE, related_name="edges_out", db_index=False)
    target = models.ForeignKey(Mention, models.CASCADE, related_name="edges_in")
    type = models.CharField(max_length=30)
    confidence = models.FloatField()
    quote = models.TextField(blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["source", "target", "type"], name="one_edge")
        ]


class UnlinkedEngram(models.Model):
    """A memory that waits for a worker to join it to the graph. A queue, so it holds no text."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="+", db_constraint=False)
    engram_id = models.BigIntegerField()
