"""The search index. It is derived from engrams, and `memory.search.index` alone writes it."""

from typing import Any

from django.db import models
from pgvector.django import HalfVectorField

from accounts.models import Team, TenantModel
from memory.models.engrams import Engram
from memory.models.namespaces import Namespace

# Checking foreign keys on some twenty rows would cost a write more than inserting them does.
_UNCHECKED: dict[str, Any] = {"related_name": "+", "db_constraint": False, "db_index": False}


class Embedding(TenantModel):
    """One passage of a memory under one model. Ageing and use never touch this row."""

    pk = models.CompositePrimaryKey("engram", "part", "model")
    namespace = models.ForeignKey(Namespace, models.DO_NOTHING, **_UNCHECKED)
    engram = models.ForeignKey(Engram, models.CASCADE, **_UNCHECKED)
    model = models.BigIntegerField()
    part = models.SmallIntegerField()
    traits = models.SmallIntegerField()
    in_graph = models.BooleanField(help_text="In the HNSW index, which small teams do without.")
    vector = HalfVectorField()
    terms = models.BinaryField(help_text="The passage's term ids, 8 bytes each.")
    token_signs = models.BinaryField(help_text="One bit for each dimension of each token vector.")

    class Meta:
        indexes = [
            models.Index(fields=["team", "namespace", "model"], name="embedding_in_scope"),
            models.Index(fields=["team", "model", "in_graph"], name="embedding_in_graph"),
        ]


class Posting(TenantModel):
    """One term of one passage. Under row-level security a B-tree is usable and GIN is not."""

    pk = models.CompositePrimaryKey("team", "namespace", "term", "draw", "weight", "part", "engram")
    namespace = models.ForeignKey(Namespace, models.DO_NOTHING, **_UNCHECKED)
    term = models.BigIntegerField()
    engram = models.ForeignKey(Engram, models.CASCADE, **_UNCHECKED)
    draw = models.IntegerField(help_text="The passage's hash; see `memory.search.statistics`.")
    weight = models.SmallIntegerField(help_text="BM25's frequency factor, in thousandths.")
    part = models.SmallIntegerField()

    class Meta:
        indexes = [models.Index(fields=["engram"], name="posting_of_engram")]


class IndexState(models.Model):
    """How far a team's memories have been embedded and indexed. Read before entering a team."""

    team = models.OneToOneField(Team, models.CASCADE, primary_key=True, related_name="index_state")
    model = models.BigIntegerField()
    progress = models.FloatField(default=0)
    cursor = models.UUIDField(null=True)
    terms_version = models.PositiveSmallIntegerField(default=0, db_default=0)
    terms_cursor = models.UUIDField(null=True)
