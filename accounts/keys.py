"""Make, list and revoke API keys."""

import hashlib
import secrets
import string
from dataclasses import dataclass
from typing import Annotated
from uuid import UUID

from django.db.models import Func, QuerySet, Value
from django.utils import timezone
from pydantic import Field

from accounts import audit
from accounts.errors import Forbidden, Invalid, NotFound
from accounts.inputs import Input, Instant, label
from accounts.models import AccessToken, ApiKey, Grant, Membership, RefreshToken
from accounts.namespace_names import PRIVATE, NamespaceName
from accounts.principal import Principal, Scope
from accounts.tenancy import enter_team

PREFIX = "tl_"
_ALPHABET = string.ascii_letters + string.digits


class NewKey(Input):
    name: Annotated[str, *label(100)]
    service: bool = Field(False, description="Belongs to the team, and has no private space.")
    scope: Scope = Scope.WRITE
    namespaces: Annotated[list[NamespaceName], Field(min_length=1, max_length=100)] | None = None
    expires_at: Instant | None = None


@dataclass(frozen=True)
class IssuedKey:
    key: ApiKey
    secret: str
    """Shown once; only its digest is stored."""


def digest_of(secret: str) -> str:
    # 238 random bits cannot be guessed, so a slow password hash would add only latency.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def create_key(principal: Principal, new: NewKey) -> IssuedKey:
    _check_new_key(principal, new)
    secret = PREFIX + "".join(secrets.choice(_ALPHABET) for _ in range(40))
    with enter_team(principal.team_id):
        key = ApiKey.objects.create(
            team_id=principal.team_id,
            membership=None if new.service else _membership(principal),
            name=new.name,
            prefix=secret[: len(PREFIX) + 6],
            digest=digest_of(secret),
            scope=new.scope,
            namespaces=new.namespaces,
            expires_at=new.expires_at,
        )
        audit.record(principal, "key.created", key.id)
    return IssuedKey(key, secret)


def visible_keys(principal: Principal) -> QuerySet[ApiKey]:
    """Admins see the team's keys, and others their own."""
    keys = ApiKey.objects.filter(team_id=principal.team_id).select_related("membership__user")
    if Scope.ADMIN not in principal.scopes:
        keys = keys.filter(membership__isnull=False, membership__user_id=principal.user_id or 0)
    return keys.order_by("created_at")


def revoke_key(principal: Principal, key_id: UUID) -> ApiKey:
    with enter_team(principal.team_id):
        key = visible_keys(principal).filter(id=key_id).first()
        if key is None:
            raise NotFound("There is no key with this id.", field="id")
        if key.revoked_at is None:
            key.revoked_at = timezone.now()
            key.save(update_fields=["revoked_at"])
            audit.record(principal, "key.revoked", key.id)
    return key


def follow_rename(team_id: int, old: str, new: str) -> None:
    """Keys that are limited to a namespace keep it when it is renamed."""
    renamed = Func("namespaces", Value(old), Value(new), function="array_replace")
    for model in (ApiKey, Grant, AccessToken, RefreshToken):
        of_team = {"team_id" if model is ApiKey else "membership__team_id": team_id}
        model.objects.filter(**of_team, namespaces__contains=[old]).update(namespaces=renamed)


def _check_new_key(principal: Principal, new: NewKey) -> None:
    principal.require(new.scope, f"make a key with the {new.scope} scope", field="scope")
    if new.service:
        principal.require(Scope.ADMIN, "make a service key", field="service")
    allowed = principal.allowed_namespaces
    if allowed is not None and not (new.namespaces and allowed.issuperset(new.namespaces)):
        raise Forbidden("A new key cannot reach further than yours.", field="namespaces")
    if new.service and PRIVATE in (new.namespaces or []):
        raise Invalid(f"A service key has no {PRIVATE}; leave it out.", field="namespaces")
    if new.expires_at and new.expires_at <= timezone.now():
        raise Invalid("Give a time in the future.", field="expires_at")


def _membership(principal: Principal) -> Membership:
    if principal.user_id is None:
        raise Invalid("Only a person has personal keys; make a service key.", field="service")
    return Membership.objects.get(team_id=principal.team_id, user_id=principal.user_id)
