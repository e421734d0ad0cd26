"""Who is calling, and what they may do."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from django.db import models

from accounts.base.errors import Forbidden


class Role(models.TextChoices):
    VIEWER = "viewer"
    MEMBER = "member"
    ADMIN = "admin"
    OWNER = "owner"


class Scope(models.TextChoices):
    """Each includes those before it: a write's answer shows stored memories, so writers read."""

    READ = "read"
    WRITE = "write"
    ADMIN = "admin"


Via = Literal["key", "token", "dashboard", "command"]

_SCOPE_OF_ROLE = {
    Role.VIEWER: Scope.READ,
    Role.MEMBER: Scope.WRITE,
    Role.ADMIN: Scope.ADMIN,
    Role.OWNER: Scope.ADMIN,
}
_ORDER = list(Scope)


def granted_scopes(scope: Scope, role: Role | None) -> frozenset[Scope]:
    """A credential never exceeds its user's present role."""
    ceiling = _SCOPE_OF_ROLE[role] if role else Scope.ADMIN
    return frozenset(_ORDER[: min(_ORDER.index(scope), _ORDER.index(ceiling)) + 1])


def signature(client: str, email: str | None) -> str:
    """Names one agent of one person. It is the default ontology of what that agent writes."""
    return f"{client} ({email})" if email else client


@dataclass(frozen=True)
class Principal:
    team_id: int
    scopes: frozenset[Scope]
    client: str
    user_id: int | None = None
    email: str = ""
    role: Role | None = None
    key_id: UUID | None = None
    allowed_namespaces: frozenset[str] | None = None
    """None allows all."""
    home_namespace: str | None = None
    """Where a call goes that names no namespace, from `?namespace=` on an MCP URL."""
    via: Via = "command"
    ends_at: datetime | None = None
    """When the credential expires."""
    requests_a_minute: int | None = None
    subject: str = ""
    """The end user that this call is for. Without one it reaches no subject's data."""
    is_bound: bool = False
    """Whether the key itself is for that subject. It then changes nothing that is shared."""
    with_shared: bool = True

    @classmethod
    def operator(cls, team_id: int) -> "Principal":
        """The service itself, in a command or a scheduled task."""
        return cls(team_id, frozenset(Scope), client="teamlore")

    def about(self, subject: str | None) -> "Principal":
        """The same caller, in a call that names this subject. None changes nothing."""
        if subject is None or subject == self.subject:
            return self
        if self.subject:
            what = "key is bound to" if self.is_bound else "call is for"
            raise Forbidden(f"This {what} another subject.", field="subject")
        return replace(self, subject=subject)

    def alone(self) -> "Principal":
        """In a call for a subject, without what its namespaces share."""
        return replace(self, with_shared=not self.subject)

    @property
    def actor(self) -> str:
        """Whose sessions these are: a person's across all their keys, or one service key's."""
        return f"user:{self.user_id}" if self.user_id else f"key:{self.key_id}"

    @property
    def signature(self) -> str:
        return signature(self.client, self.email)

    @property
    def attribution(self) -> dict[str, Any]:
        """The fields of an `Attributed` row."""
        return {
            "team_id": self.team_id,
            "user_id": self.user_id,
            "key_id": self.key_id,
            "client": self.client,
        }

    @property
    def oversees_team(self) -> bool:
        """An admin key that is limited to some namespaces has no say over the team as a whole."""
        return Scope.ADMIN in self.scopes and self.allowed_namespaces is None

    def require(self, scope: Scope, action: str, *, field: str | None = None) -> None:
        if scope not in self.scopes:
            raise Forbidden(
                f"To {action} you need the {scope} scope, from both your key and your role.",
                field=field,
            )

    def require_unbound(self, action: str) -> None:
        if self.is_bound:
            raise Forbidden(f"A key that is bound to a subject cannot {action}.")

    def require_oversight(self, action: str) -> None:
        self.require(Scope.ADMIN, action)
        if not self.oversees_team:
            raise Forbidden(f"To {action}, use a key that is not limited to some namespaces.")

    def require_ownership(self, action: str) -> None:
        self.require_oversight(action)
        if self.role != Role.OWNER:
            raise Forbidden(f"Only an owner can {action}.")
