"""Which namespaces a caller may read and write. Call these inside the team.

A call for a subject reads that subject's part of each namespace beside what is shared, and writes
only to that part. No other call reaches it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Annotated, Any

from django.db.models import Q
from django.utils import timezone
from pydantic import Field

from accounts.base import locks, sql
from accounts.base.errors import Forbidden
from accounts.namespace_names import DEFAULT, EVERY, PRIVATE, NamespaceOrEvery, is_private
from accounts.principal import Principal, Scope
from memory.models import Namespace

NamespaceNames = Annotated[list[NamespaceOrEvery], Field(min_length=1, max_length=100)]

POLICY_FIELDS = ("review", "retention_days", "approve_above_words", "half_life_days")
TOUCH_PRECISION = timedelta(minutes=10)

_OWN_AND_SHARED = """
    SELECT id, name, aliases, review, subject FROM memory_namespace
    WHERE team_id = %s AND subject IN ('', %s) AND deleted_at IS NULL
    AND (owner_id IS NULL OR owner_id = %s)
    ORDER BY id + 0
"""
_TOUCH = """
    UPDATE memory_namespace SET touched_at = %(now)s WHERE id = ANY(ARRAY(
        SELECT id FROM memory_namespace
        WHERE team_id = %(team)s AND subject = %(subject)s AND deleted_at IS NULL
        AND touched_at + %(precision)s < %(now)s FOR NO KEY UPDATE SKIP LOCKED
    ))
"""


@dataclass(frozen=True)
class Space:
    """What a request needs to know of a namespace."""

    id: int
    name: str
    aliases: list[str]
    review: str
    subject: str = ""

    @property
    def names(self) -> set[str]:
        return {self.name, *self.aliases}

    @property
    def is_private(self) -> bool:
        return is_private(self.name)

    @property
    def is_personal(self) -> bool:
        return self.is_private or bool(self.subject)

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
    if not principal.with_shared:
        spaces = [space for space in spaces if space.subject]
    return [space for space in spaces if _may_use(principal, space.name)]


def readable_ids(principal: Principal, names: Sequence[str] | None = None) -> list[int]:
    return [space.id for space in readable(principal, names)]


def writable(principal: Principal, name: str | None) -> Space:
    """The namespace that a write goes to, made if this is the first."""
    principal.require(Scope.WRITE, "write")
    hold_still(principal.team_id)
    name = destination(principal, name)
    spaces = _own_and_shared(principal)
    shared = [space for space in spaces if not space.subject]
    space = _resolve(principal, name, shared, "namespace") or _make(principal, name)
    if not principal.subject:
        return space
    touch(principal)
    part = next((one for one in spaces if one.subject and one.name == space.name), None)
    return part or _make_part(space, principal.subject)


def touch(principal: Principal) -> None:
    """Scheduled tasks pass over the subjects that nobody has touched."""
    if principal.subject:
        values = {"team": principal.team_id, "subject": principal.subject, "now": timezone.now()}
        sql.execute(_TOUCH, values | {"precision": TOUCH_PRECISION})


def of_every_subject(principal: Principal, spaces: Sequence[Space]) -> list[Space]:
    """Every subject's part of these, for moving a whole team."""
    principal.require(Scope.ADMIN, "reach every subject", field="subjects")
    parts = Namespace.objects.filter(
        team_id=principal.team_id, name__in={space.name for space in spaces}, deleted_at=None
    )
    rows = parts.exclude(subject="").values_list("id", "name", "aliases", "review", "subject")
    return [Space(*row) for row in rows]


def destination(principal: Principal, name: str | None) -> str:
    return name or principal.home_namespace or DEFAULT


def hold_still(team_id: int, *, to_reorganise: bool = False) -> None:
    """Writers share this lock and a merge takes it alone, so no write lands in a vacated namespace.

    It comes before all other locks.
    """
    (locks.take if to_reorganise else locks.share)(locks.OfTeam.NAMESPACES, team_id)


def space_of(namespace: Namespace) -> Space:
    return Space(
        namespace.id, namespace.name, namespace.aliases, namespace.review, namespace.subject
    )


def _make(principal: Principal, name: str) -> Space:
    namespace, _ = Namespace.objects.get_or_create(
        team_id=principal.team_id,
        subject="",
        name=name,
        owner_id=principal.user_id if is_private(name) else None,
        deleted_at=None,
        defaults=_policy_left_by(name),
    )
    return space_of(namespace)


def _policy_left_by(name: str) -> dict[str, Any]:
    """Deleting a namespace must not let its writers past its review, or its retention."""
    deleted = Namespace.objects.filter(Q(name=name) | Q(aliases__contains=[name]), owner=None)
    latest = deleted.filter(subject="").exclude(deleted_at=None).order_by("-deleted_at")
    return dict(latest.values(*POLICY_FIELDS).first() or {})


def _make_part(space: Space, subject: str) -> Space:
    # A change of policy waits for this, and so reaches the new part too.
    sql.execute("SELECT FROM memory_namespace WHERE id = %s FOR SHARE", [space.id])
    shared = Namespace.objects.get(id=space.id)
    part, _ = Namespace.objects.get_or_create(
        team_id=shared.team_id,
        subject=subject,
        name=shared.name,
        deleted_at=None,
        defaults=shared.inherited() | {"touched_at": timezone.now()},
    )
    return space_of(part)


def _own_and_shared(principal: Principal) -> list[Space]:
    # What a member keeps to themselves is never part of an answer for an end user.
    owner_id = None if principal.subject else principal.user_id
    rows = sql.fetch(_OWN_AND_SHARED, [principal.team_id, principal.subject, owner_id])
    return [Space(*row) for row in rows]


def _may_use(principal: Principal, name: str) -> bool:
    """By present name only, so that merging into a namespace gives no key a way into it."""
    allowed = principal.allowed_namespaces
    return allowed is None or name in allowed or (is_private(name) and PRIVATE in allowed)


def _resolve(principal: Principal, name: str, spaces: list[Space], field: str) -> Space | None:
    """A refusal reads the same whether or not the namespace exists."""
    if is_private(name) and principal.subject:
        raise Forbidden(f"A subject has no {PRIVATE}; name a team namespace.", field=field)
    if is_private(name) and principal.user_id is None:
        raise Forbidden(f"A service key has no {PRIVATE}; name a team namespace.", field=field)
    space = next((space for space in spaces if name in space.names), None)
    if not _may_use(principal, space.name if space else name):
        limit = ", ".join(sorted(principal.allowed_namespaces or ()))
        raise Forbidden(f"This key is limited to {limit}.", field=field)
    return space
