from django.conf import settings
from django.db import models
from django.utils import timezone

from accounts.principal import Role


class Plan(models.Model):
    """Quotas, of which an empty one has no limit. The operator edits them in Django's admin."""

    FREE = "free"
    UNLIMITED = "unlimited"

    name = models.SlugField(max_length=20, primary_key=True)
    memories = models.PositiveIntegerField(null=True, blank=True)
    ingested_words = models.PositiveIntegerField(null=True, blank=True, help_text="In a month.")
    members = models.PositiveIntegerField(null=True, blank=True)
    requests_a_minute = models.PositiveIntegerField(null=True, blank=True)

    def __str__(self) -> str:
        return self.name


class Team(models.Model):
    name = models.CharField(max_length=100)
    slug = models.SlugField(max_length=60, unique=True)
    plan = models.ForeignKey(Plan, models.PROTECT, default=Plan.FREE, db_column="plan")
    llm_tokens_per_day = models.PositiveIntegerField(
        null=True, blank=True, help_text="Overrides the service's own cap."
    )
    epoch = models.PositiveIntegerField(default=0, help_text="Jobs completed so far.")
    created_at = models.DateTimeField(default=timezone.now)
    maintained_at = models.DateTimeField(default=timezone.now, db_index=True)
    memories_counted = models.PositiveIntegerField(default=0, db_default=0)
    counted_through = models.UUIDField(null=True, help_text="The newest memory that was counted.")
    deleted_at = models.DateTimeField(null=True, help_text="Upkeep removes it on its next run.")

    def __str__(self) -> str:
        return self.slug


class Membership(models.Model):
    team = models.ForeignKey(Team, models.CASCADE, related_name="memberships", db_index=False)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role)
    created_at = models.DateTimeField(default=timezone.now)
    weekly_mail_due = models.DateTimeField(null=True, help_text="Null if they want none.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["team", "user"], name="one_membership")]


class TenantModel(models.Model):
    """A row that one team owns. Its migration must run `IsolateByTeam`; a test checks that."""

    # Each table has its own team-first indexes. A constraint would have every writer of a team
    # lock the same team row, and row-level security already refuses any other team's id.
    team = models.ForeignKey(
        Team, models.DO_NOTHING, related_name="+", db_index=False, db_constraint=False
    )

    class Meta:
        abstract = True
