"""What all of a team's pages share: who is asking, reading forms, and answering."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from pathlib import PurePosixPath
from typing import Any, cast
from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import redirect, render
from django.urls import is_valid_path, reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.text import Truncator
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from accounts import teams
from accounts.authentication import principal_of_member
from accounts.base.errors import Conflict, NotFound
from accounts.keys import KeyDetails
from accounts.models import Membership, User
from accounts.plans import throttling
from accounts.principal import Principal, Scope
from memory.reading.records import Memory
from teamlore.dashboard import errors, repeats

REQUESTS_A_MINUTE = 1200
LAST_TEAM = "last_team"

View = Callable[..., HttpResponseBase]


@dataclass(frozen=True)
class Visit:
    """One request of one member."""

    request: HttpRequest
    membership: Membership
    principal: Principal

    @property
    def given(self) -> QueryDict:
        return self.request.POST if self.request.method == "POST" else self.request.GET

    def fields(self, *names: str) -> dict[str, Any]:
        """Those that were filled in. Browsers send a text's line breaks as CRLF."""
        values = {name: self.given.get(name, "") for name in names}
        return {name: text.replace("\r\n", "\n") for name, text in values.items() if text}

    def listed(self, name: str) -> list[str]:
        """A field in which commas separate the items."""
        return [item.strip() for item in self.given.get(name, "").split(",") if item.strip()]

    def lines(self, name: str) -> list[str]:
        return [line.strip() for line in self.given.get(name, "").splitlines() if line.strip()]

    def require_unchanged(self, present: object, what: str, field: str = "seen") -> None:
        """A form names what it showed by its `mark`."""
        if self.given.get(field) not in (None, mark(present)):
            raise Conflict(
                f"{what} has changed since this page was shown, so nothing was done; reload it."
            )

    def url(self, name: str, *arguments: object) -> str:
        return reverse(f"dashboard:{name}", args=[self.membership.team.slug, *arguments])

    def next_page(self, cursor: object) -> str | None:
        query = self.request.GET.copy()
        query["cursor"] = str(cursor)
        return f"{self.request.path}?{query.urlencode()}" if cursor else None

    def first_page(self) -> str:
        query = self.request.GET.copy()
        query.pop("cursor", None)
        return f"{self.request.path}?{query.urlencode()}"

    def show(self, template: str, **context: Any) -> HttpResponse:
        frame = {
            "team": self.membership.team,
            "me": self.principal,
            "can_write": Scope.WRITE in self.principal.scopes,
            "is_admin": Scope.ADMIN in self.principal.scopes,
            "memberships": teams.memberships_of(self.membership.user),
        }
        return render(self.request, f"dashboard/{template}.html", frame | context)

    def done(self, message: str, *, undo: UUID | None = None, to: str = "") -> HttpResponse:
        """Say what happened, and go back to the page that the form was on."""
        undo_url = self.url("undo", undo) if undo else ""
        messages.success(self.request, message, extra_tags=undo_url)
        origin = self.request.headers.get("Referer", "")
        is_ours = url_has_allowed_host_and_scheme(origin, {self.request.get_host()})
        return redirect(to or (origin if is_ours else self.url("overview")))


def page(*methods: str) -> Callable[[View], View]:
    """The view takes a `Visit` and the path's arguments. Services decide what a role may do."""

    def decorate(view: View) -> View:
        @never_cache
        @_signed_in
        @_answering(methods)
        @errors.shown_as_page
        @wraps(view)
        def in_team(request: HttpRequest, team: str, **path: Any) -> HttpResponseBase:
            throttling.limit(f"user:{request.user.pk}", REQUESTS_A_MINUTE, "One person may make")
            membership = membership_in(request, team)
            if request.session.get(LAST_TEAM) != team:
                request.session[LAST_TEAM] = team
            visit = Visit(request, membership, principal_of(membership))
            return repeats.acts_once(lambda _: view(visit, **path))(request)

        in_team.methods = methods  # type: ignore[attr-defined]
        return in_team

    return decorate


def _answering(methods: tuple[str, ...]) -> Callable[[View], View]:
    """A form's address, reloaded or gone back to, leads to the nearest page above it."""

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, **path: Any) -> HttpResponseBase:
            if request.method == "GET" and "GET" not in methods:
                return redirect(_page_above(request.path, path["team"]))
            return require_http_methods(methods)(view)(request, **path)

        return guarded

    return decorate


def _page_above(path: str, team: str) -> str:
    for above in map(str, PurePosixPath(path).parents):
        if (match := is_valid_path(above)) and "GET" in getattr(match.func, "methods", ()):
            return above
    return reverse("dashboard:overview", args=[team])


def _signed_in(view: View) -> View:
    """htmx would put the sign-in page where a form with unsent text was."""

    @wraps(view)
    def guarded(request: HttpRequest, **path: Any) -> HttpResponseBase:
        if request.user.is_authenticated or not errors.stays_on_page(request):
            return login_required(view)(request, **path)
        return errors.signed_out(request)

    return guarded


def user_of(request: HttpRequest) -> User:
    return cast(User, request.user)


def membership_in(request: HttpRequest, slug: str) -> Membership:
    membership = teams.memberships_of(user_of(request)).filter(team__slug=slug).first()
    if membership is None:
        raise NotFound("You are in no team of this name.")
    return membership


def principal_of(membership: Membership) -> Principal:
    return principal_of_member(membership, "dashboard", via="dashboard")


def counted(number: int, one: str = "memory", many: str = "memories") -> str:
    return f"{number:,} {one if number == 1 else many}"


def quoted(text: str) -> str:
    return f"“{Truncator(' '.join(text.split())).chars(70)}”"


def mark(shown: object) -> str:
    return hashlib.sha256(ascii(shown).encode()).hexdigest()[:16]


def standing_of(memory: Memory) -> tuple[object, ...]:
    """What an action on a memory's page takes for granted."""
    return memory.version, memory.status, memory.pinned, memory.namespace


def limits_of(key: KeyDetails) -> tuple[object, ...]:
    return key.namespaces, key.expires_at and key.expires_at.timestamp()
