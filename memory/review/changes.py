"""Change a locked memory, or where its namespace is reviewed first, propose the change."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db.models import Q

from accounts.errors import Conflict, Invalid
from accounts.principal import Principal, Scope
from memory.history import RETIRED, Change, plain
from memory.kinds import Kind
from memory.models import LIVE, Engram, Flag, Namespace, Status
from memory.review import neighbours
from memory.search import vectors

EDIT, FORGET, SUPERSEDE = "edit", "forget", "supersede"


def needs_approval(principal: Principal, engram: Engram) -> bool:
    """The approved version stands until an admin agrees. An author's pending one is their own."""
    reviewed_first = engram.namespace.review == Namespace.Review.FIRST
    return reviewed_first and not engram.held and Scope.ADMIN not in principal.scopes


def edit(change: Change, engram: Engram, content: Mapping[str, Any]) -> None:
    content = {name: value for name, value in content.items() if getattr(engram, name) != value}
    if not content:
        return
    if needs_approval(change.principal, engram):
        _propose(change, engram, EDIT, content=plain(content), version=engram.version)
        return
    change.set_content(engram, content)
    if Scope.ADMIN not in change.principal.scopes:
        change.set_state([engram], "unreviewed", reviewed=False)
    if "text" in content:
        # The doubts were about the text that is now gone.
        doubts = Flag.objects.filter(Q(engram=engram) | Q(other=engram))
        change.set_flags(doubts.exclude(reason=Flag.Reason.PROPOSED))
        if engram.kind != Kind.EPISODE and (vector := vectors.stored(engram.id)) is not None:
            neighbours.reconsider(engram, vector)


def forget(change: Change, engram: Engram) -> None:
    if needs_approval(change.principal, engram) and engram.status not in RETIRED:
        _propose(change, engram, FORGET)
    else:
        change.set_state([engram], status=Status.FORGOTTEN)


def restore(change: Change, engram: Engram) -> None:
    if engram.has_expired:
        if needs_approval(change.principal, engram):
            change.principal.require(Scope.ADMIN, "restore an expired memory")
        change.set_content(engram, {"expires_at": None})
    if engram.status in RETIRED and needs_approval(change.principal, engram):
        change.set_state(
            [engram],
            status=Status.PENDING,
            superseded_by_id=None,
            held=True,
            actor=change.principal.actor,
        )
    elif engram.status not in LIVE:
        change.set_state([engram], status=engram.live_status, superseded_by_id=None)


def supersede(change: Change, replaced: Sequence[Engram], new: Engram, *, field: str) -> None:
    for old in replaced:
        if old.id == new.id:
            raise Invalid("A memory cannot replace itself.", field=field)
        if old.namespace_id != new.namespace_id and not old.namespace.is_private:
            raise Invalid(
                f"{old.uuid} is in {old.namespace.name}; write its successor there.", field=field
            )
        if old.status in RETIRED and old.superseded_by_id != new.id:
            raise Conflict(f"{old.uuid} is {old.status} already; leave it out.", field=field)
        # Teammates must not lose the old one before they can see the new one.
        teammates_wait = new.held and not old.held and not old.namespace.is_private
        if teammates_wait or needs_approval(change.principal, old):
            _propose(change, old, SUPERSEDE, successor=new)
        else:
            change.set_state([old], "superseded", status=Status.SUPERSEDED, superseded_by_id=new.id)


def _propose(
    change: Change, engram: Engram, action: str, successor: Engram | None = None, **details: Any
) -> None:
    """It takes the place of the same caller's earlier proposal for this memory."""
    actor = change.principal.actor
    change.set_flags(engram.flags.filter(reason=Flag.Reason.PROPOSED, details__actor=actor))
    details |= {"action": action, "actor": actor}
    change.raise_flag(engram, Flag.Reason.PROPOSED, other=successor, details=details)
