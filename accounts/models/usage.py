from django.db import models

from accounts.models.teams import Team


class Usage(models.Model):
    """How much of one thing one key used on one day, in UTC."""

    class Meter(models.TextChoices):
        REQUESTS = "requests"
        INGESTED_WORDS = "ingested_words"
        LLM_TOKENS = "llm_tokens"

    team = models.ForeignKey(Team, models.CASCADE, related_name="usage", db_index=False)
    day = models.DateField()
    meter = models.CharField(max_length=20, choices=Meter)
    key_id = models.UUIDField(null=True)
    amount = models.BigIntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["team", "meter", "day", "key_id"], nulls_distinct=False, name="one_reading"
            )
        ]
