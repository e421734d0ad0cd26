"""Sessions are made on first use, by the caller's own name for them."""

import uuid
from datetime import timedelta

from django.utils import timezone

from accounts.base import sql
from accounts.principal import Principal
from memory.models import Engram

IDLE_SESSION = timedelta(hours=8)

_EXTEND = """
    INSERT INTO memory_session AS s (
        team_id, user_id, key_id, client, uuid, namespace_id, actor, key, length,
        participants, summary, open_items, outcome, started_at, active_at
    )
    VALUES (
        %(team_id)s, %(user_id)s, %(key_id)s, %(client)s, %(uuid)s, %(namespace)s, %(actor)s,
        %(key)s, %(count)s, '{}', '', '{}', '', %(now)s, %(now)s
    )
    ON CONFLICT (team_id, namespace_id, actor, key)
    DO UPDATE SET length = s.length + excluded.length, active_at = excluded.active_at,
                  ended_at = NULL
    RETURNING id, length
"""


def extend(principal: Principal, namespace_id: int, key: str, count: int) -> tuple[int, range]:
    """Returns the session's id, and the next `count` positions in it."""
    parameters = principal.attribution | {
        "uuid": uuid.uuid4(),
        "namespace": namespace_id,
        "actor": principal.actor,
        "key": key,
        "count": count,
        "now": timezone.now(),
    }
    [(session_id, length)] = sql.fetch(_EXTEND, parameters)
    return session_id, range(length - count, length)


def join(principal: Principal, namespace_id: int, key: str, engrams: list[Engram]) -> None:
    session_id, positions = extend(principal, namespace_id, key, len(engrams))
    for engram, position in zip(engrams, positions, strict=True):
        engram.session_id, engram.position = session_id, position
