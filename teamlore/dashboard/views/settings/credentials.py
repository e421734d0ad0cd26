from uuid import UUID

from django.http import HttpResponse

from accounts import keys
from accounts.oauth import connections
from teamlore.dashboard.pages import Visit, page


@page("GET")
def credentials(visit: Visit) -> HttpResponse:
    return _show(visit)


@page("POST")
def rotate(visit: Visit, id: UUID) -> HttpResponse:
    return _show(visit, keys.rotate_key(visit.principal, id))


@page("POST")
def revoke_key(visit: Visit, id: UUID) -> HttpResponse:
    keys.revoke_key(visit.principal, id)
    return visit.done("Revoked.", to=visit.url("credentials"))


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
