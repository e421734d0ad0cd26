"""Let a caller retry a write without doing it twice."""

import hashlib
from collections.abc import Callable
from datetime import timedelta
from typing import NamedTuple

from django.utils import timezone

from accounts.base import sql
from accounts.base.errors import Conflict, Invalid
from accounts.models import StoredReply
from accounts.principal import Principal
from accounts.tenancy import enter_team

HEADER = "Idempotency-Key"
MAX_KEY_LENGTH = 255
KEPT_FOR = timedelta(hours=24)


class Reply(NamedTuple):
    status: int
    body: str
    replayed: bool = False


def once(principal: Principal, key: str, request: bytes, write: Callable[[], Reply]) -> Reply:
    """The reply commits with the write, so neither exists without the other.

    A refusal changes nothing and is not stored. Keys belong to one credential, because another
    may not be allowed to read the reply.
    """
    if not 0 < len(key) <= MAX_KEY_LENGTH:
        raise Invalid(f"Use 1 to {MAX_KEY_LENGTH} characters, such as a UUID.", field=HEADER)
    key_digest = _digest(f"{principal.actor} {principal.key_id} {principal.client} {key}".encode())
    with enter_team(principal.team_id):
        sql.lock(int(key_digest[:15], 16))
        replies = StoredReply.objects.filter(team_id=principal.team_id, key_digest=key_digest)
        replies.filter(created_at__lt=timezone.now() - KEPT_FOR).delete()
        if stored := replies.first():
            if stored.request_digest != _digest(request):
                raise Conflict(
                    "This key was used for another request; use a new one.", field=HEADER
                )
            return Reply(stored.status, stored.body, replayed=True)
        reply = write()
        StoredReply.objects.create(
            **principal.attribution,
            key_digest=key_digest,
            request_digest=_digest(request),
            status=reply.status,
            body=reply.body,
        )
    return reply


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
