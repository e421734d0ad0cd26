from django.db import models

from accounts.models.teams import Team


class Setback(models.Model):
    """Background work that has failed. Read before entering a team, so it holds no text."""

    loop = models.CharField(max_length=50)
    team = models.ForeignKey(
        Team, models.CASCADE, null=True, related_name="+", db_index=False, db_constraint=False
    )
    item = models.BigIntegerField(help_text="A row's id, or 0 for the loop's whole turn.")
    tries = models.PositiveIntegerField(default=0)
    cause = models.CharField(max_length=100, help_text="An exception's type.")
    retry_at = models.DateTimeField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["team", "loop", "item"], nulls_distinct=False, name="one_setback"
            )
        ]
