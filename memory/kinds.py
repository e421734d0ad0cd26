from django.db import models


class Kind(models.TextChoices):
    DECISION = "decision"
    PREFERENCE = "preference"
    CONVENTION = "convention"
    GOTCHA = "gotcha"
    CORRECTION = "correction"
    TERMINOLOGY = "terminology"
    PROCEDURE = "procedure"
    FACT = "fact"
    TASK = "task"
    EPISODE = "episode"
