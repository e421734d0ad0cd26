"""The page on which a person lets a client in. It always shows, since the team is chosen here."""

from typing import Any
from urllib.parse import urlsplit

from csp.decorators import csp_replace
from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from oauth2_provider.exceptions import FatalClientError, OAuthToolkitError
from oauth2_provider.http import OAuth2ResponseRedirect
from oauth2_provider.oauth2_backends import get_oauthlib_core
from oauth2_provider.settings import oauth2_settings
from oauthlib.common import add_params_to_uri

from accounts import teams
from accounts.base.errors import Invalid
from accounts.oauth import clients, connections, resources
from memory.organising import policies
from teamlore.dashboard import errors, pages

Credentials = dict[str, Any]

_NOT_OPENID = {"nonce": None, "claims": None}  # The toolkit would store them unchecked.


@never_cache
@login_required
@csp_replace({"form-action": None})  # The form's answer redirects to the client.
@errors.shown_as_page
def authorize(request: HttpRequest) -> HttpResponse:
    """The form posts back to the same URL, so what the client asked for is checked each time."""
    try:
        asked, credentials = get_oauthlib_core().validate_authorization_request(request)
    except FatalClientError as error:
        cause = error.oauthlib_error.description
        raise Invalid(f"This client's request cannot be trusted. {cause}") from None
    except OAuthToolkitError as error:
        return _back_to_client(error.oauthlib_error.redirect_uri, error.oauthlib_error.twotuples)
    except ValueError:
        raise Invalid("This address is malformed; connect from the client again.") from None
    credentials["resource"] = resources.requested(request.GET.getlist("resource"))
    if not all(map(resources.is_ours, credentials["resource"])):
        return _refuse(credentials, "invalid_target", f"Name a URL of {settings.PUBLIC_URL}.")
    if credentials.get("code_challenge_method") != "S256" or not _fits(credentials):
        return _refuse(credentials, "invalid_request", "Send a PKCE challenge made with S256.")
    if request.method != "POST":
        return _ask(request, asked, credentials)
    if "allow" not in request.POST:
        return _refuse(credentials, "access_denied", "The person declined.")
    return _grant(request, asked, credentials)


def _fits(credentials: Credentials) -> bool:
    return len(credentials["code_challenge"]) == 43  # A SHA-256 in Base64.


def _ask(request: HttpRequest, asked: list[str], credentials: Credentials) -> HttpResponse:
    choices = [
        (membership, policies.list_namespaces(pages.principal_of(membership)).results)
        for membership in teams.memberships_of(pages.user_of(request))
    ]
    client, redirect = credentials["request"].client, urlsplit(credentials["redirect_uri"])
    context = {
        "client": client,
        "published_at": urlsplit(client.client_id).hostname,
        "redirect": redirect,
        "on_this_computer": redirect.hostname in clients.LOOPBACK,
        "choices": choices,
        "asks_to_write": "write" in asked,
    }
    return render(request, "dashboard/consent.html", context)


def _grant(request: HttpRequest, asked: list[str], credentials: Credentials) -> HttpResponse:
    slug = request.POST.get("team", "")
    principal = pages.principal_of(pages.membership_in(request, slug))
    ticked = request.POST.getlist(f"namespaces-{slug}")
    names = ticked if request.POST.get("reach") == "some" else None
    if names == []:
        raise Invalid("Go back and tick at least one namespace, or allow all.")
    choice = connections.Choice.parse({"access": request.POST.get("access"), "namespaces": names})
    consent = connections.consent(principal, choice, credentials["request"].client.id, asked)
    uri, *_ = get_oauthlib_core().create_authorization_response(
        request, consent.scopes, credentials | {"consent": consent, **_NOT_OPENID}, allow=True
    )
    return OAuth2ResponseRedirect(uri, oauth2_settings.ALLOWED_REDIRECT_URI_SCHEMES)


def _refuse(credentials: Credentials, code: str, description: str) -> HttpResponse:
    state = [("state", credentials["state"])] if credentials["state"] else []
    answer = [("error", code), ("error_description", description), *state]
    return _back_to_client(credentials["redirect_uri"], answer)


def _back_to_client(redirect_uri: str, answer: list[tuple[str, str]]) -> HttpResponse:
    uri = add_params_to_uri(redirect_uri, [*answer, ("iss", settings.PUBLIC_URL)])
    return OAuth2ResponseRedirect(uri, oauth2_settings.ALLOWED_REDIRECT_URI_SCHEMES)
