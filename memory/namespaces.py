"""Which namespaces a caller may read and write. Call these inside the team."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from accounts import sql
from accounts.errors import Forbidden
from accounts.namespace_names import DEFAULT, EVERY, PRIVATE, NamespaceOrEvery
from accounts.principal import Principal, Scope
from memory.models import Namespace

NamespaceNames = Annotated[list[NamespaceOrEvery], Field(min_length=1, max_length=100)]

_OWN_AND_SHARED = """
    SELECT id, name, aliases, review FROM memory_namespace
    WHERE team_id = %s AND (owner_id IS NULL OR owner_id = %s) AND deleted_at IS NULL
    ORDER BY id
"""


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

    def holds_for_review(self, principal: Principal) -> bool:
        return self.is_reviewed_first and Scope.ADMIN not in principal.scopes


def readable(
    principal: Principal, names: Sequence[str] | None = None, *, field: str = "namespaces"
) -> list[Space]:
    """The named namespaces that exist; with no names, all that the caller's connection covers."""
    spaces = _allowed(principal)
    if names is None and principal.home_namespace:
        wanted = {principal.home_namespace, DEFAULT, PRIVATE}
    elif names is None or EVERY in names:
        return spaces
    else:
        wanted = set(names)
        for name in wanted:
            _check_allowed(principal, name, spaces, field)
    return [space for space in spaces if space.names & wanted]


def readable_ids(principal: Principal, names: Sequence[str] | None = None) -> list[int]:
    return [space.id for space in readable(principal, names)]


def writable(principal: Principal, name: str | None) -> Space:
    """The namespace that a write goes to, made if this is the first."""
    principal.require(Scope.WRITE, "write")
    name = name or principal.home_namespace or DEFAULT
    spaces = _allowed(principal)
    _check_allowed(principal, name, spaces, "namespace")
    if space := next((space for space in spaces if name in space.names), None):
        return space
    namespace, _ = Namespace.objects.get_or_create(
        team_id=principal.team_id,
        name=name,
        owner_id=principal.user_id if name == PRIVATE else None,
        deleted_at=None,
    )
    return space_of(namespace)


def space_of(namespace: Namespace) -> Space:
    return Space(namespace.id, namespace.name, namespace.aliases, namespace.review)


def _allowed(principal: Principal) -> list[Space]:
    rows = sql.fetch(_OWN_AND_SHARED, [principal.team_id, principal.user_id])
    spaces, limit = [Space(*row) for row in rows], principal.allowed_namespaces
    return spaces if limit is None else [space for space in spaces if space.names & limit]


def _check_allowed(principal: Principal, name: str, spaces: list[Space], field: str) -> None:
    """The answer depends on the key alone, so it does not tell which namespaces exist."""
    if name == PRIVATE and principal.user_id is None:
        raise Forbidden(f"A service key has no {PRIVATE}; name a team namespace.", field=field)
    limit = principal.allowed_namespaces
    if limit is not None and name not in limit.union(*(space.names for space in spaces)):
        raise Forbidden(f"This key is limited to {', '.join(sorted(limit))}.", field=field)
