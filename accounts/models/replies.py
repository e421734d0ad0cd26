from django.db import models
from django.utils import timezone

from accounts.models.audit import Attributed


class StoredReply(Attributed):
    """The answer to a write that carried an idempotency key."""

    key_digest = models.CharField(max_length=64)
    request_digest = models.CharField(max_length=64)
    status = models.PositiveSmallIntegerField()
    body = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["team", "key_digest"], name="one_reply")]
