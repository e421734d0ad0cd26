"""Refusals, as a page for a person and as a problem document for a program."""

import sys
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.template.loader import render_to_string

from accounts.base import deadlines
from accounts.base.errors import Forbidden, NotFound, RateLimited, ServiceError
from teamlore.api import problems
from teamlore.dashboard import refusals

View = Callable[..., HttpResponseBase]

# With htmx the page stays as it is, so that nothing that was typed is lost.
_AS_TOAST = {
    "HX-Retarget": "#toasts",
    "HX-Reswap": "innerHTML",
    "HX-Reselect": ".toast",
    "HX-Push-Url": "false",
}
_TITLES = {
    401: "You are signed out",
    403: "You may not do this",
    404: "Not found",
    409: "Nothing was changed",
    429: "Too much at once",
    500: "Our fault",
}


def shown_as_page(view: View) -> View:
    @wraps(view)
    def guarded(request: HttpRequest, **path: Any) -> HttpResponseBase:
        try:
            return view(request, **path)
        except ServiceError as error:
            return refusal(request, error)

    return guarded


def refusal(request: HttpRequest, error: ServiceError) -> HttpResponse:
    if not _from_browser(request):
        return problems.from_error(error)
    response = _page(request, error.status, *refusals.for_people(error))
    if error.retry_after:
        response["Retry-After"] = str(error.retry_after)
    return response


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return refusal(request, Forbidden("You may not do this."))


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    if stays_on_page(request) and not request.user.is_authenticated:
        return signed_out(request)
    return refusal(
        request, Forbidden("This form is out of date; copy your text, and reload the page.")
    )


def too_many_attempts(request: HttpRequest) -> HttpResponse:
    return refusal(request, RateLimited("Too many attempts; wait a minute.", retry_after=60))


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if _from_browser(request):
        return refusal(request, NotFound("There is no page at this address."))
    return problems.not_found(request, exception)


def server_error(request: HttpRequest) -> HttpResponse:
    if isinstance(error := sys.exception(), deadlines.DATABASE_ERRORS):  # In a middleware.
        return refusal(request, deadlines.refusal_for(error))
    if _from_browser(request):
        return _page(request, 500, problems.OUR_FAULT)
    return problems.server_error(request)


def signed_out(request: HttpRequest) -> HttpResponse:
    return _page(request, 401, "You are signed out. What you typed is still here.")


def stays_on_page(request: HttpRequest) -> bool:
    """A form that asks for a confirmation is a GET, and marks itself with a header."""
    is_form = request.method != "GET" or "X-Form" in request.headers
    follows_link = "HX-Boosted" in request.headers and not is_form
    return "HX-Request" in request.headers and not follows_link


def _from_browser(request: HttpRequest) -> bool:
    wants_page = "text/html" in request.headers.get("Accept", "") or "HX-Request" in request.headers
    return wants_page and not request.path.startswith("/api/")


def _page(request: HttpRequest, status: int, message: str, field: str = "") -> HttpResponse:
    """Without the request's context, which would need the database that may be the trouble."""
    as_toast = stays_on_page(request)
    template = "dashboard/parts/refusal.html" if as_toast else "dashboard/error.html"
    title = _TITLES.get(status, "That did not work")
    context = {"title": title, "message": message, "status": status, "field": field}
    html = render_to_string(template, context)
    return HttpResponse(html, status=status, headers=_AS_TOAST if as_toast else {})
