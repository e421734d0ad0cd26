"""The pages on the way into a team."""

from uuid import UUID

from allauth.account.internal.flows.login import record_authentication
from allauth.account.utils import perform_login
from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST

from accounts import invitations, sign_in_links, teams
from accounts.base.errors import Invalid
from accounts.models import Team
from teamlore.dashboard import errors, pages, refusals, repeats
from teamlore.dashboard.adapters import INVITATION


@login_required
def home(request: HttpRequest) -> HttpResponse:
    if secret := request.session.pop(INVITATION, None):  # They signed in on the way to accepting.
        return redirect("dashboard:invitation", secret)
    slugs = [one.team.slug for one in teams.memberships_of(pages.user_of(request))]
    if not slugs:
        return redirect("dashboard:new_team")
    last = request.session.get(pages.LAST_TEAM)
    return redirect("dashboard:overview", last if last in slugs else slugs[0])


@never_cache
@login_required
@errors.shown_as_page
@repeats.acts_once
def new_team(request: HttpRequest) -> HttpResponse:
    user, name, refusal = pages.user_of(request), request.POST.get("name", ""), None
    if request.method == "POST":
        try:
            team = teams.start_team(user, teams.TeamName.parse({"name": name}))
            return redirect("dashboard:connect", team.slug)
        except Invalid as error:
            refusal = refusals.for_people(error)
    context = {"invitations": invitations.waiting_for(user), "name": name, "refusal": refusal}
    return render(request, "dashboard/new_team.html", context, status=400 if refusal else 200)


@never_cache
@errors.shown_as_page
@repeats.acts_once
def invitation(request: HttpRequest, secret: str) -> HttpResponse:
    details = invitations.look_up(secret)
    if not request.user.is_authenticated:
        request.session[INVITATION] = secret
    elif request.method == "POST":
        return _welcome(request, invitations.accept(pages.user_of(request), secret).team)
    return render(request, "dashboard/invitation.html", {"invitation": details})


@login_required
@require_POST
@errors.shown_as_page
@repeats.acts_once
def join(request: HttpRequest, id: UUID) -> HttpResponse:
    return _welcome(request, invitations.accept_own(pages.user_of(request), id).team)


@never_cache
@require_GET
@errors.shown_as_page
def sign_in_link(request: HttpRequest, user_id: int, token: str) -> HttpResponse:
    """A second factor is still asked for."""
    user = sign_in_links.redeem(user_id, token)
    logout(request)
    # It counts as a mailed code, which someone with a made-up address could not get to change it.
    record_authentication(request, user, method="code", reauthenticated=True)
    return perform_login(request, user)


def _welcome(request: HttpRequest, team: Team) -> HttpResponse:
    messages.success(request, f"Welcome to {team.name}.")
    return redirect("dashboard:connect", team.slug)
