from uuid import UUID

from django.http import HttpResponse

from accounts import keys
from accounts.oauth import connections
from memory.organising import limits
from teamlore.dashboard.pages import Visit, limits_of, page


@page("GET")
def credentials(visit: Visit) -> HttpResponse:
    return _show(visit)


@page("POST")
def rotate(visit: Visit, id: UUID) -> HttpResponse:
    visit.require_unchanged(keys.get_key(visit.principal, id).prefix, "This key's secret")
    return _show(visit, keys.rotate_key(visit.principal, id))


@page("POST")
def limit_key(visit: Visit, id: UUID) -> HttpResponse:
    key = keys.get_key(visit.principal, id)
    visit.require_unchanged(limits_of(key), "This key")
    given = {"namespaces": visit.listed("namespaces") or None} | visit.fields("expires_at")
    if key.expires_at and given.get("expires_at") == key.expires_at.date().isoformat():
        given["expires_at"] = key.expires_at  # The form shows no time of day.
    limits.limit_key(visit.principal, id, keys.KeyLimits.parse(given))
    return visit.done(f"Saved the limits of {key.name}.", to=visit.url("credentials"))


@page("POST")
def revoke_key(visit: Visit, id: UUID) -> HttpResponse:
    key = keys.revoke_key(visit.principal, id)
    return visit.done(f"Revoked {key.name}.", to=visit.url("credentials"))


@page("POST")
def revoke_client(visit: Visit, id: UUID) -> HttpResponse:
    connections.revoke_connection(visit.principal, id)
    return visit.done("Disconnected.", to=visit.url("credentials"))


def _show(visit: Visit, issued: keys.IssuedKey | None = None) -> HttpResponse:
    return visit.show(
        "settings/credentials",
        keys=sorted(keys.list_keys(visit.principal).results, key=lambda key: key.state),
        clients=connections.list_connections(visit.principal).results,
        issued=issued,
    )
