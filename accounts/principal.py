"""Who is calling, and what they may do."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db import models

from accounts.errors import Forbidden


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

    @classmethod
    def operator(cls, team_id: int) -> "Principal":
        """The service itself, in a command or a scheduled task."""
        return cls(team_id, frozenset(Scope), client="teamlore")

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

    def require(self, scope: Scope, action: str, *, field: str | None = None) -> None:
        if scope not in self.scopes:
            raise Forbidden(
                f"To {action} you need the {scope} scope, from both your key and your role.",
                field=field,
            )
