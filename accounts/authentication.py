"""Turn a credential into a principal."""

from datetime import timedelta

from django.utils import timezone

from accounts import keys, sql
from accounts.errors import Unauthenticated
from accounts.models import ApiKey, Membership
from accounts.principal import Principal, Role, Scope, granted_scopes

# Last use is only shown to people, so it is not worth a write on every request.
LAST_USE_PRECISION = timedelta(minutes=1)

_KEY = """
    SELECT k.id, k.team_id, k.name, k.scope, k.namespaces, k.expires_at, k.revoked_at,
           k.last_used_at, m.role, u.id, u.email
    FROM accounts_apikey k
    JOIN accounts_team t ON t.id = k.team_id AND t.deleted_at IS NULL
    LEFT JOIN accounts_membership m ON m.id = k.membership_id
    LEFT JOIN accounts_user u ON u.id = m.user_id
    WHERE k.digest = %s AND u.is_active IS NOT FALSE
"""


def authenticate(authorization: str) -> Principal:
    """Takes the value of an Authorization header."""
    scheme, _, secret = authorization.strip().partition(" ")
    if scheme.lower() != "bearer" or not secret:
        raise Unauthenticated("Send an API key in the header `Authorization: Bearer tl_...`.")
    return _principal_of_key(secret.strip())


def principal_of_member(membership: Membership, client: str) -> Principal:
    """A person acting in their own right, with all that their role allows."""
    role = Role(membership.role)
    return Principal(
        team_id=membership.team_id,
        scopes=granted_scopes(Scope.ADMIN, role),
        client=client,
        user_id=membership.user_id,
        email=membership.user.email,
        role=role,
    )


def _principal_of_key(secret: str) -> Principal:
    rows = sql.fetch(_KEY, [keys.digest_of(secret)])
    if not rows:
        raise Unauthenticated("This API key is not known; check that it was copied whole.")
    key_id, team_id, name, scope, namespaces, expires, revoked, used, role, user_id, email = rows[0]
    now = timezone.now()
    if revoked or (expires and expires <= now):
        ended = "was revoked" if revoked else "has expired"
        raise Unauthenticated(f"This API key {ended}; make a new one.")
    if used is None or now - used > LAST_USE_PRECISION:
        ApiKey.objects.filter(id=key_id).update(last_used_at=now)
    role = Role(role) if role else None
    return Principal(
        team_id=team_id,
        scopes=granted_scopes(Scope(scope), role),
        client=name,
        user_id=user_id,
        email=email or "",
        role=role,
        key_id=key_id,
        allowed_namespaces=None if namespaces is None else frozenset(namespaces),
    )
