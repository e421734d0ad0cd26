"""What a change to namespaces would do, for a person to confirm."""

from collections.abc import Sequence
from typing import Any, Self

from django.db.models import Q, QuerySet
from pydantic import BaseModel

from accounts import audit, keys
from accounts.oauth import connections
from accounts.principal import Principal
from accounts.tenancy import enter_team
from memory.access.namespaces import POLICY_FIELDS
from memory.lifecycle import retention
from memory.models import Document, Engram, Namespace, Session


class Counts(BaseModel):
    memories: int = 0
    documents: int = 0
    sessions: int = 0

    @classmethod
    def of(cls, memories: QuerySet[Any], documents: QuerySet[Any], sessions: QuerySet[Any]) -> Self:
        return cls(
            memories=memories.count(), documents=documents.count(), sessions=sessions.count()
        )

    def __bool__(self) -> bool:
        return any([self.memories, self.documents, self.sessions])


class Credential(BaseModel):
    name: str
    user: str | None
    left_with: list[str]
    """The namespaces that it would still reach."""


class Consequences(BaseModel):
    source: str
    target: str | None = None
    affected: Counts
    erased: Counts = Counts()
    retention_days: int = 0
    policies: audit.Changes = {}
    losing: list[Credential] = []
    gaining: list[Credential] = []

    @property
    def at_stake(self) -> dict[str, Any]:
        """What must be as it was confirmed. Agents may go on writing meanwhile."""
        return self.model_dump(exclude={"affected"})


def held_by(namespace: Namespace) -> Counts:
    return _held_in(namespace.with_parts())


def of_deleting_team(principal: Principal) -> Counts:
    """Without other people's private namespaces, whose size is theirs to know."""
    principal.require_ownership("delete the team")
    with enter_team(principal.team_id):
        return _held_in(Namespace.objects.filter(Q(owner=None) | Q(owner=principal.user_id)))


def of_erasing_subject(principal: Principal, subject: str) -> Counts:
    principal.require_oversight("erase a subject")
    with enter_team(principal.team_id):
        return _held_in(Namespace.objects.filter(team_id=principal.team_id, subject=subject))


def _held_in(namespaces: list[int] | QuerySet[Namespace]) -> Counts:
    return Counts.of(
        *(one.objects.filter(namespace__in=namespaces) for one in (Engram, Document, Session))
    )


def of_transfer(
    principal: Principal, source: Namespace, target: Namespace, only: Sequence[int] | None = None
) -> Consequences:
    """Of all that the source holds, or of `only` these memories."""
    overdue = retention.overdue(source.with_parts(), target.retention_days)
    if only is None:
        affected, erased = held_by(source), Counts.of(*overdue)
    else:
        affected = Counts(memories=len(only))
        erased = Counts(memories=overdue.memories.filter(id__in=only).count())
    policies = audit.between(policy_of(source), policy_of(target))
    return Consequences(
        source=source.name,
        target=target.name,
        affected=affected,
        erased=erased,
        retention_days=target.retention_days,
        policies={name: pair for name, pair in policies.items() if pair[0] != pair[1]},
        losing=limited_to(principal, source.name, but_not=target.name),
        gaining=limited_to(principal, target.name, but_not=source.name),
    )


def policy_of(namespace: Namespace) -> dict[str, Any]:
    return {name: getattr(namespace, name) for name in POLICY_FIELDS}


def limited_to(principal: Principal, name: str, but_not: str | None = None) -> list[Credential]:
    active = [key for key in keys.list_keys(principal).results if key.state == "active"]
    clients = connections.list_connections(principal).results
    every = [(key.name, key.user, key.namespaces) for key in active]
    every += [(one.client, one.user, one.namespaces) for one in clients]
    return [
        Credential(name=label, user=user, left_with=[one for one in limit if one != name])
        for label, user, limit in every
        if limit and name in limit and but_not not in limit
    ]
