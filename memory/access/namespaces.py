"""Which namespaces a caller may read and write. Call these inside the team."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from django.db.models import Q
from pydantic import Field

from accounts.base import locks, sql
from accounts.base.errors import Forbidden
from accounts.namespace_names import DEFAULT, EVERY, PRIVATE, NamespaceOrEvery
from accounts.principal import Principal, Scope
from memory.models import Namespace

NamespaceNames = Annotated[list[NamespaceOrEvery], Field(min_length=1, max_length=100)]

_OWN_AND_SHARED = """
    SELECT id, name, aliases, review FROM memory_namespace
    WHERE team_id = %s AND (owner_id IS NULL OR owner_id = %s) AND deleted_at IS NULL
    ORDER BY id
"""
POLICY_FIELDS = ("review", "retention_days", "approve_above_words", "half_life_days")


@dataclass(frozen=True)
class Space:
    """What a request needs to know of a namespace."""

    id: int
    name: str
    aliases: list[str]
    review: str

    @property
    def names(self) -> set[str]:
        return {self.name, *self.aliases}

    @property
    def is_private(self) -> bool:
        return self.name == PRIVATE

    @property
    def is_reviewed_first(self) -> bool:
        return self.review == Namespace.Review.FIRST


def readable(
    principal: Principal, names: Sequence[str] | None = None, *, field: str = "namespaces"
) -> list[Space]:
    """The named namespaces that exist; with no names, all that the caller's connection covers."""
    spaces = _own_and_shared(principal)
    if names is None and principal.home_namespace:
        wanted = {principal.home_namespace, DEFAULT, PRIVATE}
        spaces = [space for space in spaces if space.names & wanted]
    elif names is not None and EVERY not in names:
        spaces = [space for space in spaces if space.names.intersection(names)]
        for name in names:
            _resolve(principal, name, spaces, field)
    return [space for space in spaces if _may_use(principal, space.name)]


def readable_ids(principal: Principal, names: Sequence[str] | None = None) -> list[int]:
    return [space.id for space in readable(principal, names)]


def writable(principal: Principal, name: str | None) -> Space:
    """The namespace that a write goes to, made if this is the first."""
    principal.require(Scope.WRITE, "write")
    hold_still(principal.team_id)
    name = destination(principal, name)
    if space := _resolve(principal, name, _own_and_shared(principal), "namespace"):
        return space
    namespace, _ = Namespace.objects.get_or_create(
        team_id=principal.team_id,
        name=name,
        owner_id=principal.user_id if name == PRIVATE else None,
        deleted_at=None,
        defaults=_policy_left_by(name),
    )
    return space_of(namespace)


def _policy_left_by(name: str) -> dict[str, Any]:
    """Deleting a namespace must not let its writers past its review, or its retention."""
    deleted = Namespace.objects.filter(Q(name=name) | Q(aliases__contains=[name]), owner=None)
    latest = deleted.exclude(deleted_at=None).order_by("-deleted_at")
    return dict(latest.values(*POLICY_FIELDS).first() or {})


def destination(principal: Principal, name: str | None) -> str:
    return name or principal.home_namespace or DEFAULT


def hold_still(team_id: int, *, to_reorganise: bool = False) -> None:
    """Writers share this lock and a merge takes it alone, so no write lands in a vacated namespace.

    It comes before all other locks.
    """
    (locks.take if to_reorganise else locks.share)(locks.OfTeam.NAMESPACES, team_id)


def space_of(namespace: Namespace) -> Space:
    return Space(namespace.id, namespace.name, namespace.aliases, namespace.review)


def _own_and_shared(principal: Principal) -> list[Space]:
    rows = sql.fetch(_OWN_AND_SHARED, [principal.team_id, principal.user_id])
    return [Space(*row) for row in rows]


def _may_use(principal: Principal, name: str) -> bool:
    """By present name only, so that merging into a namespace gives no key a way into it."""
    return principal.allowed_namespaces is None or name in principal.allowed_namespaces


def _resolve(principal: Principal, name: str, spaces: list[Space], field: str) -> Space | None:
    """A refusal reads the same whether or not the namespace exists."""
    if name == PRIVATE and principal.user_id is None:
        raise Forbidden(f"A service key has no {PRIVATE}; name a team namespace.", field=field)
    space = next((space for space in spaces if name in space.names), None)
    if not _may_use(principal, space.name if space else name):
        limit = ", ".join(sorted(principal.allowed_namespaces or ()))
        raise Forbidden(f"This key is limited to {limit}.", field=field)
    return space
