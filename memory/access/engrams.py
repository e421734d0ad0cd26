"""Find and lock memories on a caller's behalf. Call these inside the team."""

from collections.abc import Sequence
from uuid import UUID

from django.db.models import QuerySet

from accounts.base.errors import NotFound
from accounts.principal import Principal, Scope
from memory.access import namespaces
from memory.access.visibility import visible
from memory.models import Engram, Namespace


def find(principal: Principal, memory_id: UUID, *, lock: bool = False) -> Engram:
    return all_of(to_change(principal) if lock else visible(principal), [memory_id], "id")[0]


def to_change(principal: Principal) -> QuerySet[Engram]:
    """Rows that are read from this are locked. First any merge or move ends, so none is missed."""
    namespaces.hold_still(principal.team_id)
    namespaces.touch(principal)
    return locked(visible(principal))


def lock(principal: Principal, memory_ids: Sequence[UUID], *, field: str = "id") -> list[Engram]:
    """Memories that the caller may change, locked until the transaction ends."""
    principal.require(Scope.WRITE, "change a memory")
    engrams = all_of(to_change(principal), memory_ids, field)
    for engram in engrams:
        if not engram.namespace.subject:
            principal.require_unbound("change a shared memory")
        if engram.pinned:
            require_pinning(principal, engram.namespace, "change a pinned team memory", field)
    return engrams


def locked(engrams: QuerySet[Engram]) -> QuerySet[Engram]:
    """Rows are always locked in the order of their ids, so that two writers cannot deadlock."""
    ordered = engrams.select_related("namespace").order_by("id")
    return ordered.select_for_update(of=["self"], no_key=True)


def require_pinning(
    principal: Principal, namespace: Namespace | namespaces.Space, action: str, field: str
) -> None:
    """Pinned rules lead every teammate's briefing, so outside `@me` they are the admins'."""
    if not namespace.is_personal:
        principal.require(Scope.ADMIN, action, field=field)


def all_of(engrams: QuerySet[Engram], memory_ids: Sequence[UUID], field: str) -> list[Engram]:
    found = {engram.uuid: engram for engram in engrams.filter(uuid__in=memory_ids)}
    for memory_id in memory_ids:
        if memory_id not in found:
            raise NotFound(f"There is no memory {memory_id}.", field=field)
    return [found[memory_id] for memory_id in dict.fromkeys(memory_ids)]
