from typing import Literal
from uuid import UUID

from django.http import HttpResponse

from accounts import identity, keys
from accounts.base.inputs import Input
from accounts.namespace_names import NamespaceName
from memory.organising import limits
from teamlore.dashboard import client_setup
from teamlore.dashboard.pages import Visit, page


class SetupChoice(Input):
    client: Literal["claude-code", "codex", "gemini", "cursor", "vscode", "claude-ai"] = (
        "claude-code"
    )
    repository: NamespaceName | None = None


@page("GET", "POST")
def connect(visit: Visit) -> HttpResponse:
    """A new key's secret is in this answer alone, so there is no redirect."""
    choice = SetupChoice.parse(visit.fields("client", "repository"))
    return visit.show(
        "connect",
        issued=_make_key(visit) if visit.request.method == "POST" else None,
        lore=client_setup.with_lore(),
        latest=identity.latest_call(visit.principal),
        clients=client_setup.CLIENTS,
        choice=choice,
        setup=client_setup.for_client(choice.client, choice.repository),
    )


@page("GET")
def first_call(visit: Visit, id: UUID) -> HttpResponse:
    return visit.show("parts/first_call", key=keys.get_key(visit.principal, id))


def _make_key(visit: Visit) -> keys.IssuedKey:
    reach = {"namespaces": visit.listed("namespaces") or None}
    fields = visit.fields("name", "scope", "service", "expires_at") | reach
    return limits.create_key(visit.principal, keys.NewKey.parse(fields))
