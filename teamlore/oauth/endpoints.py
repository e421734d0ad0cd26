"""The endpoints that OAuth clients call themselves, as opposed to sending a person there."""

import json
from collections.abc import Callable
from functools import wraps
from typing import Any

from allauth.account.adapter import get_adapter
from django.conf import settings
from django.db import DataError, transaction
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from oauth2_provider import views as toolkit

from accounts.base.errors import Invalid, RateLimited
from accounts.oauth import clients, resources
from accounts.oauth.spending import spending
from accounts.plans import throttling

REGISTRATIONS_A_MINUTE = 30
TOKEN_CALLS_A_MINUTE = 600
MAX_BODY = 32_768

View = Callable[..., HttpResponse]

# No cookie counts at these endpoints, so clients that run in a browser may call them too.
_ANY_ORIGIN = {
    "Access-Control-Allow-Origin": "*",
    "Access-Control-Allow-Methods": "GET, POST",
    "Access-Control-Allow-Headers": "Authorization, Content-Type, MCP-Protocol-Version",
}


def public(method: str, a_minute: int | None = None) -> Callable[[View], View]:
    def decorate(view: View) -> View:
        def answer(request: HttpRequest, **path: Any) -> HttpResponse:
            if request.method != method:
                status = 204 if request.method == "OPTIONS" else 405
                return HttpResponse(status=status, headers={"Allow": f"{method}, OPTIONS"})
            if len(request.body) > MAX_BODY:
                return _error("invalid_request", f"Send at most {MAX_BODY} bytes.")
            try:
                if a_minute:
                    address = get_adapter().get_client_ip(request)
                    throttling.limit(f"{view.__name__}:{address}", a_minute)
            except RateLimited as error:
                refusal = _error("temporarily_unavailable", str(error), status=429)
                refusal["Retry-After"] = str(error.retry_after)
                return refusal
            return view(request, **path)

        @csrf_exempt
        @wraps(view)
        def from_any_origin(request: HttpRequest, **path: Any) -> HttpResponse:
            response = answer(request, **path)
            for name, value in _ANY_ORIGIN.items():
                response[name] = value
            return response

        return from_any_origin

    return decorate


@public("GET")
def server_metadata(request: HttpRequest) -> HttpResponse:
    return toolkit.OAuthServerMetadataView.as_view()(request)


@public("GET")
def resource_metadata(request: HttpRequest, path: str = "mcp") -> HttpResponse:
    resource = resources.canonical(f"{settings.PUBLIC_URL}/{path}")
    if not resources.is_ours(resource):
        raise Http404
    return JsonResponse(
        {
            "resource": resource,
            "resource_name": "Teamlore",
            "authorization_servers": [settings.PUBLIC_URL],
            "scopes_supported": resources.SCOPES,
            "bearer_methods_supported": ["header"],
        }
    )


@public("POST", REGISTRATIONS_A_MINUTE)
def register(request: HttpRequest) -> HttpResponse:
    try:
        registration = clients.register(json.loads(request.body))
    except (ValueError, RecursionError):
        return _error("invalid_client_metadata", "Send valid JSON.")
    except Invalid as error:
        about_redirects = error.problems[0].field == "redirect_uris"
        code = "invalid_redirect_uri" if about_redirects else "invalid_client_metadata"
        return _error(code, str(error))
    application = registration.application
    answer = {
        "client_id": application.client_id,
        "client_name": application.name,
        "redirect_uris": application.redirect_uris.split(),
        "grant_types": clients.GRANT_TYPES,
        "response_types": ["code"],
        "token_endpoint_auth_method": registration.auth_method,
    }
    if registration.secret:
        answer |= {"client_secret": registration.secret, "client_secret_expires_at": 0}
    return JsonResponse(answer, status=201, headers={"Cache-Control": "no-store"})


@public("POST", TOKEN_CALLS_A_MINUTE)
def token(request: HttpRequest) -> HttpResponse:
    if request.POST.get("grant_type") not in clients.GRANT_TYPES:
        return _error("unsupported_grant_type", f"Use {' or '.join(clients.GRANT_TYPES)}.")
    spent = request.POST.get("refresh_token", "") + request.POST.get("code", "")
    with spending(spent):
        return _by_toolkit(toolkit.TokenView.as_view(), request)


@public("POST", TOKEN_CALLS_A_MINUTE)
def revoke(request: HttpRequest) -> HttpResponse:
    return _by_toolkit(toolkit.RevokeTokenView.as_view(), request)


def _by_toolkit(view: View, request: HttpRequest) -> HttpResponse:
    """It lets a malformed URL, or NUL in a Basic header, through to code that raises."""
    try:
        with transaction.atomic():
            return view(request)
    except (ValueError, DataError):
        return _error("invalid_request", "A parameter or the Authorization header is malformed.")


def _error(code: str, description: str, status: int = 400) -> HttpResponse:
    return JsonResponse({"error": code, "error_description": description}, status=status)
