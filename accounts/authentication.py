"""Turn a credential into a principal."""

from datetime import datetime, timedelta
from typing import Any

from django.utils import timezone

from accounts import keys
from accounts.base import sql
from accounts.base.errors import Unauthenticated
from accounts.models import AccessToken, ApiKey, Membership
from accounts.principal import Principal, Role, Scope, Via, granted_scopes

# Last use is only shown to people, so it is not worth a write on every request.
LAST_USE_PRECISION = timedelta(minutes=1)

_CALLER = "t.id, p.requests_a_minute, m.role, u.id, u.email, c.namespaces"
_KEY = f"""
    SELECT c.id, c.name, c.scope, c.expires_at, c.revoked_at, c.last_used_at, c.subject, {_CALLER}
    FROM accounts_apikey c
    JOIN accounts_team t ON t.id = c.team_id AND t.deleted_at IS NULL
    JOIN accounts_plan p ON p.name = t.plan
    LEFT JOIN accounts_membership m ON m.id = c.membership_id
    LEFT JOIN accounts_user u ON u.id = m.user_id
    WHERE c.digest = %s AND u.is_active IS NOT FALSE
"""
_TOKEN = f"""
    SELECT c.id, a.name, c.scope, c.expires, c.resource, c.last_used_at, {_CALLER}
    FROM accounts_accesstoken c
    JOIN accounts_application a ON a.id = c.application_id
    JOIN accounts_membership m ON m.id = c.membership_id
    JOIN accounts_team t ON t.id = m.team_id AND t.deleted_at IS NULL
    JOIN accounts_plan p ON p.name = t.plan
    JOIN accounts_user u ON u.id = m.user_id AND u.is_active
    WHERE c.token_checksum = %s
"""


def authenticate(authorization: str, resource: str | None = None) -> Principal:
    """Takes the value of an Authorization header. An OAuth token must be for the resource."""
    scheme, _, secret = authorization.strip().partition(" ")
    secret = secret.strip()
    if scheme.lower() != "bearer" or not secret:
        raise Unauthenticated(
            "Send an API key in the header `Authorization: Bearer tl_...`, or sign in with OAuth."
        )
    if secret.startswith(keys.PREFIX):
        return _principal_of_key(secret)
    return _principal_of_token(secret, resource)


def principal_of_member(membership: Membership, client: str, via: Via = "command") -> Principal:
    """A person acting in their own right, with all that their role allows."""
    role = Role(membership.role)
    return Principal(
        team_id=membership.team_id,
        scopes=granted_scopes(Scope.ADMIN, role),
        client=client,
        user_id=membership.user_id,
        email=membership.user.email,
        role=role,
        via=via,
    )


def _principal_of_key(secret: str) -> Principal:
    rows = sql.fetch(_KEY, [keys.digest_of(secret)])
    if not rows:
        raise Unauthenticated("This API key is not known; check that it was copied whole.")
    key_id, name, scope, expires, revoked, used, subject, *caller = rows[0]
    if revoked or (expires and expires <= timezone.now()):
        ended = "was revoked" if revoked else "has expired"
        raise Unauthenticated(f"This API key {ended}; make a new one.")
    _note_use(ApiKey, key_id, used)
    key = {"key_id": key_id, "ends_at": expires, "subject": subject, "is_bound": bool(subject)}
    return _principal(caller, Scope(scope), client=name, via="key", **key)


def _principal_of_token(secret: str, resource: str | None) -> Principal:
    rows = sql.fetch(_TOKEN, [keys.digest_of(secret)])
    if not rows:
        raise Unauthenticated("This is neither an API key (tl_...) nor a live token; sign in.")
    token_id, name, scopes, expires, audience, used, *caller = rows[0]
    if expires <= timezone.now():
        raise Unauthenticated("This token has expired; refresh it.")
    if resource not in audience:
        raise Unauthenticated(f"This token is for {', '.join(audience)}; sign in for this URL.")
    _note_use(AccessToken, token_id, used)
    scope = Scope.WRITE if "write" in scopes.split() else Scope.READ
    return _principal(caller, scope, client=name, via="token", ends_at=expires)


def _principal(caller: list[Any], scope: Scope, **credential: Any) -> Principal:
    team_id, requests_a_minute, role, user_id, email, namespaces = caller
    role = Role(role) if role else None
    return Principal(
        team_id=team_id,
        scopes=granted_scopes(scope, role),
        user_id=user_id,
        email=email or "",
        role=role,
        allowed_namespaces=None if namespaces is None else frozenset(namespaces),
        requests_a_minute=requests_a_minute,
        **credential,
    )


def _note_use(model: type[ApiKey | AccessToken], row_id: Any, used: datetime | None) -> None:
    if used is None or timezone.now() - used > LAST_USE_PRECISION:
        model.objects.filter(id=row_id).update(last_used_at=timezone.now())
