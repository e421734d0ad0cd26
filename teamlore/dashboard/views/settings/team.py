from django.http import HttpResponse

from accounts import keys, members, teams
from accounts.oauth import connections
from memory.organising import consequences
from memory.reports.audit_log import AuditListing, list_entries
from memory.reports.consumption import get_consumption
from teamlore.dashboard.pages import Visit, page


@page("GET")
def general(visit: Visit) -> HttpResponse:
    return visit.show("settings/general")


@page("POST")
def rename(visit: Visit) -> HttpResponse:
    visit.require_unchanged(visit.membership.team.name, "The team's name")
    teams.rename_team(visit.principal, teams.TeamName.parse(visit.fields("name")))
    return visit.done("Renamed.")


@page("GET", "POST")
def delete(visit: Visit) -> HttpResponse:
    if visit.request.method == "GET":
        return visit.show(
            "settings/delete_team",
            held=consequences.of_deleting_team(visit.principal),
            members=len(members.list_members(visit.principal).results),
            keys=sum(one.state == "active" for one in keys.list_keys(visit.principal).results),
            clients=len(connections.list_connections(visit.principal).results),
        )
    teams.delete_team(visit.principal, teams.TeamDeletion.parse(visit.fields("confirm")))
    return visit.done("The team is deleted.", to="/")


@page("GET")
def usage(visit: Visit) -> HttpResponse:
    return visit.show("settings/usage", usage=get_consumption(visit.principal))


@page("GET")
def audit_log(visit: Visit) -> HttpResponse:
    found = list_entries(visit.principal, AuditListing.parse(visit.fields("cursor")))
    return visit.show(
        "settings/audit", entries=found.results, next_page=visit.next_page(found.next_cursor)
    )
