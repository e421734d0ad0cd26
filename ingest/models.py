from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from accounts.models import Team, TenantModel
from memory.models import Document


class JobStatus(models.TextChoices):
    AWAITING_APPROVAL = "awaiting_approval"
    QUEUED = "queued"
    RUNNING = "running"
    COMPLETED = "completed"
    FAILED = "failed"
    CANCELLED = "cancelled"


class Job(TenantModel):
    """The processing of one document, whose `uuid` it is known by."""

    document = models.OneToOneField(Document, models.CASCADE, related_name="job")
    status = models.CharField(max_length=20, choices=JobStatus)
    needs_approval = models.BooleanField(default=False)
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
