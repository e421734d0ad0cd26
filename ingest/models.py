from collections.abc import Iterable
from typing import Any

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone
from uuid6 import uuid7

from accounts.models import Attributed, Team, TenantModel
from memory.models import Document, Namespace


class JobStatus(models.TextChoices):
    AWAITING_APPROVAL = "awaiting_approval"
    QUEUED = "queued"
    RUNNING = "running"
    COMPLETED = "completed"
    FAILED = "failed"
    CANCELLED = "cancelled"


class Rereading(Attributed):
    """An admin's request to read a namespace's old documents again."""

    uuid = models.UUIDField(default=uuid7, unique=True, help_text="Also the id of its change.")
    namespace = models.ForeignKey(Namespace, models.CASCADE)
    created_at = models.DateTimeField(default=timezone.now)
    undone_at = models.DateTimeField(null=True)


class Job(TenantModel):
    """The processing of one document, whose `uuid` it is known by. An import's has no text."""

    document = models.OneToOneField(Document, models.CASCADE, related_name="job")
    status = models.CharField(max_length=20, choices=JobStatus)
    needs_approval = models.BooleanField(default=False)
    vetoed = models.BooleanField(
        default=False, db_default=False, help_text="An admin cancelled it, so only one starts it."
    )
    rereading = models.ForeignKey(
        Rereading, models.SET_NULL, null=True, related_name="jobs", db_index=False
    )
    steps = models.PositiveIntegerField()
    steps_done = models.PositiveIntegerField(default=0)
    attempts = models.PositiveIntegerField(default=0)
    error = models.TextField(blank=True)
    notes = ArrayField(models.TextField(), default=list)
    llm_tokens = models.PositiveIntegerField(default=0)
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    @property
    def is_done(self) -> bool:
        return self.steps_done == self.steps


class Import(TenantModel):
    """What a job has besides, if it imports a file."""

    job = models.OneToOneField(Job, models.CASCADE, primary_key=True, related_name="imported")
    format = models.CharField(max_length=20)
    namespace = models.TextField(help_text="As it was asked for; a dry run does not make it.")
    dry_run = models.BooleanField()
    sync = models.BooleanField(default=False, db_default=False)
    as_admin = models.BooleanField()
    allowed_namespaces = ArrayField(models.TextField(), null=True)
    counts = models.JSONField(default=dict, help_text="By outcome, and then by type of row.")
    undone_at = models.DateTimeField(null=True)

    @property
    def keeps_rows(self) -> bool:
        """A preview from the dashboard does, so that one click can then import them."""
        document = self.job.document
        return self.dry_run and document.client == "dashboard" and document.key_id is None

    def created(self, row_type: str) -> "models.QuerySet[ImportRow, Any]":
        """The ids of what it has created of this type, oldest first."""
        rows = self.rows.filter(type=row_type, outcome=Outcome.CREATED, target_id__isnull=False)
        return rows.order_by("target_id").values_list("target_id", flat=True)

    def count(self, rows: "Iterable[ImportRow]") -> None:
        for row in rows:
            by_type = self.counts.setdefault(row.outcome, {})
            by_type[row.type] = by_type.get(row.type, 0) + 1


class Outcome(models.TextChoices):
    WAITING = "waiting"
    CREATED = "created"
    UPDATED = "updated"
    SKIPPED = "skipped"
    REFUSED = "refused"


RETIRED_COUNT = "retired"
"""Beside the outcomes in `Import.counts`. What has left a mirrored file has no row."""


class ImportRow(TenantModel):
    """One record of an imported file. The file itself is never stored."""

    owner = models.ForeignKey(Import, models.CASCADE, related_name="rows", db_index=False)
    step = models.PositiveIntegerField(null=True)
    line = models.PositiveIntegerField()
    item = models.PositiveIntegerField(help_text="Its place among the file's records.")
    type = models.CharField(max_length=20)
    namespace = models.TextField(blank=True)
    data = models.JSONField(null=True, help_text="Redacted, and dropped once it has been stored.")
    fingerprint = models.BigIntegerField(null=True)
    identity = models.BigIntegerField(null=True, help_text="Equal for repeats within the file.")
    ref = models.BigIntegerField(null=True, help_text="A hash of its id in the file.")

    outcome = models.CharField(max_length=10, choices=Outcome, default=Outcome.WAITING)
    reason = models.TextField(blank=True)
    target_id = models.BigIntegerField(null=True, help_text="The row that it became or repeats.")
    concept_id = models.UUIDField(null=True, help_text="The same, for a concept.")

    class Meta:
        indexes = [
            models.Index(fields=["owner", "step"], name="import_row_by_step"),
            models.Index(
                fields=["owner", "type", "outcome", "target_id"],
                condition=~models.Q(outcome="waiting"),
                name="import_row_by_outcome",
            ),
            models.Index(
                fields=["owner", "ref"],
                condition=models.Q(ref__isnull=False),
                name="import_row_by_ref",
            ),
            models.Index(
                fields=["owner", "identity"],
                condition=models.Q(identity__isnull=False),
                name="import_row_by_identity",
            ),
            models.Index(
                fields=["team"], condition=models.Q(data__isnull=False), name="import_row_with_text"
            ),
        ]

    def settle(self, outcome: Outcome, reason: str = "", target_id: int | None = None) -> None:
        self.outcome, self.reason, self.target_id = outcome, reason, target_id


class Ticket(models.Model):
    """A job's place in the queue. Workers read it before entering a team, so it holds no text."""

    job = models.OneToOneField(Job, models.CASCADE, primary_key=True, related_name="ticket")
    team = models.ForeignKey(Team, models.CASCADE, related_name="+", db_constraint=False)
    bulk = models.BooleanField()
    run_after = models.DateTimeField(default=timezone.now)
    lease = models.UUIDField(null=True)
    lease_until = models.DateTimeField(null=True)
    tries = models.PositiveIntegerField(default=0, help_text="At the present step.")


class Turn(models.Model):
    """When a team's jobs last had a worker, so that teams take turns."""

    team = models.OneToOneField(Team, models.CASCADE, primary_key=True, related_name="+")
    served_at = models.DateTimeField()
