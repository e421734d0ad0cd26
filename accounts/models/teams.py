from django.conf import settings
from django.db import models
from django.utils import timezone

from accounts.principal import Role


class Team(models.Model):
    class Plan(models.TextChoices):
        FREE = "free"
        TEAM = "team"
        UNLIMITED = "unlimited"

    name = models.CharField(max_length=100)
    slug = models.SlugField(max_length=60, unique=True)
    plan = models.CharField(max_length=20, choices=Plan, default=Plan.FREE)
    llm_tokens_per_day = models.PositiveIntegerField(
        null=True, blank=True, help_text="Overrides the service's own cap."
    )
    epoch = models.PositiveIntegerField(default=0, help_text="Jobs completed so far.")
    created_at = models.DateTimeField(default=timezone.now)
    maintained_at = models.DateTimeField(default=timezone.now, db_index=True)
    deleted_at = models.DateTimeField(null=True, help_text="Upkeep removes it on its next run.")

    def __str__(self) -> str:
        return self.slug


class Membership(models.Model):
    team = models.ForeignKey(Team, models.CASCADE, related_name="memberships", db_index=False)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role)
    created_at = models.DateTimeField(default=timezone.now)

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
