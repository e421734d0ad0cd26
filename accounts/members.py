"""A team's members and their roles. Only owners change owners, and a team always has one."""

from datetime import datetime

from django.db.models import QuerySet
from pydantic import BaseModel, Field

from accounts import audit, keys
from accounts.base.errors import Conflict, Forbidden, Invalid, NotFound, QuotaFull
from accounts.base.inputs import Email, Input
from accounts.base.paging import Results
from accounts.keys import KeyDetails
from accounts.models import Invitation, Membership, Team, User
from accounts.oauth import connections
from accounts.plans import quotas
from accounts.principal import Principal, Role, Scope
from accounts.tenancy import enter_team

DEPARTED = "member.removed"


class NewMember(Input):
    email: Email
    role: Role = Role.MEMBER


class RoleChange(Input):
    role: Role


class Member(BaseModel):
    id: int
    email: str
    role: Role
    joined_at: datetime


class MemberList(Results[Member]):
    pass


class Departure(Member):
    keys: list[KeyDetails] = Field(description="The personal keys that end with it.")
    clients: list[connections.Connection] = Field(description="The OAuth connections that do.")


def list_members(principal: Principal) -> MemberList:
    return MemberList(results=list(map(_member, _of_team(principal).order_by("user__email"))))


def add_member(principal: Principal, new: NewMember) -> Membership:
    """For the operator. People themselves join by invitation."""
    principal.require_oversight("add a member")
    with enter_team(principal.team_id):
        membership, joined = seat(principal.team_id, User.objects.for_email(new.email), new.role)
        if not joined:
            raise Conflict("This person is a member already.", field="email")
        audit.record(
            principal, "member.added", membership.user_id, new.email, role=(None, new.role)
        )
    return membership


def seat(team_id: int, user: User, role: Role) -> tuple[Membership, bool]:
    """Returns the membership, and whether it is new. Call this in a transaction."""
    _hold_members(team_id)
    if membership := Membership.objects.filter(team_id=team_id, user=user).first():
        return membership, False
    require_seat(team_id)
    return Membership.objects.create(team_id=team_id, user=user, role=role), True


def require_seat(team_id: int) -> None:
    quota = quotas.of_team(team_id).members
    if quota is not None and Membership.objects.filter(team_id=team_id).count() >= quota:
        raise QuotaFull(f"The team's plan has {quota:,} members; remove one, or change the plan.")


def change_role(principal: Principal, member_id: int, change: RoleChange) -> Member:
    """Keys and tokens follow at once, since they never exceed their user's present role."""
    with enter_team(principal.team_id):
        _hold_members(principal.team_id)
        membership = _find(principal, member_id)
        principal.require_oversight("change a role")
        if Role.OWNER in (membership.role, change.role):
            principal.require_ownership("change who owns the team")
        if change.role != Role.OWNER:
            _require_another_owner(membership)
        return _set_role(principal, membership, change.role)


def transfer_ownership(principal: Principal, member_id: int) -> Member:
    """The member becomes an owner, and the caller an admin."""
    with enter_team(principal.team_id):
        _hold_members(principal.team_id)
        successor = _find(principal, member_id)
        principal.require_ownership("hand the team over")
        if successor.user_id == principal.user_id:
            raise Invalid("Choose another member.", field="id")
        _set_role(principal, keys.membership_of(principal), Role.ADMIN)
        return _set_role(principal, successor, Role.OWNER)


def preview_removal(principal: Principal, member_id: int) -> Departure:
    membership = _find(principal, member_id)
    _require_right_to_remove(principal, membership)
    email = membership.user.email
    own_keys = keys.list_keys(principal).results
    clients = connections.list_connections(principal).results
    return Departure(
        **dict(_member(membership)),
        keys=[key for key in own_keys if key.user == email and key.state == "active"],
        clients=[client for client in clients if client.user == email],
    )


def remove_member(principal: Principal, member_id: int) -> Departure:
    """Their keys and tokens end with the row. Their team memories stay, and upkeep purges their
    private namespace 30 days after the audit entry, unless they are back by then."""
    with enter_team(principal.team_id):
        _hold_members(principal.team_id)
        departure = preview_removal(principal, member_id)
        _find(principal, member_id).delete()
        audit.record(principal, DEPARTED, member_id, departure.email, role=(departure.role, None))
    return departure


def _require_right_to_remove(principal: Principal, membership: Membership) -> None:
    leaves = membership.user_id == principal.user_id
    if leaves and principal.via != "dashboard" and Scope.ADMIN not in principal.scopes:
        raise Forbidden("An agent cannot take you out of the team; leave it in the dashboard.")
    if not (leaves and principal.via == "dashboard"):
        principal.require_oversight("remove a member")
    if membership.role == Role.OWNER:
        principal.require_ownership("remove an owner")
        _require_another_owner(membership)


def _require_another_owner(membership: Membership) -> None:
    owners = Membership.objects.filter(team_id=membership.team_id, role=Role.OWNER)
    if not owners.exclude(id=membership.id).exists():
        raise Conflict("This is the team's only owner; hand the team to someone else first.")


def _set_role(principal: Principal, membership: Membership, role: Role) -> Member:
    roles, email = (membership.role, role), membership.user.email
    if not {Role.ADMIN, Role.OWNER}.issuperset(roles):  # Or a promotion would revive their links.
        Invitation.objects.filter(inviter=membership).delete()
    membership.role = role
    membership.save(update_fields=["role"])
    audit.record(principal, f"member.made_{role}", membership.user_id, email, role=roles)
    return _member(membership)


def _hold_members(team_id: int) -> None:
    """Or two owners could step down together, or two people take the last seat."""
    Team.objects.select_for_update(no_key=True).get(id=team_id)


def _of_team(principal: Principal) -> QuerySet[Membership]:
    return Membership.objects.filter(team_id=principal.team_id).select_related("user")


def _find(principal: Principal, member_id: int) -> Membership:
    membership = _of_team(principal).filter(user_id=member_id).first()
    if membership is None:
        raise NotFound("The team has no member with this id.", field="id")
    return membership


def _member(membership: Membership) -> Member:
    return Member(
        id=membership.user_id,
        email=membership.user.email,
        role=Role(membership.role),
        joined_at=membership.created_at,
    )
