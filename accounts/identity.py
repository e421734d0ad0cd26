"""Who a credential is, for a client that has only been handed it."""

from pydantic import BaseModel, Field

from accounts.models import Team
from accounts.principal import Principal, Scope


class Identity(BaseModel):
    team: str = Field(description="Its slug.")
    user: str | None = Field(description="An email address; null for a service key.")
    client: str
    scope: Scope
    namespaces: list[str] | None = Field(
        description="Those that it is limited to. Null allows all."
    )
    namespace: str | None = Field(description="The one that the header Teamlore-Namespace names.")


def identify(principal: Principal) -> Identity:
    allowed = principal.allowed_namespaces
    return Identity(
        team=Team.objects.get(id=principal.team_id).slug,
        user=principal.email or None,
        client=principal.client,
        scope=max(principal.scopes, key=list(Scope).index),
        namespaces=None if allowed is None else sorted(allowed),
        namespace=principal.home_namespace,
    )
