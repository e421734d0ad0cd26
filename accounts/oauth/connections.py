"""Connected clients: each consent that a person gave, for as long as its tokens are renewed."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Annotated, Literal
from uuid import UUID

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone
from pydantic import BaseModel, Field

from accounts import audit, keys
from accounts.base.errors import NotFound
from accounts.base.inputs import Input
from accounts.base.paging import Results
from accounts.models import Application, Membership, RefreshToken
from accounts.namespace_names import NamespaceName
from accounts.principal import Principal, Scope
from accounts.tenancy import enter_team


class Choice(Input):
    """What a person lets a client do in one team."""

    access: Literal["read", "write"]
    namespaces: Annotated[list[NamespaceName], Field(min_length=1, max_length=100)] | None = None


@dataclass(frozen=True)
class Consent:
    membership: Membership
    namespaces: list[str] | None
    scopes: list[str]


class Connection(BaseModel):
    id: UUID
    client: str
    user: str
    scope: Scope
    namespaces: list[str] | None = Field(description="Null allows all.")
    last_used_at: datetime


class ConnectionList(Results[Connection]):
    pass


def consent(principal: Principal, choice: Choice, client_id: int, asked: list[str]) -> Consent:
    """Never more than the client asked for, or than the person's role allows."""
    writes = choice.access == "write" and "write" in asked and Scope.WRITE in principal.scopes
    name = Application.objects.get(id=client_id).name
    audit.record(principal, "client.connected", client_id, name)
    scopes = ["read", "write"] if writes else ["read"]
    return Consent(keys.membership_of(principal), choice.namespaces, scopes)


def list_connections(principal: Principal) -> ConnectionList:
    tokens = _visible(principal).select_related("application", "user", "access_token")
    latest: dict[UUID, Connection] = {}  # Twins of one connection each hold a token.
    for token in tokens.order_by("-id"):
        latest.setdefault(token.token_family, _connection(token))
    return ConnectionList(results=list(latest.values()))


def revoke_connection(principal: Principal, connection_id: UUID) -> Connection:
    keys.require_manager(principal)
    with enter_team(principal.team_id):
        token = _visible(principal).filter(token_family=connection_id).first()
        if token is None:
            raise NotFound("There is no connected client with this id.", field="id")
        connection = _connection(token)
        keys.require_reach(principal, connection.scope, connection.namespaces)
        RefreshToken.revoke_family(connection_id)
        audit.record(principal, "client.revoked", token.application_id, connection.client)
    return connection


def _visible(principal: Principal) -> QuerySet[RefreshToken]:
    lifetime = timedelta(seconds=settings.REFRESH_TOKEN_SECONDS)
    live = RefreshToken.objects.filter(
        membership__team_id=principal.team_id,
        revoked=None,
        access_token__expires__gt=timezone.now() - lifetime,
    )
    live = keys.within_reach(principal, live)
    return live if Scope.ADMIN in principal.scopes else live.filter(user_id=principal.user_id or 0)


def _connection(token: RefreshToken) -> Connection:
    access = token.access_token
    return Connection(
        id=token.token_family,
        client=token.application.name,
        user=token.user.email,
        scope=Scope.WRITE if "write" in access.scope.split() else Scope.READ,
        namespaces=token.namespaces,
        last_used_at=access.last_used_at or access.created,
    )
