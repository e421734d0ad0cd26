"""Make, list, rotate and revoke API keys."""

import hashlib
import secrets
import string
from datetime import datetime
from typing import Annotated, Any, Literal
from uuid import UUID

from django.db.models import Func, QuerySet, Value
from django.utils import timezone
from pydantic import BaseModel, Field

from accounts import audit
from accounts.base.errors import Conflict, Forbidden, Invalid, NotFound
from accounts.base.inputs import Input, Instant, label
from accounts.base.paging import Results
from accounts.models import AccessToken, ApiKey, Grant, Membership, RefreshToken
from accounts.namespace_names import PRIVATE, NamespaceName, is_private
from accounts.principal import Principal, Scope
from accounts.subject_names import SubjectName
from accounts.tenancy import enter_team

PREFIX = "tl_"
_ALPHABET = string.ascii_letters + string.digits


class NewKey(Input):
    name: Annotated[str, *label(100)]
    service: bool = Field(False, description="Belongs to the team, and has no private space.")
    scope: Scope = Scope.WRITE
    subject: SubjectName | None = Field(None, description="Binds it to one end user.")
    namespaces: Annotated[list[NamespaceName], Field(min_length=1, max_length=100)] | None = None
    expires_at: Instant | None = None


class KeyLimits(Input):
    """They replace the key's own, so one that is left out is lifted."""

    namespaces: Annotated[list[NamespaceName], Field(min_length=1, max_length=100)] | None = None
    expires_at: Instant | None = None


class KeyDetails(BaseModel):
    id: UUID
    name: str
    prefix: str
    user: str | None = Field(description="An email address; null for a service key.")
    scope: Scope
    namespaces: list[str] | None = Field(description="Null allows all.")
    subject: str | None = None
    state: Literal["active", "expired", "revoked"]
    created_at: datetime
    expires_at: datetime | None
    last_used_at: datetime | None


class IssuedKey(KeyDetails):
    secret: str = Field(description="Shown once; only its digest is stored.")


class KeyList(Results[KeyDetails]):
    pass


def digest_of(secret: str) -> str:
    # 238 random bits cannot be guessed, so a slow password hash would add only latency.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def create_key(principal: Principal, new: NewKey) -> IssuedKey:
    _check_new_key(principal, new)
    key = ApiKey(
        team_id=principal.team_id,
        membership=None if new.service else membership_of(principal),
        name=new.name,
        scope=new.scope,
        namespaces=new.namespaces,
        subject=new.subject or "",
        expires_at=new.expires_at,
    )
    return _issue(principal, key, "key.created")


def list_keys(principal: Principal) -> KeyList:
    return KeyList(results=list(map(_details, _visible(principal).order_by("created_at"))))


def get_key(principal: Principal, key_id: UUID) -> KeyDetails:
    return _details(_find(principal, key_id))


def rotate_key(principal: Principal, key_id: UUID) -> IssuedKey:
    """The old secret ends at once. The id stays, and with it the key's sessions and usage."""
    key = _find(principal, key_id)
    require_manager(principal)
    if key.membership and key.membership.user_id != principal.user_id:
        raise Forbidden("Its new secret would act as its owner; revoke it instead.", field="id")
    if key.state != "active":
        raise Conflict(f"This key is {key.state}; make a new one.", field="id")
    require_reach(principal, Scope(key.scope), key.namespaces)
    _require_no_longer_life(principal, key.expires_at)
    return _issue(principal, key, "key.rotated")


def limit_key(principal: Principal, key_id: UUID, limits: KeyLimits) -> KeyDetails:
    with enter_team(principal.team_id):
        key = _find(principal, key_id)
        require_reach(principal, Scope(key.scope), key.namespaces)
        if key.state != "active":
            raise Conflict(f"This key is {key.state}; make a new one.", field="id")
        require_manager(principal)
        _check_limits(principal, Scope(key.scope), limits, is_service=key.membership is None)
        before = _limits(key)
        key.namespaces, key.expires_at = limits.namespaces, limits.expires_at
        key.save(update_fields=["namespaces", "expires_at"])
        changes = audit.between(before, _limits(key))
        audit.record(principal, "key.limits_set", key.id, key.name, **changes)
    return _details(key)


def revoke_key(principal: Principal, key_id: UUID) -> KeyDetails:
    with enter_team(principal.team_id):
        key = _find(principal, key_id)
        require_manager(principal)
        require_reach(principal, Scope(key.scope), key.namespaces)
        if key.revoked_at is None:
            key.revoked_at = timezone.now()
            key.save(update_fields=["revoked_at"])
            audit.record(principal, "key.revoked", key.id, key.name)
    return _details(key)


def follow_rename(team_id: int, old: str, new: str) -> None:
    """Keys that are limited to a namespace keep it when it is renamed."""
    renamed = Func("namespaces", Value(old), Value(new), function="array_replace")
    for model in (ApiKey, Grant, AccessToken, RefreshToken):
        of_team = {"team_id" if model is ApiKey else "membership__team_id": team_id}
        model.objects.filter(**of_team, namespaces__contains=[old]).update(namespaces=renamed)


def require_manager(principal: Principal) -> None:
    """A viewer has keys too, but manages them in person, not through a key that only reads."""
    principal.require_unbound("manage credentials")
    if principal.via == "token":
        raise Forbidden("A connected client cannot manage credentials; use the dashboard.")
    if principal.via == "key":
        principal.require(Scope.WRITE, "manage credentials")


def require_reach(principal: Principal, scope: Scope, namespaces: list[str] | None) -> None:
    """A key has no say over a credential that can do more than it can."""
    if principal.via != "key":
        return
    principal.require(scope, f"manage a credential with the {scope} scope", field="scope")
    allowed = principal.allowed_namespaces
    if allowed is not None and not (namespaces and allowed.issuperset(namespaces)):
        raise Forbidden("That would reach further than your key does.", field="namespaces")


def within_reach(principal: Principal, credentials: QuerySet[Any]) -> QuerySet[Any]:
    """The others would tell a limited key the names of namespaces that it may not know of."""
    if principal.allowed_namespaces is None:
        return credentials
    return credentials.filter(namespaces__contained_by=list(principal.allowed_namespaces))


def membership_of(principal: Principal) -> Membership:
    if principal.user_id is None:
        raise Invalid("Only a person has personal keys; make a service key.", field="service")
    return Membership.objects.get(team_id=principal.team_id, user_id=principal.user_id)


def _check_new_key(principal: Principal, new: NewKey) -> None:
    require_manager(principal)
    principal.require(new.scope, f"make a key with the {new.scope} scope", field="scope")
    if new.service:
        principal.require(Scope.ADMIN, "make a service key", field="service")
    if new.subject and (new.scope == Scope.ADMIN or any(map(is_private, new.namespaces or []))):
        raise Invalid(
            f"A subject's key has neither the admin scope nor {PRIVATE}.", field="subject"
        )
    if new.subject:  # It may erase that subject.
        principal.require(Scope.ADMIN, "bind a key to a subject", field="subject")
    _check_limits(principal, new.scope, new, is_service=new.service)


def _check_limits(
    principal: Principal, scope: Scope, new: NewKey | KeyLimits, *, is_service: bool
) -> None:
    require_reach(principal, scope, new.namespaces)
    if is_service and any(map(is_private, new.namespaces or [])):
        raise Invalid(f"A service key has no {PRIVATE}; leave it out.", field="namespaces")
    if new.expires_at and new.expires_at <= timezone.now():
        raise Invalid("Give a time in the future.", field="expires_at")
    _require_no_longer_life(principal, new.expires_at)


def _require_no_longer_life(principal: Principal, expires_at: datetime | None) -> None:
    if principal.ends_at and not (expires_at and expires_at <= principal.ends_at):
        raise Forbidden("A key cannot outlive the one that issues it.", field="expires_at")


def _issue(principal: Principal, key: ApiKey, action: str) -> IssuedKey:
    secret = PREFIX + "".join(secrets.choice(_ALPHABET) for _ in range(40))
    key.prefix, key.digest, key.last_used_at = secret[: len(PREFIX) + 6], digest_of(secret), None
    is_new, granted = key._state.adding, audit.between({}, _limits(key))
    with enter_team(principal.team_id):
        # Only these, so that a rotation cannot undo a revocation made at the same moment.
        key.save(update_fields=None if is_new else ["prefix", "digest", "last_used_at"])
        audit.record(principal, action, key.id, key.name, **(granted if is_new else {}))
    return IssuedKey(**dict(_details(key)), secret=secret)


def _limits(key: ApiKey) -> dict[str, Any]:
    expires_at = key.expires_at and f"{key.expires_at:%Y-%m-%d %H:%M} UTC"
    return {"scope": key.scope, "namespaces": key.namespaces or "all", "expires_at": expires_at}


def _visible(principal: Principal) -> QuerySet[ApiKey]:
    """Admins see the team's keys, and others their own."""
    keys = ApiKey.objects.filter(team_id=principal.team_id).select_related("membership__user")
    keys = within_reach(principal, keys)
    if Scope.ADMIN in principal.scopes:
        return keys
    return keys.filter(membership__user_id=principal.user_id or 0)


def _find(principal: Principal, key_id: UUID) -> ApiKey:
    key = _visible(principal).filter(id=key_id).first()
    if key is None:
        raise NotFound("There is no key with this id.", field="id")
    return key


def _details(key: ApiKey) -> KeyDetails:
    stored = {name: getattr(key, name) for name in KeyDetails.model_fields.keys() - {"user"}}
    stored["subject"] = key.subject or None
    return KeyDetails(**stored, user=key.membership.user.email if key.membership else None)
