from uuid import UUID

from django.http import HttpResponse

from accounts import invitations, members
from accounts.base.errors import Invalid
from accounts.principal import Role
from teamlore.dashboard.pages import Visit, page


@page("GET", "POST")
def team_members(visit: Visit) -> HttpResponse:
    """A new invitation's link is in this answer alone, so there is no redirect."""
    principal, invited = visit.principal, None
    if visit.request.method == "POST":
        invited = invitations.invite(principal, _invitation(visit))
    return visit.show(
        "settings/members",
        members=members.list_members(principal).results,
        invitations=principal.oversees_team and invitations.list_invitations(principal).results,
        invited=invited,
        roles=Role.values,
    )


@page("POST")
def withdraw(visit: Visit, id: UUID) -> HttpResponse:
    invitations.withdraw(visit.principal, id)
    return visit.done("Withdrawn.")


@page("POST")
def change_role(visit: Visit, id: int) -> HttpResponse:
    change = members.RoleChange.parse(visit.fields("role"))
    roles = {one.id: one.role.value for one in members.list_members(visit.principal).results}
    visit.require_unchanged(roles.get(id), "This person's role")
    member = members.change_role(visit.principal, id, change)
    return visit.done(f"{member.email} now has the role {member.role}.")


@page("POST")
def transfer(visit: Visit, id: int) -> HttpResponse:
    member = members.transfer_ownership(visit.principal, id)
    return visit.done(f"{member.email} now owns the team, and you are an admin.")


@page("GET", "POST")
def remove(visit: Visit, id: int) -> HttpResponse:
    leaving = id == visit.principal.user_id
    departure = members.preview_removal(visit.principal, id)
    ending = [one.id for one in departure.keys] + [one.id for one in departure.clients]
    if visit.request.method == "GET":
        return visit.show(
            "settings/remove_member", departure=departure, leaving=leaving, ending=ending
        )
    visit.require_unchanged(ending, "The list of keys and clients")
    departure = members.remove_member(visit.principal, id)
    if leaving:
        return visit.done("You have left the team.", to="/")
    return visit.done(f"Removed {departure.email}.", to=visit.url("members"))


def _invitation(visit: Visit) -> invitations.NewInvitation:
    """A blank address must not pass for the wish to let anyone in."""
    if "open" in visit.given:
        return invitations.NewInvitation.parse(visit.fields("role"))
    if visit.given.get("email") == "":
        raise Invalid("Give the address of the person to invite.", field="email")
    return invitations.NewInvitation.parse(visit.fields("email", "role"))
