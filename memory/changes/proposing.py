"""Change a locked memory, or where its namespace is reviewed first, propose the change."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db.models import Q, QuerySet

from accounts.base.errors import Conflict, Invalid
from accounts.principal import Principal, Scope
from memory.changes import pairs
from memory.changes.history import RETIRED, Change, has_faded, plain
from memory.kinds import Kind
from memory.models import LIVE, Engram, Flag, Namespace, Status
from memory.search import vectors

EDIT, FORGET, SUPERSEDE = "edit", "forget", "supersede"


def needs_approval(principal: Principal, engram: Engram) -> bool:
    """The approved version stands until an admin agrees. An author's pending one is their own."""
    reviewed_first = engram.namespace.review == Namespace.Review.FIRST
    return reviewed_first and not engram.held and Scope.ADMIN not in principal.scopes


def is_guarded(principal: Principal, engram: Engram) -> bool:
    """Whether an admin has pinned or approved it, and this caller may not overrule that."""
    if Scope.ADMIN in principal.scopes or engram.namespace.is_personal:
        return False
    return engram.pinned or needs_approval(principal, engram)


def edit(change: Change, engram: Engram, content: Mapping[str, Any]) -> None:
    content = {name: value for name, value in content.items() if getattr(engram, name) != value}
    if not content:
        return
    if needs_approval(change.principal, engram):
        earlier = _own_proposals(change, engram).filter(details__version=engram.version).first()
        content = (earlier.details["content"] if earlier else {}) | plain(content)
        _propose(change, engram, EDIT, content=content, version=engram.version)
        return
    change.confirm([engram])
    change.set_content(engram, content)
    if Scope.ADMIN not in change.principal.scopes:
        change.set_state([engram], "unreviewed", reviewed=False)
    if "text" in content:
        # The doubts were about the text that is now gone.
        doubts = Flag.objects.filter(Q(engram=engram) | Q(other=engram))
        change.set_flags(doubts.exclude(reason=Flag.Reason.PROPOSED))
        if engram.kind != Kind.EPISODE and (vector := vectors.stored(engram.id)) is not None:
            pairs.reconsider(engram, vector)


def forget(change: Change, engram: Engram) -> None:
    if needs_approval(change.principal, engram) and engram.status in LIVE:
        _propose(change, engram, FORGET)
    elif engram.status != Status.FORGOTTEN:
        _require_no_approval(change, engram, f"forget an approved memory that is {engram.status}")
        change.set_state([engram], status=Status.FORGOTTEN)


def restore(change: Change, engram: Engram) -> None:
    if engram.status in LIVE and not engram.has_expired:
        return
    if not has_faded(engram):
        _require_no_approval(change, engram, "restore an approved memory")
    if engram.has_expired:
        change.set_content(engram, {"expires_at": None})
    successor = engram.superseded_by
    change.set_state([engram], status=engram.live_status, superseded_by_id=None)
    if rival := _in_use(successor):
        _flag_pair(change, engram, rival)


def _in_use(successor: Engram | None) -> Engram | None:
    """It, or whatever has replaced it in turn."""
    passed = set()
    while successor and successor.status not in LIVE and successor.id not in passed:
        passed.add(successor.id)
        successor = successor.superseded_by
    return successor if successor and successor.status in LIVE else None


def _flag_pair(change: Change, engram: Engram, rival: Engram) -> None:
    """Someone had judged that the two cannot both stand."""
    between = Flag.objects.filter(
        Q(engram=engram, other=rival) | Q(engram=rival, other=engram),
        reason__in=pairs.PAIR_REASONS,
        settled_at=None,
    )
    if rival.namespace_id == engram.namespace_id and not between.exists():
        change.raise_flag(engram, Flag.Reason.CONFLICT, other=rival)


def _require_no_approval(change: Change, engram: Engram, action: str) -> None:
    if needs_approval(change.principal, engram):
        change.principal.require(Scope.ADMIN, action)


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
        # The old one stands for as long as the new one may yet be rejected.
        if (new.held and not old.held) or needs_approval(change.principal, old):
            _propose(change, old, SUPERSEDE, successor=new)
        else:
            change.set_state([old], "superseded", status=Status.SUPERSEDED, superseded_by_id=new.id)


def _propose(
    change: Change, engram: Engram, action: str, successor: Engram | None = None, **details: Any
) -> None:
    """It takes the place of the same caller's earlier proposal for this memory."""
    change.set_flags(_own_proposals(change, engram))
    details |= {"action": action, "actor": change.principal.actor}
    change.raise_flag(engram, Flag.Reason.PROPOSED, other=successor, details=details)


def _own_proposals(change: Change, engram: Engram) -> QuerySet[Flag]:
    proposals = engram.flags.filter(reason=Flag.Reason.PROPOSED, settled_at=None)
    return proposals.filter(details__actor=change.principal.actor)
