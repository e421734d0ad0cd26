"""Whose a credential is, and whether a person's agents have called."""

from datetime import datetime
from typing import NamedTuple

from pydantic import BaseModel, Field

from accounts import keys
from accounts.models import Team
from accounts.oauth import connections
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
    subject: str | None = Field(None, description="The end user that this call is for.")


class Call(NamedTuple):
    at: datetime
    client: str


def identify(principal: Principal) -> Identity:
    allowed = principal.allowed_namespaces
    return Identity(
        team=Team.objects.get(id=principal.team_id).slug,
        user=principal.email or None,
        client=principal.client,
        scope=max(principal.scopes, key=list(Scope).index),
        namespaces=None if allowed is None else sorted(allowed),
        namespace=principal.home_namespace,
        subject=principal.subject or None,
    )


def latest_call(principal: Principal) -> Call | None:
    """By any key or connected client of this person's that still works."""
    calls = [
        Call(key.last_used_at, key.name)
        for key in keys.list_keys(principal).results
        if key.user == principal.email and key.state == "active" and key.last_used_at
    ]
    calls += [
        Call(one.last_used_at, one.client)
        for one in connections.list_connections(principal).results
        if one.user == principal.email
    ]
    return max(calls, default=None)
