"""Sessions that a caller opens and ends outright, and keeps state in."""

import uuid
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone
from pydantic import BaseModel

from accounts.base.errors import NotFound
from accounts.namespace_names import EVERY
from accounts.principal import Principal, Scope
from accounts.tenancy import enter_team
from memory.access import namespaces
from memory.models import Session
from memory.text.secrets import redact_json
from memory.writing.sessions import IDLE_SESSION, extend


class OwnSession(BaseModel):
    id: int
    key: str
    namespace: str
    length: int
    participants: list[str]
    state: dict[str, Any]
    started_at: datetime
    ended_at: datetime | None


def begin(
    principal: Principal,
    namespace: str | None,
    participants: Sequence[str] = (),
    **state: Any,
) -> OwnSession:
    """Open a session under a key that we choose. `state` is the door's to fill and to read."""
    key = str(uuid.uuid4())
    with enter_team(principal.team_id):
        space = namespaces.writable(principal, redact_json(namespace)[0])
        session_id, _ = extend(principal, space.id, key, 0)
        Session.objects.filter(id=session_id).update(
            participants=redact_json(list(participants))[0],
            state=redact_json(state)[0] | _opened_at(principal),
        )
        return to_write_in(principal, key)


def to_write_in(principal: Principal, key: str) -> OwnSession:
    """Open or not."""
    principal.require(Scope.WRITE, "add to a session")
    with enter_team(principal.team_id):
        session = _own(principal).filter(key=key).order_by("id").first()
    if session is None:
        raise NotFound("You have no session with this id; start one.")
    return _as_own(session)


def only_open(principal: Principal, key: str | None, having: str) -> OwnSession | None:
    """The session with this in its state that is named, or else the only open one that was opened
    at a URL with the same namespace. A named one may have lapsed: its scope must not widen."""
    with enter_team(principal.team_id):
        sessions = _own(principal).filter(state__has_key=having)
        is_open = Q(ended_at=None, active_at__gt=timezone.now() - IDLE_SESSION)
        which = Q(key=key) if key else is_open & Q(state__contains=_opened_at(principal))
        found = list(sessions.filter(which)[:2])
    return _as_own(found[0]) if len(found) == 1 else None


def note(principal: Principal, session: OwnSession | None, **state: Any) -> None:
    """With no session, it only refuses one who could not change any."""
    principal.require(Scope.WRITE, "change a session")
    if session is None:
        return
    with enter_team(principal.team_id):
        row = _own(principal).select_for_update(of=["self"], no_key=True).get(id=session.id)
        row.state, row.active_at = row.state | redact_json(state)[0], timezone.now()
        row.save(update_fields=["state", "active_at"])


def end(principal: Principal, key: str, outcome: str = "") -> OwnSession:
    """In every namespace that it wrote to."""
    principal.require(Scope.WRITE, "end a session")
    with enter_team(principal.team_id):
        _own(principal).filter(key=key).update(ended_at=timezone.now(), outcome=outcome)
        return to_write_in(principal, key)


def _own(principal: Principal) -> QuerySet[Session]:
    return Session.objects.select_related("namespace").filter(
        team_id=principal.team_id,
        namespace_id__in=namespaces.readable_ids(principal, [EVERY]),
        actor=principal.actor,
    )


def _opened_at(principal: Principal) -> dict[str, str | None]:
    return {"home_namespace": principal.home_namespace}


def _as_own(session: Session) -> OwnSession:
    return OwnSession.model_validate(vars(session) | {"namespace": session.namespace.name})
