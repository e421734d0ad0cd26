"""Make, rename and delete teams, and find the one that a person or a command means."""

import secrets
from typing import Annotated

from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.text import slugify

from accounts import audit, keys
from accounts.authentication import principal_of_member
from accounts.base.errors import Invalid, NotFound
from accounts.base.inputs import Email, Input, label, printable
from accounts.models import Membership, Plan, Team, User
from accounts.plans import quotas, throttling
from accounts.principal import Principal, Role, Scope
from accounts.tenancy import enter_team

NEW_TEAMS_A_MINUTE = 5


class TeamName(Input):
    name: Annotated[str, *label(100)]


class NewTeam(TeamName):
    owner: Email
    plan: Annotated[str, *label(20)] = Plan.FREE


class TeamDeletion(Input):
    confirm: Annotated[str, *label(100)]


def create_team(new: NewTeam) -> Membership:
    """Returns the owner's membership."""
    quotas.require_known(new.plan)
    with transaction.atomic():
        team, owner = _create_with_free_slug(new), User.objects.for_email(new.owner)
        return Membership.objects.create(team=team, user=owner, role=Role.OWNER)


def start_team(user: User, new: TeamName) -> Team:
    """For people who serve themselves, and so begin on the free plan."""
    throttling.limit(f"teams:{user.id}", NEW_TEAMS_A_MINUTE, "Making teams is limited to")
    return create_team(NewTeam(name=new.name, owner=user.email)).team


def found_team(new: NewTeam) -> tuple[Team, str]:
    """Make a team, and a key with which its owner can do everything."""
    owner = create_team(new)
    first_key = keys.NewKey(name="agent", scope=Scope.ADMIN)
    return owner.team, keys.create_key(principal_of_member(owner, "teamlore"), first_key).secret


def rename_team(principal: Principal, new: TeamName) -> None:
    """Its slug stays, so that links and commands keep working."""
    principal.require_oversight("rename the team")
    with enter_team(principal.team_id):
        team = Team.objects.select_for_update(no_key=True).get(id=principal.team_id)
        Team.objects.filter(id=team.id).update(name=new.name)
        audit.record(principal, "team.renamed", "", team.name, name=(team.name, new.name))


def delete_team(principal: Principal, confirmation: TeamDeletion) -> Team:
    """Its keys stop at once, and upkeep then removes all its data. This is final."""
    principal.require_ownership("delete the team")
    team = Team.objects.get(id=principal.team_id)
    if confirmation.confirm != team.slug:
        raise Invalid(f"To delete the team for good, send its name: {team.slug}", field="confirm")
    team.deleted_at = timezone.now()
    team.save(update_fields=["deleted_at"])
    return team


def any_exist() -> bool:
    return Team.objects.exists()


def memberships_of(user: User) -> QuerySet[Membership]:
    memberships = Membership.objects.filter(user=user, team__deleted_at=None)
    return memberships.select_related("team__plan", "user").order_by("team__name", "id")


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
