"""Make teams and add their members."""

import secrets
from typing import Annotated

from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import IntegrityError, transaction
from django.utils import timezone
from django.utils.text import slugify
from pydantic import AfterValidator

from accounts import audit, keys, plans
from accounts.authentication import principal_of_member
from accounts.errors import Conflict, Forbidden, Invalid, NotFound
from accounts.inputs import Input, label, printable
from accounts.models import Membership, Plan, Team, User
from accounts.principal import Principal, Role, Scope
from accounts.tenancy import enter_team


def _email(address: str) -> str:
    try:
        validate_email(address)
    except ValidationError:
        raise ValueError("Give an email address such as ana@example.com") from None
    return address.lower()


Email = Annotated[str, *label(254), AfterValidator(_email)]


class NewTeam(Input):
    name: Annotated[str, *label(100)]
    owner: Email
    plan: Annotated[str, *label(20)] = Plan.FREE


class NewMember(Input):
    email: Email
    role: Role = Role.MEMBER


class TeamDeletion(Input):
    confirm: Annotated[str, *label(100)]


def create_team(new: NewTeam) -> Membership:
    """Returns the owner's membership."""
    plans.require_known(new.plan)
    with transaction.atomic():
        team = _create_with_free_slug(new)
        return Membership.objects.create(team=team, user=_user(new.owner), role=Role.OWNER)


def found_team(new: NewTeam) -> tuple[Team, str]:
    """Make a team, and a key with which its owner can do everything."""
    owner = create_team(new)
    first_key = keys.NewKey(name="agent", scope=Scope.ADMIN)
    return owner.team, keys.create_key(principal_of_member(owner, "teamlore"), first_key).secret


def delete_team(principal: Principal, confirmation: TeamDeletion) -> Team:
    """Its keys stop at once, and upkeep then removes all its data. This is final."""
    principal.require(Scope.ADMIN, "delete the team")
    if principal.role != Role.OWNER or principal.allowed_namespaces is not None:
        raise Forbidden("Only an owner, with a key that is not limited, can delete the team.")
    team = Team.objects.get(id=principal.team_id)
    if confirmation.confirm != team.slug:
        raise Invalid(f"To delete the team for good, send its name: {team.slug}", field="confirm")
    team.deleted_at = timezone.now()
    team.save(update_fields=["deleted_at"])
    return team


def any_exist() -> bool:
    return Team.objects.exists()


def add_member(principal: Principal, new: NewMember) -> Membership:
    principal.require(Scope.ADMIN, "add a member")
    with enter_team(principal.team_id):
        membership, created = Membership.objects.get_or_create(
            team_id=principal.team_id, user=_user(new.email), defaults={"role": new.role}
        )
        if not created:
            raise Conflict("This person is a member already.", field="email")
        audit.record(principal, "member.added", membership.user_id)
    return membership


def principal_for_command(team_slug: str, email: str | None = None) -> Principal:
    """Whoever can run commands on the server may act as the operator, or as any member."""
    team = Team.objects.filter(slug=printable(team_slug), deleted_at=None).first()
    if team is None:
        raise NotFound(
            "There is no such team; give the name that createteam printed.", field="team"
        )
    if email is None:
        return Principal.operator(team.id)
    membership = team.memberships.filter(user__email=email.lower()).first()
    if membership is None:
        raise NotFound("The team has no member with this address.", field="user")
    return principal_of_member(membership, client="teamlore")


def _create_with_free_slug(new: NewTeam) -> Team:
    slug = slugify(new.name)[:50] or "team"
    try:
        with transaction.atomic():
            return Team.objects.create(name=new.name, plan_id=new.plan, slug=slug)
    except IntegrityError:
        slug = f"{slug}-{secrets.token_hex(4)}"
        return Team.objects.create(name=new.name, plan_id=new.plan, slug=slug)


def _user(email: str) -> User:
    return User.objects.filter(email=email).first() or User.objects.create_user(email)
