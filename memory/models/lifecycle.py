"""What ageing reads and writes. It is kept apart from engrams, which ageing never rewrites."""

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from accounts.models import Attributed, TenantModel
from memory.models.engrams import Engram
from memory.models.namespaces import Namespace


class Strength(TenantModel):
    """The latest value of a memory's forgetting curve. A new memory has no row yet."""

    engram = models.OneToOneField(Engram, models.CASCADE, primary_key=True, related_name="strength")
    namespace = models.ForeignKey(Namespace, models.CASCADE, db_index=False, db_constraint=False)
    kind = models.CharField(max_length=20)
    value = models.FloatField()
    used_on = models.DateField(null=True)
    examined_version = models.PositiveIntegerField(default=0, help_text="By consolidation.")

    class Meta:
        indexes = [models.Index(fields=["team", "namespace", "kind", "value"], name="strongest")]


class Reinforcement(Attributed):
    """One occasion on which a memory proved useful, or did not."""

    class Cause(models.TextChoices):
        HELPFUL = "helpful"
        IRRELEVANT = "irrelevant"
        RELEARNED = "relearned"

    engram = models.ForeignKey(Engram, models.CASCADE, related_name="+", db_index=False)
    cause = models.CharField(max_length=20, choices=Cause)
    occasion = models.BigIntegerField(help_text="A hash of who, and of the session or the day.")
    day = models.DateField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["engram", "cause", "occasion"], name="one_occasion")
        ]


class Use(Attributed):
    """One recall or briefing, and the memories that it served."""

    actor = models.CharField(max_length=50)
    subject = models.TextField(default="", db_default="")
    query = models.TextField(blank=True)
    namespace_ids = ArrayField(models.BigIntegerField())
    engram_ids = ArrayField(models.BigIntegerField())
    weak_ids = ArrayField(
        models.BigIntegerField(), default=list, db_default=[], help_text="Shown, but not relevant."
    )
    at = models.DateTimeField(default=timezone.now)
    applied = models.BooleanField(default=False)

    class Meta:
        indexes = [
            models.Index(fields=["team", "actor", "at"], name="use_by_caller"),
            models.Index(fields=["team", "at"], name="use_by_time"),
            models.Index(fields=["team"], condition=models.Q(applied=False), name="use_unapplied"),
        ]


class ActiveDay(TenantModel):
    """A day on which a namespace was written to or recalled from."""

    pk = models.CompositePrimaryKey("team", "namespace", "day")
    namespace = models.ForeignKey(Namespace, models.CASCADE, db_index=False)
    day = models.DateField()


class Derivation(TenantModel):
    """A lasting memory, and one of the episodes that it was promoted from."""

    engram = models.ForeignKey(Engram, models.CASCADE, related_name="derivations", db_index=False)
    source = models.ForeignKey(Engram, models.CASCADE, related_name="promotions")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["engram", "source"], name="one_derivation")]


class Tombstone(TenantModel):
    """The fingerprint of a text that was corrected or purged, which no ingest brings back."""

    pk = models.CompositePrimaryKey("team", "namespace", "fingerprint")
    namespace = models.ForeignKey(Namespace, models.CASCADE, db_index=False)
    fingerprint = models.BigIntegerField()


class FileTree(TenantModel):
    """The files that a namespace's repository had when CI last reported them."""

    namespace = models.OneToOneField(Namespace, models.CASCADE, primary_key=True)
    blobs = models.JSONField(help_text="Each path's git object id, shortened.")


class TaskRun(TenantModel):
    """The latest run of one scheduled task."""

    task = models.CharField(max_length=30)
    finished_at = models.DateTimeField()
    counts = models.JSONField(help_text="By namespace id, since a reader may not see them all.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["team", "task"], name="one_latest_run")]
