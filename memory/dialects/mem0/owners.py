"""Whose a memory is. A user is a subject, and an agent, app or run is a scope within one."""

from collections.abc import Mapping
from typing import Annotated, Any
from uuid import UUID

from pydantic import AfterValidator, BeforeValidator

from accounts.base.errors import NotFound
from accounts.base.inputs import Input
from accounts.namespace_names import DEFAULT
from accounts.principal import Principal
from memory.organising.subjects import about_memory
from memory.text import fields
from memory.text.fields import SCOPE
from memory.text.subjects import Subject, scope_of

NO_USER = "mem0:no-user"
"""The subject of what has no user. If that were shared, every end user would be shown it."""
SCOPES = ("agent_id", "app_id", "run_id")
OWNERS = ("user_id", *SCOPES)
ANY = "*"
NAME_AN_OWNER = "Name a user_id, agent_id, app_id or run_id."


def _as_text(value: Any) -> Any:
    return str(value) if type(value) is int else value


def _one(name: str) -> str:
    if name == ANY:
        raise ValueError("Name one; the wildcard * is not supported here")
    if name == NO_USER:
        raise ValueError("This name is reserved")
    return name


def _without_scope(metadata: dict[str, Any]) -> dict[str, Any]:
    if scope_of(metadata):
        raise ValueError(f"Keys that begin with {SCOPE} are reserved")
    return metadata


Id = Annotated[Subject, BeforeValidator(_as_text), AfterValidator(_one)]
OwnMetadata = Annotated[fields.Metadata, AfterValidator(_without_scope)]


class Owner(Input):
    user_id: Id | None = None
    agent_id: Id | None = None
    app_id: Id | None = None
    run_id: Id | None = None

    @property
    def named(self) -> dict[str, str]:
        return {name: value for name in OWNERS if (value := getattr(self, name))}

    @property
    def scope(self) -> dict[str, Any]:
        return as_scope(self.named)


def as_scope(named: Mapping[str, Any]) -> dict[str, Any]:
    return {SCOPE + name: named[name] for name in SCOPES if named.get(name)}


def acting_for(principal: Principal, user_id: str | None) -> Principal:
    """A key that is bound to a subject need not name it."""
    return principal.about(user_id or principal.subject or NO_USER).alone()


def owning(principal: Principal, memory_id: UUID) -> Principal:
    """The team's own memories are none of this API's."""
    owner = about_memory(principal, memory_id)
    if not owner.subject:
        raise no_memory(memory_id)
    return owner.alone()


def no_memory(memory_id: UUID) -> NotFound:
    return NotFound(f"There is no memory {memory_id}.", field="id")


def namespace_of(principal: Principal) -> str:
    """Mem0's clients cannot name one, so a key's limit decides."""
    allowed = principal.allowed_namespaces
    return DEFAULT if not allowed or DEFAULT in allowed else min(allowed)
