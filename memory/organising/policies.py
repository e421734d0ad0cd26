"""List namespaces and set their policies."""

from datetime import datetime
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from accounts import audit
from accounts.base.errors import Invalid
from accounts.base.inputs import Input
from accounts.base.paging import Results
from accounts.namespace_names import EVERY, PRIVATE, NamespaceName, is_private
from accounts.principal import Principal, Scope
from accounts.tenancy import enter_team
from memory.access import namespaces
from memory.kinds import Kind
from memory.lifecycle import retention
from memory.models import Namespace
from memory.organising import consequences
from memory.organising.consequences import Consequences, Counts
from memory.text import fields
from memory.text.redaction import scrub

Count = Annotated[int, Field(ge=0, le=10_000_000), fields.Number]


class Policy(Input):
    """Fields that are left out stay as they are. A limit of 0 is no limit."""

    name: NamespaceName
    review: Namespace.Review | None = None
    half_life_days: dict[Kind, Annotated[int, Field(ge=1, le=36_500), fields.Number]] | None = (
        Field(None, description="Replaces the earlier overrides. Other kinds keep their defaults.")
    )
    retention_days: Annotated[Count, Field(le=36_500)] | None = Field(
        None, description="Older memories and documents are purged for good, unless pinned."
    )
    approve_above_words: Count | None = Field(
        None, description="Longer documents wait for an admin. Session ingests never do."
    )


class NamespaceDetails(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    name: str
    aliases: list[str]
    review: Namespace.Review
    half_life_days: dict[Kind, int]
    retention_days: int
    approve_above_words: int
    created_at: datetime


class NamespaceList(Results[NamespaceDetails]):
    pass


def list_namespaces(principal: Principal) -> NamespaceList:
    with enter_team(principal.team_id):
        readable = namespaces.readable_ids(principal, [EVERY])
        found = Namespace.objects.filter(id__in=readable, subject="")
        return NamespaceList(
            results=list(map(NamespaceDetails.model_validate, found.order_by("name")))
        )


def set_policy(principal: Principal, policy: Policy) -> NamespaceDetails:
    """Makes the namespace if it is new, so that a policy can be there before the first write."""
    policy, _ = scrub(policy)
    _require_right(principal, policy)
    if is_private(policy.name) and (
        policy.review == Namespace.Review.FIRST or policy.approve_above_words
    ):
        raise Invalid(f"Nobody else can read {PRIVATE}, so nobody could approve.", field="name")
    with enter_team(principal.team_id):
        space = namespaces.writable(principal, policy.name)
        namespace = Namespace.objects.filter(id=space.id)
        new = policy.model_dump(mode="json", exclude={"name"}, exclude_none=True)
        changes = audit.between(namespace.values(*new).get(), new) if new else {}
        namespace.update(**new)
        audit.record(principal, "namespace.policy_set", space.id, space.name, **changes)
        changed = namespace.get()
        changed.parts().update(**changed.inherited())
        return NamespaceDetails.model_validate(changed)


def preview_retention(principal: Principal, policy: Policy) -> Consequences | None:
    """None unless the policy would keep what a namespace holds for less time than now."""
    _require_right(principal, policy)
    with enter_team(principal.team_id):
        ids, days = namespaces.readable_ids(principal, [policy.name]), policy.retention_days
        namespace = Namespace.objects.filter(id__in=ids).first()
        if namespace is None or not days or 0 < namespace.retention_days <= days:
            return None
        if not (affected := consequences.held_by(namespace)):
            return None
        return Consequences(
            source=namespace.name,
            affected=affected,
            erased=Counts.of(*retention.overdue(namespace.with_parts(), days)),
            retention_days=days,
            policies={"retention_days": (namespace.retention_days, days)},
        )


def _require_right(principal: Principal, policy: Policy) -> None:
    principal.require(Scope.WRITE if is_private(policy.name) else Scope.ADMIN, "set this policy")
