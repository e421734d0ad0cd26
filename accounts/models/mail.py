from django.db import models
from django.utils import timezone


class Letter(models.Model):
    """Mail that is still to be sent. It is encrypted, since most mail holds a secret link."""

    sealed = models.BinaryField()
    created_at = models.DateTimeField(default=timezone.now)
    taken_until = models.DateTimeField(default=timezone.now, help_text="By whoever is sending it.")
