"""Invite people to a team, by email or by a link that anyone may use."""

import secrets
from datetime import datetime, timedelta
from typing import Literal
from uuid import UUID

from django.conf import settings
from django.db.models import QuerySet
from django.template.loader import render_to_string
from django.utils import timezone
from pydantic import BaseModel, Field

from accounts import audit, keys, mail, members
from accounts.authentication import principal_of_member
from accounts.base.errors import Conflict, Forbidden, NotFound
from accounts.base.inputs import Email, Input
from accounts.base.paging import Results
from accounts.models import AuditEntry, Invitation, Membership, User
from accounts.plans import throttling
from accounts.principal import Principal, Role
from accounts.tenancy import enter_team

VALID_FOR = timedelta(days=7)
MAILS_A_MINUTE = 20
_ENDED = "This invitation has expired or was withdrawn; ask for a new one."


class NewInvitation(Input):
    email: Email | None = Field(None, description="Without one, anyone with the link may join.")
    role: Literal["viewer", "member", "admin"] = "member"


class InvitationDetails(BaseModel):
    id: UUID
    email: str | None
    role: Role
    team: str
    invited_by: str
    expires_at: datetime


class Invited(InvitationDetails):
    link: str = Field(description="Shown only this once.")
    mailed: bool = Field(description="If it could not be yet, it is tried for three days.")


class InvitationList(Results[InvitationDetails]):
    pass


def invite(principal: Principal, new: NewInvitation) -> Invited:
    principal.require_oversight("invite people")
    if principal.user_id is None:
        raise Forbidden("An invitation comes from a person; use a personal key.")
    if new.email:
        throttling.limit(f"mail:{principal.user_id}", MAILS_A_MINUTE, "Invitations are limited to")
    secret = secrets.token_urlsafe(24)
    with enter_team(principal.team_id):
        if new.email:
            _replace_earlier(principal, new.email)
        members.require_seat(principal.team_id)
        invitation = Invitation.objects.create(
            inviter=keys.membership_of(principal),
            email=new.email or "",
            role=new.role,
            digest=keys.digest_of(secret),
            expires_at=timezone.now() + VALID_FOR,
        )
        audit.record(principal, "invitation.created", invitation.id, _name(invitation))
        details, link = _details(invitation), f"{settings.PUBLIC_URL}/invitations/{secret}"
        letter = new.email and mail.store(new.email, *_letter(details, link))
    return Invited(**dict(details), link=link, mailed=bool(letter and mail.try_now(letter)))


def list_invitations(principal: Principal) -> InvitationList:
    principal.require_oversight("see invitations")
    return InvitationList(results=list(map(_details, _of_team(principal).order_by("created_at"))))


def withdraw(principal: Principal, invitation_id: UUID) -> InvitationDetails:
    with enter_team(principal.team_id):
        invitation = _of_team(principal).filter(id=invitation_id).first()
        if invitation is None:
            raise NotFound("There is no invitation with this id.", field="id")
        principal.require_oversight("withdraw an invitation")
        details = _details(invitation)
        invitation.delete()
        audit.record(principal, "invitation.withdrawn", invitation_id, _name(invitation))
    return details


def look_up(secret: str) -> InvitationDetails:
    return _details(_find(secret))


def waiting_for(user: User) -> list[InvitationDetails]:
    return list(map(_details, _open().filter(email__in=user.verified_addresses())))


def accept(user: User, secret: str) -> Membership:
    invitation = _find(secret)
    if invitation.email not in ("", *user.verified_addresses()):
        raise Forbidden(f"This invitation is for {invitation.email}; sign in with that address.")
    return _join(user, invitation)


def accept_own(user: User, invitation_id: UUID) -> Membership:
    """Someone who has verified the invited address needs no link."""
    invitation = _open().filter(id=invitation_id, email__in=user.verified_addresses()).first()
    if invitation is None:
        raise NotFound(_ENDED)
    return _join(user, invitation)


def prune() -> None:
    Invitation.objects.filter(expires_at__lt=timezone.now()).delete()


def _join(user: User, invitation: Invitation) -> Membership:
    """Someone who is a member already keeps the role that they have."""
    team_id = invitation.inviter.team_id
    with enter_team(team_id):
        membership, joined = members.seat(team_id, user, Role(invitation.role))
        if joined:
            since = AuditEntry.objects.filter(at__gte=invitation.created_at, target=str(user.id))
            if since.filter(action=members.DEPARTED).exists():
                raise Forbidden("This invitation is from before you left; ask for a new one.")
            joiner, role = principal_of_member(membership, "dashboard"), (None, invitation.role)
            audit.record(joiner, "member.joined", user.id, user.email, role=role)
        if invitation.email:
            invitation.delete()
    return membership


def _open() -> QuerySet[Invitation]:
    """An invitation lasts only while its sender could still make it."""
    return Invitation.objects.select_related("inviter__team", "inviter__user").filter(
        expires_at__gt=timezone.now(),
        inviter__role__in=[Role.ADMIN, Role.OWNER],
        inviter__user__is_active=True,
        inviter__team__deleted_at=None,
    )


def _of_team(principal: Principal) -> QuerySet[Invitation]:
    return _open().filter(inviter__team_id=principal.team_id)


def _find(secret: str) -> Invitation:
    invitation = _open().filter(digest=keys.digest_of(secret)).first()
    if invitation is None:
        raise NotFound(_ENDED)
    return invitation


def _replace_earlier(principal: Principal, email: str) -> None:
    if Membership.objects.filter(team_id=principal.team_id, user__email=email).exists():
        raise Conflict("This person is a member already.", field="email")
    Invitation.objects.filter(inviter__team_id=principal.team_id, email=email).delete()


def _details(invitation: Invitation) -> InvitationDetails:
    return InvitationDetails(
        id=invitation.id,
        email=invitation.email or None,
        role=Role(invitation.role),
        team=invitation.inviter.team.name,
        invited_by=invitation.inviter.user.email,
        expires_at=invitation.expires_at,
    )


def _name(invitation: Invitation) -> str:
    return f"{invitation.email or 'Anyone with the link'}, as {invitation.role}"


def _letter(invitation: InvitationDetails, link: str) -> tuple[str, str]:
    text = render_to_string("accounts/invitation.txt", {"invitation": invitation, "link": link})
    return f"Join {invitation.team} on Teamlore", text
